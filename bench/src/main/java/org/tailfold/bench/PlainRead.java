package org.tailfold.bench;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.LongStream;

/** Measures how fast threads can read the host's memory, since no processor tells its peak. */
final class PlainRead {
    private static final long BYTES = 1L << 30;
    private static final int BLOCK_BYTES = 1 << 20;
    private static final int STREAM_BYTES = BLOCK_BYTES / 4;
    private static final int LINE_BYTES = 64;
    private static final int PASSES = 8;

    private PlainRead() {}

    /** The best of several passes, of which the first warm the JIT. */
    static double bytesPerSecond(int threads, long shrink) {
        long blocks = Math.max(1, BYTES / shrink / BLOCK_BYTES);
        try (Arena arena = Arena.ofShared();
                ForkJoinPool pool = new ForkJoinPool(threads)) {
            MemorySegment memory =
                    arena.allocate(blocks * BLOCK_BYTES, LINE_BYTES).fill((byte) 1);
            long best = Long.MAX_VALUE;
            for (int pass = 0; pass < PASSES; pass++) {
                long start = System.nanoTime();
                pool.submit(() -> sum(memory, blocks)).join();
                best = Math.min(best, System.nanoTime() - start);
            }
            return memory.byteSize() * 1e9 / best;
        }
    }

    private static long sum(MemorySegment memory, long blocks) {
        return LongStream.range(0, blocks)
                .parallel()
                .map(block -> sumOfBlock(memory.asSlice(block * BLOCK_BYTES, BLOCK_BYTES)))
                .sum();
    }

    /** One word brings its whole cache line. Four streams keep more lines in flight than one does. */
    private static long sumOfBlock(MemorySegment block) {
        long total = 0;
        for (int at = 0; at < STREAM_BYTES; at += LINE_BYTES) {
            total += block.get(JAVA_LONG, at)
                    + block.get(JAVA_LONG, at + STREAM_BYTES)
                    + block.get(JAVA_LONG, at + 2L * STREAM_BYTES)
                    + block.get(JAVA_LONG, at + 3L * STREAM_BYTES);
        }
        return total;
    }
}
