package org.tailfold.gpu.strategy;

import java.util.List;
import java.util.stream.IntStream;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Traffic;

/** Every point by itself. A thread takes several cheap ones, so that enough loads are in flight. */
final class EachPoint {
    private static final int GROUP_SIZE = 256;
    private static final int CHEAP = 80;
    private static final int CHEAP_POINTS_EACH = 4;

    private EachPoint() {}

    static Launch launch(Stage stage, Target target) {
        Graph graph = stage.graph();
        int size = target.groupSize(GROUP_SIZE, 0);
        int each =
                Walk.cost(stage.roots()) <= CHEAP && stage.points() >= target.residentThreads() ? CHEAP_POINTS_EACH : 1;
        List<Axis> order = Traffic.inMemoryOrder(stage);
        // A long last axis is cut into strips, which spares each point a division.
        int flat = !order.isEmpty() && order.getLast().length() >= 8L * size * each ? order.size() - 1 : 0;
        List<Axis> inner = order.subList(flat, order.size());
        Axis strips = Axis.of(graph, "strip", Math.ceilDiv(Axis.points(inner), size * each));
        List<Axis> outer = Traffic.withLast(order.subList(0, flat), strips);

        Grid grid = Grid.of(graph, Axis.points(outer), size);
        Code code = target.code(graph);
        code.defineIndices(outer, grid.group());
        Expr first = strips.index().times((long) size * each).plus(grid.thread());
        Expr last = graph.argument("last_point", Axis.points(inner) - 1);
        code.finish(stage.atEach(IntStream.range(0, each)
                .mapToObj(
                        at -> Axis.indicesOf(inner, first.plus((long) at * size).min(last)))
                .toList()));
        return grid.launch(
                stage,
                code,
                "each point by itself",
                "A thread takes " + each + (each == 1 ? " point" : " points")
                        + ", and neighbouring threads take neighbouring ones, so that their loads combine.",
                "Threads past the end repeat the last point, which needs no branch.");
    }
}
