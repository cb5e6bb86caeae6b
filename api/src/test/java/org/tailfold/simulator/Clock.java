package org.tailfold.simulator;

/** A launch's time, in epochs. Each group's start and each barrier begins one; within one, threads have no order. */
final class Clock {
    long epoch;
    long groupStart;

    /** Whether the group has made an addition that publishes, and so sees what others stored before theirs. */
    boolean hasPublished;

    void startGroup() {
        groupStart = ++epoch;
        hasPublished = false;
    }
}
