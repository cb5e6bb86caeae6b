package org.tailfold.compiler.backend;

import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

/** A run's link to whoever waits for it. Any thread may call it. */
public interface Monitor {
    Monitor NONE = cancelledIf(() -> false);

    /** Ignores progress. */
    static Monitor cancelledIf(BooleanSupplier isCancelled) {
        return new Monitor() {
            @Override
            public boolean isCancelled() {
                return isCancelled.getAsBoolean();
            }

            @Override
            public void report(double fractionDone) {}
        };
    }

    boolean isCancelled();

    void report(double fractionDone);

    /** A search has made so many more tests, and found so many more hits. */
    default void searched(double tests, long hits) {}

    default WorkBudget budget() {
        return WorkBudget.UNLIMITED;
    }

    default void stopIfCancelled() {
        if (isCancelled()) {
            throw new CancellationException("the run was cancelled");
        }
    }

    /** For a part of the work: reports its progress as that share of the whole. */
    default Monitor share(double doneBefore, double share) {
        Monitor whole = this;
        return new Monitor() {
            @Override
            public boolean isCancelled() {
                return whole.isCancelled();
            }

            @Override
            public void report(double fractionDone) {
                whole.report(doneBefore + share * fractionDone);
            }

            @Override
            public void searched(double tests, long hits) {
                whole.searched(tests, hits);
            }

            @Override
            public WorkBudget budget() {
                return whole.budget();
            }
        };
    }
}
