package org.tailfold.compiler.formula;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/** Gives a recursive pass the stack that a deep formula needs, such as a written-out sum of thousands of terms. */
public final class DeepStack {
    /** Any caller's stack has room for this many levels. */
    private static final int SHALLOW = 100;

    /** Address space only: the system backs the pages that are touched. */
    private static final long BYTES_PER_LEVEL = 16 << 10;

    private DeepStack() {}

    /** Runs the work on this thread if the tree is shallow. Otherwise it waits for another, and throws what that throws. */
    public static <T> T call(int depth, Supplier<T> work) {
        if (depth <= SHALLOW) {
            return work.get();
        }
        Thread.Builder thread =
                Thread.ofPlatform().name("tailfold-deep-formula").daemon().stackSize(depth * BYTES_PER_LEVEL);
        return await(CompletableFuture.supplyAsync(work, thread::start));
    }

    /** The result of another thread's work, or its failure as it was thrown. */
    public static <T> T await(CompletableFuture<T> work) {
        try {
            return work.join();
        } catch (CompletionException wrapper) {
            if (wrapper.getCause() instanceof Error error) {
                throw error;
            }
            throw wrapper.getCause() instanceof RuntimeException cause ? cause : wrapper;
        }
    }
}
