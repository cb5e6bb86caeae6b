package org.tailfold.compiler.syntax;

import java.util.List;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.syntax.Expression.Name;

/** A statement as it is written. */
public sealed interface Statement {
    Name name();

    record Param(Name name, Value initial) implements Statement {}

    /** An output or a {@code let}. */
    record Assignment(Name name, List<IndexDeclaration> indices, Expression body, boolean isOutput)
            implements Statement {}
}
