package org.tailfold.gpu.driver;

/** A compiled kernel. Closing it unloads it once queued work is done. */
public interface GpuKernel extends AutoCloseable {
    /** The largest group that it can be launched with, given its registers. */
    int largestGroup();

    @Override
    void close();
}
