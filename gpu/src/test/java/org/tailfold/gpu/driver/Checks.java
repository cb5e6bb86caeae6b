package org.tailfold.gpu.driver;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.tailfold.compiler.backend.DeviceMemory;
import org.tailfold.compiler.error.Problem;

/** The steps and assertions that {@link DriverCheck} is written in, free of any test library. */
final class Checks {
    static final int GROUP = 32;

    private Checks() {}

    static void add(Gpu gpu, GpuKernel affine, DeviceMemory memory, long amount) {
        long count = memory.bytes() / 8;
        DeviceMemory[] buffers = {memory, memory};
        gpu.launch(affine, Math.ceilDiv(count, GROUP), GROUP, buffers, new long[] {count, 1, amount});
    }

    static DeviceMemory upload(Gpu gpu, long[] values) {
        DeviceMemory memory = gpu.allocate(8L * values.length);
        gpu.upload(MemorySegment.ofArray(values), memory, 0);
        return memory;
    }

    static long[] filled(int count, long value) {
        return LongStream.generate(() -> value).limit(count).toArray();
    }

    static void expect(Gpu gpu, DeviceMemory memory, long[] expected) {
        MemorySegment actual = MemorySegment.ofArray(new long[expected.length]);
        gpu.download(memory, 0, actual);
        int wrong = Arrays.mismatch(expected, actual.toArray(JAVA_LONG));
        if (wrong >= 0) {
            throw new AssertionError(
                    "word " + wrong + " is " + actual.getAtIndex(JAVA_LONG, wrong) + ", not " + expected[wrong]);
        }
    }

    static Problem refused(Problem.Kind kind, Runnable action) {
        Problem problem = thrown(Problem.class, action);
        require(problem.kind() == kind, "expected " + kind + ", not " + problem.kind() + ": " + problem.getMessage());
        return problem;
    }

    static <T extends RuntimeException> T thrown(Class<T> type, Runnable action) {
        try {
            action.run();
        } catch (RuntimeException exception) {
            if (type.isInstance(exception)) {
                return type.cast(exception);
            }
            throw exception;
        }
        throw new AssertionError("expected " + type.getSimpleName());
    }

    static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new AssertionError(otherwise);
        }
    }
}
