package org.tailfold;

import java.util.Objects;
import java.util.OptionalLong;

/** An engine's settings. Immutable: each {@code with} method gives a changed copy. */
public final class Options {
    private static final long DEFAULT_LIMIT = 0;

    private final MathMode math;
    private final int threads;
    private final long memoryLimit;

    private Options(MathMode math, int threads, long memoryLimit) {
        this.math = math;
        this.threads = threads;
        this.memoryLimit = memoryLimit;
    }

    /** Accurate math, a thread for each processor, and a fixed share of the memory. */
    public static Options defaults() {
        return new Options(MathMode.ACCURATE, Runtime.getRuntime().availableProcessors(), DEFAULT_LIMIT);
    }

    public Options withMath(MathMode math) {
        return new Options(Objects.requireNonNull(math), threads, memoryLimit);
    }

    /** The most CPU threads that compute at once. Results do not depend on it. */
    public Options withThreads(int threads) {
        if (threads < 1) {
            throw new IllegalArgumentException("the number of threads must be 1 or more, not " + threads);
        }
        return new Options(math, threads, memoryLimit);
    }

    /** The most bytes of arrays that the engine allocates, on the host and on a GPU alike. */
    public Options withMemoryLimit(long bytes) {
        if (bytes < 1) {
            throw new IllegalArgumentException("the memory limit must be 1 byte or more, not " + bytes);
        }
        return new Options(math, threads, bytes);
    }

    public MathMode math() {
        return math;
    }

    public int threads() {
        return threads;
    }

    /** Empty for the default: three quarters of the host's memory, and nine tenths of a GPU's. */
    public OptionalLong memoryLimit() {
        return memoryLimit == DEFAULT_LIMIT ? OptionalLong.empty() : OptionalLong.of(memoryLimit);
    }

    @Override
    public String toString() {
        return "Options[math=" + math + ", threads=" + threads + ", memoryLimit="
                + (memoryLimit == DEFAULT_LIMIT ? "default" : memoryLimit) + "]";
    }
}
