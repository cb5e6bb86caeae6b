package org.tailfold.compiler.stage;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Walk;

/**
 * A value for every point of some axes.
 *
 * @param target where the values go; null if they are fault codes, which end the run unless all are 0
 */
public record Assignment(String name, @Nullable Buffer target, List<Axis> axes, Expr value) {
    public static Assignment to(Buffer target, List<Axis> axes, Expr value) {
        return new Assignment(target.name(), target, axes, value);
    }

    public static Assignment raising(String name, List<Axis> axes, Expr code) {
        return new Assignment(name, null, axes, code);
    }

    public Assignment with(List<Axis> newAxes, Expr newValue) {
        return new Assignment(name, target, newAxes, newValue);
    }

    public Set<Buffer> reads() {
        return Walk.buffers(List.of(value));
    }

    public boolean isBanded() {
        return target != null && target.role() == Buffer.Role.BANDED;
    }
}
