package org.tailfold.compiler.backend;

import java.util.Locale;
import org.tailfold.compiler.error.Problem;

/** The operations that one call to an engine may still do. Its parts spend them one after another. */
public final class WorkBudget {
    public static final WorkBudget UNLIMITED = new WorkBudget(Double.POSITIVE_INFINITY);

    private final double limit;
    private double spent;

    public WorkBudget(double limit) {
        this.limit = limit;
    }

    public boolean isLimited() {
        return limit < Double.POSITIVE_INFINITY;
    }

    public double spent() {
        return spent;
    }

    public double left() {
        return limit - spent;
    }

    /** For work that is about to be done. */
    public void spend(double operations) {
        if (isLimited()) {
            require(operations);
            spent += operations;
        }
    }

    /** Refuses early what will be spent bit by bit. A count that has overflowed to NaN is refused too. */
    public void require(double operations) {
        if (isLimited() && (Double.isNaN(operations) || operations > left())) {
            throw new Problem(
                    Problem.Kind.WORK,
                    String.format(
                            Locale.ROOT, "the formula needs more than the work limit of %,.0f operations", limit));
        }
    }

    /** Takes back what was spent since, on a device that then had no room for the work. */
    public void rewindTo(double earlier) {
        if (isLimited()) {
            spent = earlier;
        }
    }
}
