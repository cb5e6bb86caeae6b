package org.tailfold.gpu.driver;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/**
 * Runs a native compiler on a thread of its own. Compilers recurse over expressions, and overflowing a Java thread's
 * one megabyte of stack in native code kills the process. It also frees a virtual thread's carrier meanwhile.
 */
public final class CompilerThread {
    /** Address space: only the pages that are touched cost memory. */
    private static final long STACK_BYTES = 256L << 20;

    private CompilerThread() {}

    /** Waits even if interrupted, since the compiler cannot be stopped. */
    public static <T> T call(Supplier<T> compile) {
        Thread.Builder thread =
                Thread.ofPlatform().daemon().name("tailfold-compile").stackSize(STACK_BYTES);
        try {
            return CompletableFuture.supplyAsync(() -> SignalGuard.around(compile), thread::start)
                    .join();
        } catch (CompletionException wrapper) {
            if (wrapper.getCause() instanceof RuntimeException exception) {
                throw exception;
            }
            if (wrapper.getCause() instanceof Error error) {
                throw error;
            }
            throw wrapper;
        }
    }
}
