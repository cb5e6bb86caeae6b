package org.tailfold.compiler.syntax;

import java.util.List;
import java.util.Optional;
import org.tailfold.compiler.syntax.Expression.Name;

/** {@code i}, or {@code i in a..b by h}. */
public record IndexDeclaration(Name name, Optional<Range> range) {
    public record Range(Expression first, Expression bound, boolean includesBound, Optional<Expression> step) {}

    /** The expressions of the range, if there is one. */
    public List<Expression> parts() {
        if (range.isEmpty()) {
            return List.of();
        }
        Range written = range.get();
        return written.step().isPresent()
                ? List.of(written.first(), written.bound(), written.step().get())
                : List.of(written.first(), written.bound());
    }
}
