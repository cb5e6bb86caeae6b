package org.tailfold.compiler.backend;

import java.lang.foreign.MemorySegment;

/** A device's memory and the copies to and from it. Copies are complete when they return. */
public interface DeviceHeap {
    /** Aligned to 256 bytes or more. Throws a MEMORY problem if there is no room. */
    DeviceMemory allocate(long bytes);

    /** Borrows memory that the caller allocated; closing the result frees nothing. */
    DeviceMemory wrap(long address, long bytes);

    void upload(MemorySegment from, DeviceMemory to, long toOffset);

    void download(DeviceMemory from, long fromOffset, MemorySegment to);
}
