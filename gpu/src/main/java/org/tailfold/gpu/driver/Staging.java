package org.tailfold.gpu.driver;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.tailfold.gpu.driver.Card.Pinned;

/**
 * Copies between any host memory and the device by way of pinned buffers, which the device reads ten times faster than
 * pageable memory. Two buffers take turns: the host fills or drains one while the device copies the other. The driver
 * never sees the caller's memory, so closing that in mid-copy is an exception and not a crash. Not thread-safe.
 */
final class Staging {
    /** Pinning is slow, so a program that makes only small copies never pays for the large buffers. */
    private static final long SMALL_BYTES = 1 << 20;

    private static final long LARGE_BYTES = 16 << 20;

    private final Card card;
    private final List<Pinned> small = new ArrayList<>();
    private final List<Pinned> large = new ArrayList<>();

    Staging(Card card) {
        this.card = card;
    }

    void upload(MemorySegment from, long handle, long offset) {
        long bytes = from.byteSize();
        long chunk = chunkBytes(bytes);
        List<Pinned> buffers = buffersFor(bytes);
        for (long start = 0; start < bytes; start += chunk) {
            Pinned buffer = buffers.get((int) (start / chunk % 2));
            long length = Math.min(chunk, bytes - start);
            buffer.await();
            ParallelCopy.copy(from.asSlice(start, length), buffer.host());
            buffer.send(handle, offset + start, length);
        }
        buffers.forEach(Pinned::await);
    }

    void download(long handle, long offset, MemorySegment to) {
        long bytes = to.byteSize();
        long chunk = chunkBytes(bytes);
        List<Pinned> buffers = buffersFor(bytes);
        buffers.getFirst().fetch(handle, offset, Math.min(chunk, bytes));
        for (long start = 0; start < bytes; start += chunk) {
            int turn = (int) (start / chunk % 2);
            long next = start + chunk;
            if (next < bytes) {
                buffers.get(1 - turn).fetch(handle, offset + next, Math.min(chunk, bytes - next));
            }
            Pinned buffer = buffers.get(turn);
            long length = Math.min(chunk, bytes - start);
            buffer.await();
            ParallelCopy.copy(buffer.host().asSlice(0, length), to.asSlice(start, length));
        }
    }

    /** About four chunks or more, so that the two halves of the work overlap. */
    private static long chunkBytes(long bytes) {
        return Math.clamp(Long.highestOneBit(bytes / 4), SMALL_BYTES, LARGE_BYTES);
    }

    /** Idle buffers: one for a copy of one chunk, else two. */
    private List<Pinned> buffersFor(long bytes) {
        long chunk = chunkBytes(bytes);
        List<Pinned> buffers = chunk == SMALL_BYTES ? small : large;
        while (buffers.size() < (bytes > chunk ? 2 : 1)) {
            buffers.add(card.pin(chunk == SMALL_BYTES ? SMALL_BYTES : LARGE_BYTES));
        }
        // A copy that failed halfway may have left one busy.
        buffers.forEach(Pinned::await);
        return buffers;
    }
}
