package org.tailfold.gpu.driver;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.DeviceMemory;

/** A block of a {@link ManagedGpu}'s memory, whose lock guards it. */
final class ManagedMemory implements DeviceMemory {
    final long handle;

    /** Null unless the host can address it. */
    final @Nullable MemorySegment host;

    private final ManagedGpu owner;
    private final long bytes;
    private final Runnable release;
    private boolean released;

    ManagedMemory(ManagedGpu owner, long handle, long bytes, @Nullable MemorySegment host, Runnable release) {
        this.owner = owner;
        this.handle = handle;
        this.bytes = bytes;
        this.host = host;
        this.release = release;
    }

    /** Refuses a block that is closed, or another's. */
    static ManagedMemory of(ManagedGpu gpu, DeviceMemory memory) {
        if (!(memory instanceof ManagedMemory own) || !own.owner.equals(gpu)) {
            throw new IllegalArgumentException("the memory belongs to another device or engine");
        }
        if (own.released) {
            throw new IllegalStateException("the device memory is closed");
        }
        return own;
    }

    boolean isReleased() {
        return released;
    }

    void release() {
        released = true;
        release.run();
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public long address() {
        return owner.limits().language() == GpuLimits.Language.CUDA ? handle : 0;
    }

    @Override
    public void close() {
        owner.free(this);
    }
}
