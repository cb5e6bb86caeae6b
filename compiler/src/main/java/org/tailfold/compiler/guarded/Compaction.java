package org.tailfold.compiler.guarded;

import java.util.List;
import java.util.Map;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.reduce.IntegerSum;
import org.tailfold.compiler.stage.Axis;

/**
 * The points of some axes at which a test holds, numbered in order.
 *
 * @param running for each point in row-major order, how many of those up to it pass
 */
public record Compaction(List<Axis> axes, Axis point, Expr running) {
    /** The test should be a load, since a running total reads it twice. */
    public static Compaction of(Pipeline pipeline, String name, List<Axis> axes, Expr test) {
        Graph graph = test.graph();
        Axis point = Axis.of(graph, "point", Axis.points(axes));
        Expr count = point.index().plus(1);
        Expr earlier = graph.index("earlier", count);
        Expr passes = Walk.replace(test, Axis.indicesOf(axes, earlier)).to(Type.INT);
        Expr total = graph.fold(
                        IntegerSum.of(passes.range(), point.length()).orElseThrow(),
                        earlier.asVariable(),
                        count,
                        graph.bool(true),
                        List.of(passes))
                .getFirst();
        return new Compaction(axes, point, pipeline.stored(name, List.of(point), total));
    }

    public Expr count() {
        return upTo(point.count().minus(1));
    }

    /** How many pass, up to and with the point that has this number. */
    public Expr upTo(Expr number) {
        return Walk.replace(running, Map.of(point.index(), number));
    }

    /** The number of the point that has a slot, found by bisection. Slots past the last repeat it. */
    public Expr pointIn(Expr slot) {
        Expr before = slot.min(count().minus(1));
        Expr found = slot.constant(0);
        for (long step = Long.highestOneBit(point.length()); step > 0; step /= 2) {
            Expr later = found.plus(step).min(point.count().minus(1));
            found = before.less(upTo(later.minus(1).max(0))).select(found, later);
        }
        return found;
    }
}
