package org.tailfold.cpu.schedule;

import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.order.Sorting;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.Tasks;
import org.tailfold.compiler.schedule.Schedule;

/** Sorts short rows, one in each lane. A key's position is the number of keys that come before it, which takes no branch. */
final class LaneSort {
    private LaneSort() {}

    static boolean suits(Sorting sorting) {
        return sorting.length() <= CpuTuning.LONGEST_ROW_IN_A_LANE;
    }

    static Launch launch(Sorting sorting, Function<Tasks, Kernel> kernels) {
        Graph graph = sorting.graph();
        Expr length = sorting.index().count();
        Expr rows = graph.argument("rows", sorting.rowCount());
        int width = CpuTuning.SORTED_STRIP;
        long room = (long) CpuTuning.LONGEST_ROW_IN_A_LANE * width;
        StructOfArrays keys = StructOfArrays.local("keys", List.of(sorting.key()), room);
        StructOfArrays ranks =
                StructOfArrays.local("ranks", List.of(sorting.index().index()), room);
        double operationsEach = 3.0 * (double) sorting.length() + 40;
        Tasks tasks = new Tasks(
                graph,
                sorting.name(),
                Math.ceilDiv(sorting.rowCount(), width),
                operationsEach * (double) sorting.length() * width,
                (code, task) -> {
                    Expr first = code.let("first", task.times(width));
                    Expr count = code.declare(
                            "count", new Interval(1, width), rows.minus(first).min(width));
                    Consumer<BiConsumer<Expr, Expr>> forEachKey =
                            body -> code.apart(() -> code.loop("row", count, row -> {
                                code.defineIndices(sorting.rows(), first.plus(row));
                                code.loop(
                                        "at",
                                        length,
                                        at -> body.accept(at, at.times(width).plus(row)));
                            }));
                    forEachKey.accept((at, slot) -> code.store(keys.set(List.of(sorting.keyAt(at)), slot)));
                    code.lanes(
                            count,
                            lane -> code.loop("at", length, at -> {
                                UnaryOperator<Expr> keyAt = position -> keys.at(
                                                position.times(width).plus(lane))
                                        .getFirst();
                                Expr key = code.let("key", keyAt.apply(at));
                                // As wide as the keys, so that vectors convert nothing in the loops.
                                Expr rank = code.declare(
                                        "rank", key.isNarrow() ? at.range() : Interval.ANY, graph.integer(0));
                                code.loop(
                                        "earlier",
                                        at,
                                        other -> code.assign(
                                                rank,
                                                key.less(keyAt.apply(other)).select(rank, rank.plus(1))));
                                code.loop(
                                        "later",
                                        at.plus(1),
                                        length,
                                        graph.integer(1),
                                        0,
                                        other -> code.assign(
                                                rank,
                                                keyAt.apply(other).less(key).select(rank.plus(1), rank)));
                                code.store(
                                        ranks.set(List.of(rank), at.times(width).plus(lane)));
                            }));
                    forEachKey.accept((at, slot) -> code.store(sorting.put(
                            sorting.item(keys.at(slot).getFirst(), at),
                            ranks.at(slot).getFirst())));
                });
        return sorting.launch(
                kernels.apply(tasks),
                Schedule.of("sort by counting", "Each lane takes a row, and counts the keys that come before each."),
                operationsEach);
    }
}
