package org.tailfold.gpu.driver;

import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.Set;

/** Orders a card's work and its copies, and waits only where they may meet. Its owner holds a lock around each call. */
final class QueueOrder {
    /** A caller that never waits may pass new addresses for ever. */
    private static final int MOST_IN_USE = 1 << 12;

    private final Card card;
    private final MemoryPool pool;
    private final Staging staging;

    /** The memory that queued work uses. A copy of any other need not wait for that work. */
    private final Set<Long> inUse = new HashSet<>();

    private boolean workIsQueued;
    private boolean copiesAreQueued;

    QueueOrder(Card card, MemoryPool pool) {
        this.card = card;
        this.pool = pool;
        this.staging = new Staging(card);
    }

    /** Notes memory that the next work uses. */
    void use(long handle) {
        inUse.add(handle);
    }

    void beforeWork() {
        if (copiesAreQueued && !card.orderAfterCopies()) {
            awaitCopies();
        }
        copiesAreQueued = false;
        workIsQueued = true;
    }

    boolean hasWork() {
        return workIsQueued;
    }

    /** Whether a run may end with its work still queued. */
    boolean mayRunAhead() {
        return card.sharesQueue() && inUse.size() <= MOST_IN_USE;
    }

    /** The copy may still be under way afterwards. */
    void upload(MemorySegment from, long handle, long offset) {
        beforeCopy(handle);
        staging.upload(from, handle, offset);
    }

    void download(long handle, long offset, MemorySegment to) {
        beforeCopy(handle);
        staging.download(handle, offset, to);
        copiesAreQueued = false;
    }

    void awaitCopies() {
        staging.await();
        copiesAreQueued = false;
    }

    void awaitWork() {
        if (workIsQueued) {
            card.finish();
            workIsQueued = false;
        }
        inUse.clear();
    }

    /** Borrowed memory may be another name for memory that is in use. */
    private void beforeCopy(long handle) {
        if (inUse.contains(handle) || !pool.owns(handle)) {
            awaitWork();
        }
        copiesAreQueued = true;
    }
}
