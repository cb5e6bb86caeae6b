package org.tailfold;

/** How much rounding a run may trade for speed. */
public enum MathMode {
    /** Functions within a few ulp, and sums whose error does not grow with their length. The default. */
    ACCURATE,
    /** As {@link #ACCURATE}, but functions may use the hardware's approximations. */
    FAST,
    /** Each term is rounded as written, and a sum is the correctly rounded sum of its terms. */
    EXACT
}
