package org.tailfold.compiler.backend;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Layout;

/**
 * All that shapes a plan, beside the formula and the device.
 *
 * @param memoryBytes the most that the back end may allocate for intermediate arrays and copies
 * @param outputs the layout of each of the formula's outputs, in order
 * @param pool runs the tasks, if the device is not to do all the work itself
 * @param partialSumBytes the most that a sum may store to take its indices in a better order; 0 keeps them as written
 * @param keepsFilters whether a filter that bounds an index stays a filter, and does not become its range
 */
public record Settings(
        MathMode math,
        long memoryBytes,
        List<Layout> outputs,
        @Nullable WorkerPool pool,
        long partialSumBytes,
        boolean keepsFilters)
        implements Serializable {
    public Settings {
        outputs = List.copyOf(outputs);
    }

    public Settings(MathMode math, long memoryBytes, List<Layout> outputs) {
        this(math, memoryBytes, outputs, null, 0, false);
    }

    /** For a plan that no run has to repeat. */
    public Settings withoutDoubt() {
        return math == MathMode.EXACT
                ? new Settings(MathMode.EXACT_BY_DIGITS, memoryBytes, outputs, pool, 0, keepsFilters)
                : this;
    }

    public Settings withPartialSums(long bytes) {
        return new Settings(math, memoryBytes, outputs, pool, bytes, keepsFilters);
    }

    /** With each sum's order and ranges as the formula has them. */
    public Settings asWritten() {
        return new Settings(math, memoryBytes, outputs, pool, 0, true);
    }

    public Settings withPool(@Nullable WorkerPool other) {
        return new Settings(math, memoryBytes, outputs, other, partialSumBytes, keepsFilters);
    }

    /** For a device that may have less memory than the one that they were made for. */
    public Settings within(DeviceFacts device) {
        return new Settings(
                math, Math.min(memoryBytes, device.usableBytes()), outputs, pool, partialSumBytes, keepsFilters);
    }
}
