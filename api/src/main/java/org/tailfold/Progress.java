package org.tailfold;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.DoubleAdder;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.WorkBudget;

/** One run's progress, and all that may cancel it: its handle, its engine's closing, its caller's interrupt. */
final class Progress implements Monitor {
    private final Gate engine;
    private final @Nullable Thread caller;
    private final WorkBudget budget;
    private volatile boolean cancelled;
    private volatile double fractionDone;
    private final DoubleAdder tests = new DoubleAdder();
    private final AtomicLong hits = new AtomicLong();

    Progress(Gate engine, @Nullable Thread caller, double workLimit) {
        this.engine = engine;
        this.caller = caller;
        this.budget = new WorkBudget(workLimit);
    }

    void cancel() {
        cancelled = true;
    }

    double fractionDone() {
        return fractionDone;
    }

    double tests() {
        return tests.sum();
    }

    long hits() {
        return hits.get();
    }

    @Override
    public void searched(double moreTests, long moreHits) {
        tests.add(moreTests);
        hits.addAndGet(moreHits);
    }

    @Override
    public WorkBudget budget() {
        return budget;
    }

    @Override
    public boolean isCancelled() {
        return cancelled || engine.isClosed() || (caller != null && caller.isInterrupted());
    }

    /** Tiles end out of order, so an earlier report may arrive late. */
    @Override
    public synchronized void report(double fraction) {
        if (fraction > fractionDone) {
            fractionDone = Math.min(1, fraction);
        }
    }
}
