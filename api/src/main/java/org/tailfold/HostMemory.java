package org.tailfold;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.tailfold.compiler.backend.CollectedMemory;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.error.Problem;

/** Allocates an engine's off-heap tensors. They do not depend on the engine, and may outlive it. */
final class HostMemory {
    private static final long CACHE_LINE = 64;

    private final MemoryBudget budget;

    HostMemory(long limit) {
        this.budget = new MemoryBudget("the host", limit, "");
    }

    MemoryBudget budget() {
        return budget;
    }

    /** Zeros, for a dense layout with no offset. */
    @SuppressWarnings("MustBeClosedChecker") // The tensor closes the arena.
    Tensor allocate(String what, Layout layout) {
        long bytes = layout.denseBytes();
        budget.requireWithinLimit(what, bytes);
        if (CollectedMemory.takes(bytes)) {
            MemorySegment segment = Arena.ofAuto().allocate(bytes, Long.BYTES);
            return new Tensor(new Buffer.Host(segment, () -> CollectedMemory.discard(bytes)), layout);
        }
        long counted = bytes > CollectedMemory.LARGEST_BLOCK ? bytes : 0;
        budget.reserve(what, counted);
        Arena arena = Arena.ofShared();
        Lease lease = budget.lease(counted, arena::close);
        try {
            MemorySegment segment = arena.allocate(bytes, CACHE_LINE);
            return new Tensor(Buffer.Host.leasing(segment, lease), layout);
        } catch (OutOfMemoryError e) {
            lease.end();
            throw new Problem(
                    Problem.Kind.MEMORY,
                    what + " is too large: the host has no memory for " + MemoryBudget.inWords(bytes));
        }
    }
}
