package org.tailfold.gpu.schedule;

import static org.tailfold.compiler.schedule.Level.GRID;
import static org.tailfold.compiler.schedule.Level.SERIAL;
import static org.tailfold.compiler.schedule.Level.STAGED;
import static org.tailfold.compiler.schedule.Level.THREADS;
import static org.tailfold.compiler.schedule.Level.UNROLLED;

import java.util.List;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stepping;

/** Chooses the groups and the launches for the series of a recurrence. */
final class SeriesInThreads {
    private SeriesInThreads() {}

    static Schedule choose(Stepping node, GpuTarget target) {
        List<Axis> order = node.acrossInMemoryOrder();
        long series = Axis.points(order);
        int slab = GpuTuning.STEPS_IN_A_SLAB;
        // Few series go in small groups, so that they spread over the units.
        int wanted =
                (int) Math.clamp(series / target.limits().units(), Math.min(slab, series), GpuTuning.SERIES_IN_A_GROUP);
        int turnedSize = target.groupSize(wanted, (slab + 1) * node.turnedBytes());
        boolean turns = node.turnedBytes() > 0 && turnedSize >= slab;
        double cost = node.folds().stepCost();
        int unroll = cost <= GpuTuning.CHEAP_STEP ? GpuTuning.UNROLLED_STEPS : 1;
        long slabs = Math.clamp(
                (long) (GpuTuning.SERIAL_OPERATIONS / cost / slab),
                1,
                Math.ceilDiv(node.steps().length(), slab));
        Schedule schedule = Schedule.of("steps in order", "A thread takes a series.")
                .split(order, GRID.rest(), THREADS.of(turns ? turnedSize : target.groupSize(wanted, 0)))
                .split(
                        node.steps(),
                        SERIAL.rest(),
                        SERIAL.of(slabs),
                        (turns ? STAGED : SERIAL).of(slab / unroll),
                        UNROLLED.of(unroll));
        return turns
                ? schedule.share(node.turnedLoads())
                        .because("A series is contiguous, so a group turns a tile of steps in shared memory.")
                : schedule;
    }
}
