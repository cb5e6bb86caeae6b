package org.tailfold.cpu.schedule;

import static org.tailfold.compiler.schedule.Level.GRID;
import static org.tailfold.compiler.schedule.Level.LANES;
import static org.tailfold.compiler.schedule.Level.SERIAL;
import static org.tailfold.compiler.schedule.Level.STAGED;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stepping;

/** Chooses how threads and lanes share the series of a recurrence. */
final class SeriesInLanes {
    private SeriesInLanes() {}

    static Schedule choose(Stepping node) {
        List<Axis> order = node.acrossInMemoryOrder();
        long slab = Math.min(node.longestRun(), CpuTuning.STEPS_IN_A_SLAB);
        if (order.stream().allMatch(axis -> axis.length() < CpuTuning.FEWEST_SERIES_IN_LANES)) {
            return Schedule.of("steps in order", "There are few series, so a thread takes one by itself.")
                    .onGrid(order)
                    .split(node.steps(), SERIAL.rest(), SERIAL.of(slab));
        }
        Axis lanes = order.getLast().length() >= CpuTuning.LANES
                ? order.getLast()
                : Collections.max(order, Comparator.comparingLong(Axis::length));
        boolean turns = node.turnedBytes() > 0;
        int width = Integer.highestOneBit(Math.clamp(
                Axis.points(order) / CpuTuning.GROUPS_OF_SERIES,
                CpuTuning.LANES,
                turns ? CpuTuning.TURNED_SERIES : CpuTuning.SERIES_IN_A_STRIP));
        Schedule schedule = Schedule.of("steps in order", "Lanes take neighbouring series.")
                .onGrid(Axis.without(order, lanes))
                .split(lanes, GRID.rest(), LANES.of(width))
                .split(node.steps(), SERIAL.rest(), (turns ? STAGED : SERIAL).of(slab));
        return turns
                ? schedule.share(node.turnedLoads())
                        .because("A series is contiguous, so a thread turns a tile of steps in its cache.")
                : schedule;
    }
}
