package org.tailfold.compiler.passes;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;

/** The assignments of a pass that stores arrays of its own. */
final class Storing {
    private record Stored(List<Axis> axes, Expr value) {}

    private final Passes.Limits limits;
    private final List<Assignment> assignments = new ArrayList<>();
    private final Map<Stored, Expr> loads = new HashMap<>();
    private String subject = "";

    Storing(Passes.Limits limits) {
        this.limits = limits;
    }

    List<Assignment> assignments() {
        return assignments;
    }

    void nameAfter(String name) {
        subject = name;
    }

    void add(Assignment assignment) {
        assignments.add(assignment);
    }

    /** Whether so many values of 64 bits may be stored whole. */
    boolean fits(double values) {
        return values * Long.BYTES <= (double) limits.storageBytes();
    }

    boolean mayBand() {
        return limits.mayBand();
    }

    /** A load of the value, in the same indices. */
    Expr stored(String name, List<Axis> axes, Expr value) {
        return stored(name, axes, value, 1);
    }

    /** @param inseparable the points of the last axes, which no band may part */
    Expr stored(String name, List<Axis> axes, Expr value, long inseparable) {
        return loads.computeIfAbsent(new Stored(axes, value), _ -> {
            Graph graph = value.graph();
            List<Axis> box = axes.stream()
                    .map(axis -> new Axis(axis.index(), graph.argument(axis.name() + "_count", axis.length())))
                    .toList();
            double words = value.isNarrow() ? 0.5 : 1;
            boolean isBanded =
                    mayBand() && !fits(words * (double) Axis.points(box)) && fits(8.0 * (double) inseparable);
            Buffer buffer = Buffer.holding(
                    subject + "_" + name,
                    isBanded ? Buffer.Role.BANDED : Buffer.Role.TEMPORARY,
                    value.type(),
                    value.range(),
                    Axis.shape(box));
            assignments.add(Assignment.to(buffer, box, value));
            return graph.load(buffer, Axis.indices(box));
        });
    }

    static List<Axis> usedBy(Expr value, List<Axis> axes) {
        return axes.stream().filter(axis -> value.uses(axis.variable())).toList();
    }
}
