package org.tailfold.compiler.backend;

/** A block of a device's memory. */
public interface DeviceMemory extends AutoCloseable {
    long bytes();

    /** The CUDA pointer, or 0 on a device that hides its addresses. */
    long address();

    @Override
    void close();
}
