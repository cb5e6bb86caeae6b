package org.tailfold.compiler.backend;

/** How much rounding a run may trade for speed. */
public enum MathMode {
    ACCURATE,
    FAST,
    EXACT
}
