package org.tailfold.cli.batch;

import java.lang.foreign.MemorySegment;
import java.util.Collection;
import org.tailfold.Tensor;

/** Brings mapped inputs into memory, so that the step that computes does not wait for the disk. */
public final class ReadAhead {
    private static final int PAGE = 4096;

    private ReadAhead() {}

    /** Loads the first bytes of them, up to a limit, since more would push out pages that are needed sooner. */
    public static void load(Collection<Tensor> inputs, long limit) {
        long left = limit;
        for (Tensor input : inputs) {
            if (input.size() > 0 && input.segment().isMapped()) {
                MemorySegment span = span(input.parts());
                // A thin slice of a large file needs few of the pages that it spans.
                if (span.byteSize() / PAGE <= input.size()) {
                    long bytes = Math.min(left, span.byteSize());
                    span.asSlice(0, bytes).load();
                    left -= bytes;
                }
            }
        }
    }

    private static MemorySegment span(Tensor tensor) {
        long lowest = tensor.offset();
        long highest = lowest;
        for (int axis = 0; axis < tensor.rank(); axis++) {
            long reach = (tensor.length(axis) - 1) * tensor.strides()[axis];
            lowest += Math.min(0, reach);
            highest += Math.max(0, reach);
        }
        int bytes = tensor.type().bytes();
        return tensor.segment().asSlice(lowest * bytes, (highest - lowest + 1) * bytes);
    }
}
