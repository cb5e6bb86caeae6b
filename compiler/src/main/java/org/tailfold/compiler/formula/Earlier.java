package org.tailfold.compiler.formula;

import java.util.List;

/**
 * A component of a {@link Recurrence}, as its own steps read it: at an earlier step, with the other subscripts
 * unchanged.
 */
public record Earlier(String name, List<Definition.Axis> axes, int component) implements Array {
    public Earlier {
        axes = List.copyOf(axes);
    }
}
