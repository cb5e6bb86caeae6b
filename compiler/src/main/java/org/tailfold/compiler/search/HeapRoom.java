package org.tailfold.compiler.search;

import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.tailfold.compiler.backend.Monitor;

/** A share of the heap, to build a table in. Searches that run side by side wait for each other's. */
record HeapRoom(int mebibytes) implements AutoCloseable {
    private static final int ALL = (int) (within(Runtime.getRuntime().maxMemory()) >> 20);
    private static final Semaphore FREE = new Semaphore(ALL);
    private static final long POLL_MILLISECONDS = 50;

    /** Half of what a collector with generations keeps for large arrays. */
    static long within(long heapBytes) {
        return Math.min(heapBytes / 3, 1L << 40);
    }

    static HeapRoom take(long bytes, Monitor monitor) {
        int mebibytes = (int) Math.min(bytes >> 20, ALL);
        try {
            while (!FREE.tryAcquire(mebibytes, POLL_MILLISECONDS, TimeUnit.MILLISECONDS)) {
                monitor.stopIfCancelled();
            }
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
            throw new CancellationException("the run was cancelled");
        }
        return new HeapRoom(mebibytes);
    }

    @Override
    public void close() {
        FREE.release(mebibytes);
    }
}
