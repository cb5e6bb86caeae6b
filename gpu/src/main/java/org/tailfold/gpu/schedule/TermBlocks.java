package org.tailfold.gpu.schedule;

import java.util.List;
import org.tailfold.compiler.group.Groups;
import org.tailfold.compiler.group.IntegerPasses.Total;
import org.tailfold.compiler.group.Nest;

/**
 * How one pass of {@link AtomicTables} deals its terms to blocks and threads.
 *
 * @param size a block's threads
 * @param width those that take one term, each for another point of the stage's other axes
 * @param held the columns that a thread takes at each step
 * @param rows a block's, as are the columns
 */
record TermBlocks(int size, int width, int held, long rows, long columns, long cacheBytes) {
    /** Given a term's cost, in instructions. */
    static TermBlocks choose(Groups groups, Nest nest, List<Total> totals, double cost, GpuTarget target) {
        long cacheBytes = Math.min(target.limits().localBytes() * 7 / 8, GpuTuning.TABLE_CACHE_BYTES);
        int largest = target.groupSize(GpuTuning.ATOMIC_GROUP_SIZE, 0);
        int warp = Math.min(largest, GpuTuning.WARP);
        int width = groups.vectorAxis().isEmpty() ? 1 : width(groups, totals, cacheBytes, warp);
        int held = cost <= GpuTuning.LONGEST_BODY ? GpuTuning.COLUMNS_HELD : 1;
        long columns = nest.column().length();
        int size = Math.clamp(Long.highestOneBit(Math.min(2 * columns / held, largest) * width), warp, largest);

        long span = (long) (size / width) * held;
        double allSteps = (double) groups.terms() * (double) Math.ceilDiv(groups.sets(), width) / (double) span;
        double blocks = (double) target.residentThreads() / size * GpuTuning.ATOMIC_WAVES;
        long steps = Math.clamp(
                (long) Math.min(
                        Math.max(allSteps / blocks, GpuTuning.FEWEST_ATOMIC_STEPS),
                        GpuTuning.LONGEST_GROUP / cost / size / held),
                1,
                GpuTuning.MOST_ATOMIC_STEPS);
        long rows = Math.min(nest.row().length(), steps);
        return new TermBlocks(size, width, held, rows, Math.min(steps / rows * span, columns), cacheBytes);
    }

    /** Threads follow a vector as far as a warp does, or less far if the cache then holds every group. */
    private static int width(Groups groups, List<Total> totals, long cacheBytes, int warp) {
        long fitting = cacheBytes / groups.bins() / TableCache.entryBytes(totals, groups.terms());
        long widest = fitting >= GpuTuning.NARROWEST_SLICE ? Math.min(warp, Long.highestOneBit(fitting)) : warp;
        return (int) Math.ceilDiv(groups.sets(), Math.ceilDiv(groups.sets(), widest));
    }

    /** The terms that its threads take side by side. */
    int lanes() {
        return size / width;
    }
}
