package org.tailfold.gpu.schedule;

import static org.tailfold.compiler.schedule.Level.GRID;
import static org.tailfold.compiler.schedule.Level.REGISTERS;
import static org.tailfold.compiler.schedule.Level.THREADS;

import java.util.Optional;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Transposition;

/** Chooses a tile for a map whose reads and writes are contiguous along different axes. */
final class Transposes {
    private Transposes() {}

    static Optional<Schedule> choose(Stage stage, GpuTarget target) {
        return Transposition.of(stage).flatMap(found -> tiled(stage, found, target));
    }

    private static Optional<Schedule> tiled(Stage stage, Transposition found, GpuTarget target) {
        int size = target.groupSize(GpuTuning.GROUP_SIZE, 0);
        int readLength = Teams.powerOfTwoFrom((double) found.read().length());
        int writtenLength = Teams.powerOfTwoFrom((double) found.written().length());
        // Each row has a spare element, so the narrowest tile takes half as much again.
        long bytesEach = StructOfArrays.local("tile", found.loads(), 1).bytes() * 3 / 2;
        double each = Math.min(
                Math.min(
                        (double) target.limits().localBytes() / 2 / (double) bytesEach / size,
                        GpuTuning.LONGEST_MAP_BODY / Math.max(1, Walk.cost(stage.roots()))),
                Math.min(
                        (double) readLength * writtenLength / size,
                        (double) stage.points() / (double) target.residentThreads()));
        if (each < 1) {
            return Optional.empty();
        }
        int points = size * Integer.highestOneBit((int) Math.min(each, GpuTuning.TRANSPOSED_POINTS_EACH));
        int side = Integer.highestOneBit((int) Math.sqrt(points));
        int height = Math.min(readLength, Math.max(side, points / writtenLength));
        int width = points / height;
        int across = Math.min(width, size);
        return Optional.of(Schedule.of(
                        "tiles that turn in shared memory",
                        "Reads are contiguous along " + found.read().name() + " and writes along "
                                + found.written().name() + ". Threads follow each in turn, so that both combine.")
                .onGrid(Axis.without(stage.axes(), found.read(), found.written()))
                .split(found.read(), GRID.rest(), REGISTERS.of(height / (size / across)), THREADS.of(size / across))
                .split(found.written(), GRID.rest(), REGISTERS.of(width / across), THREADS.of(across))
                .share(found.loads()));
    }
}
