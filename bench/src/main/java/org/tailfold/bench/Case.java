package org.tailfold.bench;

import java.util.function.Function;
import org.tailfold.MathMode;

/** One line of the report. Its inputs are made only if it is chosen. */
record Case(String name, MathMode math, Timing timing, Function<Inputs, Trial> setUp) {
    /** What the clock covers. */
    enum Timing {
        /** The kernels, on resident tensors. */
        DEVICE,
        /** The same, with no transform or interpolation. */
        TERM_BY_TERM,
        /** {@link #DEVICE}, unless a run is slow: then one warm {@link #CALL}. The outcome says which it was. */
        SPARING,
        /** All of {@code Engine.run}, with the result read on the host. */
        CALL,
        /** The same, from the host's memory and under a small memory limit. */
        STREAM,
        /** All from the text of a new formula to its result. */
        FIRST,
        /** The same, when another engine has compiled it. */
        CACHED;

        boolean isOfKernels() {
            return this == DEVICE || this == TERM_BY_TERM;
        }
    }

    Case(String name, Function<Inputs, Trial> setUp) {
        this(name, MathMode.ACCURATE, Timing.DEVICE, setUp);
    }

    Case timedBy(Timing other) {
        return new Case(name, math, other, setUp);
    }

    /** A choice is a case's name, or a beginning of it that ends before a slash. */
    boolean isChosenBy(String choice) {
        return name.equals(choice) || name.startsWith(choice + "/");
    }
}
