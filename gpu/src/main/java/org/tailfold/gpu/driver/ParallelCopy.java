package org.tailfold.gpu.driver;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A host copy spread over threads: one fills pinned memory from the page cache at 3 GB/s, and sixteen at 30. */
final class ParallelCopy {
    private static final long PIECE_BYTES = 512 << 10;
    private static final int THREADS = Math.min(16, Runtime.getRuntime().availableProcessors());

    private final MemorySegment from;
    private final MemorySegment to;
    private final int pieces;
    private final AtomicInteger nextPiece = new AtomicInteger();
    private final Semaphore piecesDone = new Semaphore(0);
    private volatile @Nullable Throwable failure;

    private ParallelCopy(MemorySegment from, MemorySegment to) {
        this.from = from;
        this.to = to;
        this.pieces = (int) Math.ceilDiv(from.byteSize(), PIECE_BYTES);
    }

    /** A holder, so that small copies start no threads. */
    private static final class Workers {
        static final Thread STRANGER = Thread.ofPlatform().unstarted(() -> {});
        static final Executor POOL = start();

        private static Executor start() {
            var threads = Thread.ofPlatform().daemon().name("tailfold-copy-", 0).factory();
            var pool =
                    new ThreadPoolExecutor(THREADS, THREADS, 5, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), threads);
            pool.allowCoreThreadTimeOut(true);
            return pool;
        }
    }

    /** Copies all of {@code from} to the start of {@code to}. No thread touches either once this returns or throws. */
    static void copy(MemorySegment from, MemorySegment to) {
        if (THREADS == 1 || from.byteSize() <= PIECE_BYTES) {
            MemorySegment.copy(from, 0, to, 0, from.byteSize());
            return;
        }
        // One byte on this thread raises the JDK's own exception for a closed, foreign or read-only segment.
        MemorySegment.copy(from, 0, to, 0, 1);
        new ParallelCopy(shareable(from), shareable(to)).run();
    }

    /** Only this thread could close a segment that is confined to it, and it waits here: others may safely help. */
    private static MemorySegment shareable(MemorySegment segment) {
        return segment.isAccessibleBy(Workers.STRANGER)
                ? segment
                : NativeFunction.memoryAt(segment.address(), segment.byteSize());
    }

    private void run() {
        try {
            for (int helper = 1; helper < Math.min(THREADS, pieces); helper++) {
                Workers.POOL.execute(this::copyPieces);
            }
        } finally {
            copyPieces();
            piecesDone.acquireUninterruptibly(pieces);
        }
        if (failure instanceof RuntimeException exception) {
            throw exception;
        }
        if (failure instanceof Error error) {
            throw error;
        }
    }

    private void copyPieces() {
        for (int piece = nextPiece.getAndIncrement(); piece < pieces; piece = nextPiece.getAndIncrement()) {
            long start = piece * PIECE_BYTES;
            try {
                MemorySegment.copy(from, start, to, start, Math.min(PIECE_BYTES, from.byteSize() - start));
            } catch (RuntimeException | Error e) {
                failure = e;
            } finally {
                piecesDone.release();
            }
        }
    }
}
