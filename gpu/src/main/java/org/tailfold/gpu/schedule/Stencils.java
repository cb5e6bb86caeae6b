package org.tailfold.gpu.schedule;

import static org.tailfold.compiler.schedule.Level.GRID;
import static org.tailfold.compiler.schedule.Level.REGISTERS;
import static org.tailfold.compiler.schedule.Level.SERIAL;
import static org.tailfold.compiler.schedule.Level.THREADS;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StrideAnalysis;
import org.tailfold.compiler.stage.Unrolling;

/**
 * Chooses for stages whose neighbouring rows read mostly the same elements. Threads follow the contiguous axis, and each
 * takes several neighbours along another, so that it loads an element once for all of them.
 */
final class Stencils {
    /** So many neighbours along an axis, and the loads that each of them then costs. */
    private record Column(Axis axis, int height, double loadsEach) {}

    /** A stage in the form that its schedule is for. */
    record Choice(Stage stage, Schedule schedule) {}

    private Stencils() {}

    /** For a map, or a stage whose terms hold no fold. Empty unless the neighbours share enough. */
    static Optional<Schedule> choose(Stage stage, GpuTarget target) {
        List<Axis> order = StrideAnalysis.inMemoryOrder(stage);
        Accumulation folds = stage.accumulation().orElse(null);
        List<Expr> body = folds == null ? stage.roots() : folds.step();
        if (order.size() < 2
                || order.getLast().length() < GpuTuning.WARP / 2
                || body.stream().anyMatch(Expr::hasFold)
                || (folds != null && folds.stateSlots().size() > 2)) {
            return Optional.empty();
        }
        long most = Math.min(GpuTuning.STENCIL_HEIGHT, 2 * (stage.points() / target.residentThreads()));
        return order.subList(0, order.size() - 1).stream()
                .flatMap(axis -> column(body, axis, Math.min(most, axis.length())).stream())
                .min(Comparator.comparingDouble(Column::loadsEach))
                .map(column -> schedule(stage, order, column, target));
    }

    /** For a stage with folds, once the index that moves along the rows is written out. */
    static Optional<Choice> chooseUnrolled(Stage stage, GpuTarget target) {
        List<Expr> folds = stage.folds();
        if (stage.axes().size() < 2
                || stage.points() < target.residentThreads()
                || !Walk.nodes(stage.roots()).stream()
                        .filter(Walk::isFold)
                        .allMatch(fold -> isWindow(FoldNode.of(fold), stage))) {
            return Optional.empty();
        }
        return Stream.<UnaryOperator<Expr>>of(
                        Stencils::withTermsUnrolled,
                        fold -> withTermsUnrolled(Unrolling.interchanged(fold)),
                        fold -> unrolled(withTermsUnrolled(fold)))
                .map(form ->
                        stage.replacing(Walk.zip(folds, folds.stream().map(form).toList())))
                .flatMap(form -> choose(form, target).map(schedule -> new Choice(form, schedule)).stream())
                .findFirst();
    }

    /** Whether it is short, and some subscript moves with both its index and an output's. */
    private static boolean isWindow(FoldNode fold, Stage stage) {
        return fold.count().isKnown()
                && fold.count().value().bits() <= GpuTuning.LONGEST_RUN
                && !fold.staysLoop()
                && Walk.loads(fold.inputs()).stream()
                        .flatMap(load -> LoadNode.of(load).subscripts().stream())
                        .anyMatch(subscript -> subscript.uses(fold.index().asVariable())
                                && stage.axes().stream().anyMatch(axis -> subscript.uses(axis.variable())));
    }

    private static Expr withTermsUnrolled(Expr fold) {
        return fold.graph().rebuild(fold, Walk.rewrite(fold.operands(), Stencils::unrolled));
    }

    private static Expr unrolled(Expr node) {
        return Walk.isFold(node)
                        && node.operands().stream().noneMatch(Expr::hasFold)
                        && Walk.cost(List.of(node)) <= GpuTuning.LONGEST_MAP_BODY
                ? Unrolling.of(node)
                : node;
    }

    /** The highest that is affordable, if it saves enough of the loads that move with the axis. */
    private static Optional<Column> column(List<Expr> body, Axis axis, long most) {
        long moving = Walk.loads(body).stream()
                .filter(load -> load.uses(axis.variable()))
                .count();
        if (moving < 2 || Walk.cost(body) > GpuTuning.LONGEST_MAP_BODY) {
            return Optional.empty();
        }
        // As in the kernel, no neighbour is past the end.
        for (int height = (int) Long.highestOneBit(most); height > 1; height /= 2) {
            Expr first = Axis.of(axis.index().graph(), axis.name(), axis.length() - height + 1)
                    .index();
            List<Expr> all = IntStream.range(0, height)
                    .mapToObj(at -> Walk.replace(body, Map.of(axis.index(), first.plus(at))))
                    .flatMap(List::stream)
                    .toList();
            if (Walk.cost(all) <= GpuTuning.LONGEST_MAP_BODY) {
                List<Expr> loads = Walk.loads(all);
                long left = loads.stream()
                        .filter(load -> load.uses(first.asVariable()))
                        .count();
                return (double) left <= GpuTuning.MOST_LOADS_LEFT * (double) (moving * height)
                        ? Optional.of(new Column(axis, height, (double) loads.size() / height))
                        : Optional.empty();
            }
        }
        return Optional.empty();
    }

    private static Schedule schedule(Stage stage, List<Axis> order, Column column, GpuTarget target) {
        int size = target.groupSize(GpuTuning.STENCIL_GROUP_SIZE, 0);
        // A squarer group has less border, unless the axis is too short to fill it.
        int down = Integer.highestOneBit(
                Math.clamp(column.axis.length() / column.height / 8, 1, Math.max(1, size / GpuTuning.STENCIL_WIDTH)));
        Schedule schedule = Schedule.of(
                "neighbours along " + column.axis.name() + " in registers",
                "Neighbouring points read mostly the same elements, so a thread takes several and loads each element once.");
        return stage.accumulation()
                .map(folds -> schedule.split(folds.axis(), SERIAL.rest()))
                .orElse(schedule)
                .split(column.axis, GRID.rest(), THREADS.of(down), REGISTERS.of(column.height))
                .split(Axis.without(order, column.axis), GRID.rest(), THREADS.of(size / down));
    }
}
