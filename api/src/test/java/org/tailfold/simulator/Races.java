package org.tailfold.simulator;

/**
 * Finds two uses of one element that nothing orders, unless both are reads or both atomic. Each element has a stamp of
 * its last write and its last read: an epoch, whether the group had published, and a thread.
 */
final class Races {
    private static final int SEVERAL = 0x7ff;
    private static final int ATOMIC = 0x7fe;
    private static final int THREAD_MASK = 0x7ff;
    private static final int UNPUBLISHED = 0x800;
    private static final int EPOCH_SHIFT = 12;
    private static final int PAGE = 1 << 10;

    private final String name;
    private final Clock clock;
    private final boolean isGlobal;

    /** Pages, since a launch may touch little of a large array. A write's stamp is followed by a read's. */
    private final long[][] pages;

    Races(String name, long length, boolean isGlobal, Clock clock) {
        this.name = name;
        this.clock = clock;
        this.isGlobal = isGlobal;
        this.pages = new long[Math.toIntExact(Math.ceilDiv(length, PAGE))][];
    }

    void read(int thread, long element) {
        long[] page = page(element);
        int at = place(element);
        check(page[at], thread, element, "reads", "wrote");
        long earlier = page[at + 1];
        if (!isFromOtherGroup(earlier)) {
            page[at + 1] = stamp(isFromOtherThread(earlier, thread) ? SEVERAL : thread);
        }
    }

    /** Threads may store the same bits, as the spare ones of a launch's last group do. */
    void write(int thread, long element, boolean isChange) {
        long[] page = page(element);
        int at = place(element);
        long earlier = page[at];
        if (isChange) {
            check(earlier, thread, element, "writes", "wrote");
        }
        check(page[at + 1], thread, element, "writes", "read");
        if (isChange || !isFromOtherGroup(earlier)) {
            page[at] = stamp(isFromOtherThread(earlier, thread) ? SEVERAL : thread);
        }
    }

    void add(int thread, long element) {
        long[] page = page(element);
        int at = place(element);
        if ((page[at] & THREAD_MASK) != ATOMIC) {
            check(page[at], thread, element, "adds to", "wrote");
        }
        check(page[at + 1], thread, element, "adds to", "read");
        page[at] = stamp(ATOMIC);
    }

    private void check(long earlier, int thread, long element, String deed, String earlierDeed) {
        boolean isInGroup = isFromOtherThread(earlier, thread);
        if (isInGroup || (isFromOtherGroup(earlier) && (!clock.hasPublished || (earlier & UNPUBLISHED) != 0))) {
            throw new KernelFault(
                    thread,
                    deed + " " + name + "[" + element + "] in a race: another "
                            + (isInGroup
                                    ? "thread " + earlierDeed + " it since the last barrier"
                                    : "group " + earlierDeed + " it"));
        }
    }

    private boolean isFromOtherThread(long stamp, int thread) {
        return stamp >> EPOCH_SHIFT == clock.epoch && (stamp & THREAD_MASK) != thread;
    }

    private boolean isFromOtherGroup(long stamp) {
        return isGlobal && stamp != 0 && stamp >> EPOCH_SHIFT < clock.groupStart;
    }

    /** What a group does after it has published reaches no other. */
    private long stamp(int thread) {
        return clock.epoch << EPOCH_SHIFT | (clock.hasPublished ? UNPUBLISHED : 0) | thread;
    }

    private long[] page(long element) {
        int number = (int) (element / PAGE);
        long[] page = pages[number];
        if (page == null) {
            page = new long[2 * PAGE];
            pages[number] = page;
        }
        return page;
    }

    private static int place(long element) {
        return 2 * (int) (element & (PAGE - 1));
    }
}
