package org.tailfold.gpu.driver;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.tailfold.gpu.driver.Card.Mapped;

/** Carves small pieces from slabs of mapped host memory, since mapping takes a millisecond. Not thread-safe. */
final class MappedSlabs {
    private static final long SMALLEST_PIECE = 256;
    private static final long LARGEST_PIECE = 64 << 10;
    private static final long SLAB_BYTES = 256 << 10;
    private static final int MOST_SLABS = 64;

    private final Card card;
    private final Map<Long, Deque<Mapped>> freeBySize = new HashMap<>();
    private Optional<Mapped> slab = Optional.empty();
    private long used = SLAB_BYTES;
    private int slabs;

    MappedSlabs(Card card) {
        this.card = card;
    }

    /** Empty if the piece is too large, too many are out, or the card maps nothing. */
    Optional<Mapped> take(long bytes) {
        if (bytes > LARGEST_PIECE) {
            return Optional.empty();
        }
        long size = Long.highestOneBit(Math.max(bytes, SMALLEST_PIECE) * 2 - 1);
        Mapped reused = free(size).poll();
        if (reused != null) {
            return Optional.of(reused);
        }
        if (used + size > SLAB_BYTES) {
            if (slabs == MOST_SLABS) {
                return Optional.empty();
            }
            slab = card.map(SLAB_BYTES);
            slabs++;
            used = 0;
        }
        long start = used;
        used += size;
        return slab.map(whole -> new Mapped(whole.host().asSlice(start, size), whole.address() + start));
    }

    void giveBack(Mapped piece) {
        free(piece.host().byteSize()).push(piece);
    }

    private Deque<Mapped> free(long size) {
        return freeBySize.computeIfAbsent(size, _ -> new ArrayDeque<>());
    }
}
