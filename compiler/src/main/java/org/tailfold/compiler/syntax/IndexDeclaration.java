package org.tailfold.compiler.syntax;

import java.util.List;
import java.util.Optional;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.syntax.Expression.Name;

/** {@code i}, or {@code i in a..b by h}. */
public record IndexDeclaration(Name name, Optional<Range> range) {
    /** Two of its parts keep their text, since a call's own span lies in its function. That of a missing step is empty. */
    public record Range(
            Expression first,
            Expression bound,
            boolean includesBound,
            Optional<Expression> step,
            Span firstText,
            Span stepText) {}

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
