package org.tailfold;

import java.lang.foreign.MemorySegment;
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
        gate.leave();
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

        Host(MemorySegment segment, Runnable onClose) {
            this.segment = segment;
            this.onClose = onClose;
        }

        /** Memory that the caller or the garbage collector frees. */
        static Host borrowing(MemorySegment segment) {
            return new Host(segment, () -> {});
        }

        MemorySegment segment() {
            return segment;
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
            onClose.run();
        }
    }

    /** Memory of a GPU. */
    static final class Resident extends Buffer {
        private final DeviceMemory memory;
        private final OpenDevice device;
        private final long countedBytes;

        Resident(DeviceMemory memory, OpenDevice device, long countedBytes) {
            this.memory = memory;
            this.device = device;
            this.countedBytes = countedBytes;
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
            try {
                memory.close();
            } finally {
                device.forget(this, countedBytes);
            }
        }
    }
}
