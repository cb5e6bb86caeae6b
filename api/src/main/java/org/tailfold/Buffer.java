package org.tailfold;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.DeviceMemory;
import org.tailfold.compiler.backend.Storage;

/** The memory behind a tensor and all its views. Whoever touches it holds it first, so that closing can wait. */
abstract sealed class Buffer {
    private final Gate gate = new Gate("tensor");

    /** Fails unless the calling thread may use the memory. */
    void hold() {
        gate.enter();
    }

    final void release() {
        try {
            gate.leave();
        } finally {
            // Or its lease could end while the memory is in use.
            Reference.reachabilityFence(this);
        }
    }

    final void requireOpen() {
        gate.requireOpen();
    }

    final void close() {
        gate.close(this::free);
    }

    abstract void free();

    abstract Storage storage();

    /** Memory of the host. */
    static final class Host extends Buffer {
        /** Owns no arena. It is never started. */
        private static final Thread STRANGER = new Thread(null, null, "tailfold-stranger", 0, false);

        private final MemorySegment segment;
        private final Runnable onClose;
        private final boolean isLeased;
        private @Nullable Loan loan;

        /** The same memory in an arena whose cleanup refers to the buffer, so that the lease lasts as long as the segment. */
        private record Loan(Arena arena, MemorySegment segment) {}

        Host(MemorySegment segment, Runnable onClose) {
            this(segment, onClose, false);
        }

        private Host(MemorySegment segment, Runnable onClose, boolean isLeased) {
            this.isLeased = isLeased;
            this.segment = segment;
            this.onClose = onClose;
        }

        /** Memory that the caller or the garbage collector frees. */
        static Host borrowing(MemorySegment segment) {
            return new Host(segment, () -> {});
        }

        static Host leasing(MemorySegment segment, Lease lease) {
            Host host = new Host(segment, lease::end, true);
            lease.heldBy(host);
            return host;
        }

        /** For those who hold the buffer. */
        MemorySegment segment() {
            return segment;
        }

        /** For a caller, who may keep the segment and drop the tensor. */
        MemorySegment lend() {
            if (!isLeased) {
                return segment;
            }
            hold();
            try {
                return loan().segment();
            } finally {
                release();
            }
        }

        @SuppressWarnings("MustBeClosedChecker") // Freeing closes the arena.
        private synchronized Loan loan() {
            if (loan == null) {
                Arena arena = Arena.ofShared();
                loan = new Loan(arena, segment.reinterpret(arena, _ -> this.onClose.run()));
            }
            return loan;
        }

        boolean isConfined() {
            return !segment.isAccessibleBy(STRANGER);
        }

        @Override
        void hold() {
            requireOpen();
            if (!segment.scope().isAlive()) {
                throw new IllegalStateException("the tensor's arena is closed");
            }
            if (!segment.isAccessibleBy(Thread.currentThread())) {
                throw new WrongThreadException("the tensor's memory is confined to another thread");
            }
            super.hold();
        }

        @Override
        Storage storage() {
            return new Storage.Host(segment);
        }

        @Override
        void free() {
            if (loan != null) {
                loan.arena().close();
            } else {
                onClose.run();
            }
        }
    }

    /** Memory of a GPU. */
    static final class Resident extends Buffer {
        private final DeviceMemory memory;
        private final OpenDevice device;
        private final Lease lease;

        Resident(DeviceMemory memory, OpenDevice device, Lease lease) {
            this.memory = memory;
            this.device = device;
            this.lease = lease;
        }

        DeviceMemory memory() {
            return memory;
        }

        OpenDevice device() {
            return device;
        }

        @Override
        Storage storage() {
            return new Storage.Resident(memory);
        }

        @Override
        void free() {
            device.forget(this);
            lease.end();
        }
    }
}
