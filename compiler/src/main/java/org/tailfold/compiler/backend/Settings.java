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
 */
public record Settings(
        MathMode math,
        long memoryBytes,
        List<Layout> outputs,
        @Nullable WorkerPool pool) implements Serializable {
    public Settings {
        outputs = List.copyOf(outputs);
    }

    public Settings(MathMode math, long memoryBytes, List<Layout> outputs) {
        this(math, memoryBytes, outputs, null);
    }

    /** For a plan that no run has to repeat. */
    public Settings withoutDoubt() {
        return math == MathMode.EXACT ? new Settings(MathMode.EXACT_BY_DIGITS, memoryBytes, outputs, pool) : this;
    }

    public Settings withPool(@Nullable WorkerPool other) {
        return new Settings(math, memoryBytes, outputs, other);
    }

    /** For a device that may have less memory than the one that they were made for. */
    public Settings within(DeviceFacts device) {
        return new Settings(math, Math.min(memoryBytes, device.usableBytes()), outputs, pool);
    }
}
