package org.tailfold.gpu.schedule;

import static org.tailfold.compiler.schedule.Level.GRID;
import static org.tailfold.compiler.schedule.Level.REGISTERS;
import static org.tailfold.compiler.schedule.Level.SERIAL;
import static org.tailfold.compiler.schedule.Level.STAGED;
import static org.tailfold.compiler.schedule.Level.THREADS;
import static org.tailfold.compiler.schedule.Level.UNROLLED;

import java.util.List;
import java.util.Optional;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Invariants;
import org.tailfold.compiler.schedule.Choice;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.EarlyStop;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StrideAnalysis;

/**
 * Chooses for terms that are generated from one array along the outputs and another along the reduced index. It is a
 * register tile with one side: what depends on the reduced index alone is worked out once for a group.
 */
final class AllPairs {
    private AllPairs() {}

    static Optional<Choice> choose(Stage stage, GpuTarget target) {
        Accumulation folds = stage.accumulation().orElseThrow();
        List<Expr> loads = Walk.loads(folds.inputs());
        if (folds.expectedCount(stage.points()) < GpuTuning.LONGEST_RUN / 2.0
                || (loads.stream().noneMatch(load -> load.uses(folds.variable())) && EarlyStop.suits(folds))) {
            return Optional.empty();
        }
        return StrideAnalysis.inMemoryOrder(stage).reversed().stream()
                .filter(axis -> axis.length() >= GpuTuning.FEWEST_PAIRED_OUTPUTS
                        && !folds.count().uses(axis.variable()))
                .filter(axis ->
                        loads.stream().noneMatch(load -> load.uses(axis.variable()) && load.uses(folds.variable())))
                .filter(axis -> folds.inputs().stream().anyMatch(input -> input.uses(axis.variable())))
                .findFirst()
                .map(axis -> choice(axis, target));
    }

    private static Choice choice(Axis axis, GpuTarget target) {
        int size = target.groupSize(GpuTuning.PAIRS_GROUP_SIZE, (long) Integer.BYTES * GpuTuning.MOST_SHARED_WORDS);
        return new Choice(
                part -> schedule(part, axis, size),
                4 * target.residentThreads() / size,
                GpuTuning.FEWEST_STAGED_TERMS,
                GpuTuning.LONGEST_RUN,
                GpuTuning.LONGEST_GROUP);
    }

    private static Schedule schedule(Stage stage, Axis axis, int size) {
        Accumulation folds = stage.accumulation().orElseThrow();
        // More outputs share each load from shared memory, and cost registers.
        int each = 4;
        while (each > 1
                && (folds.stateSlots().size() > (each > 2 ? 4 : 16)
                        || each * folds.stepCost() > 400
                        || axis.length() < 4L * size * each)) {
            each /= 2;
        }
        List<Expr> ofTerm = Invariants.of(folds.inputs(), axis.variable()).stream()
                .filter(part -> part.uses(folds.variable()))
                .toList();
        int words = ofTerm.stream()
                .mapToInt(part -> part.type() == Type.F32 ? 1 : 2)
                .sum();
        double shared = Walk.cost(ofTerm);
        double step = shared + each * (Walk.cost(folds.step(), node -> node.uses(folds.variable())) - shared);
        int unroll = Integer.highestOneBit(
                Math.clamp((long) (GpuTuning.LONGEST_STAGED_BODY / Math.max(1, step)), 1, Math.min(8, size)));
        return Schedule.of(
                        "all pairs of " + axis.name() + " and "
                                + folds.variable().name(),
                        "No term is read from memory. Blocks are small and many, so that the last wave wastes little.")
                .onGrid(stage.axes().stream()
                        .filter(other -> !other.equals(axis))
                        .toList())
                .split(axis, GRID.rest(), REGISTERS.of(each), THREADS.of(size))
                .split(folds.axis(), SERIAL.rest(), STAGED.of(size / unroll), UNROLLED.of(unroll))
                .share(words <= GpuTuning.MOST_SHARED_WORDS ? ofTerm : List.of());
    }
}
