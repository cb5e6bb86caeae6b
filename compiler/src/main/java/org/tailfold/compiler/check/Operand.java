package org.tailfold.compiler.check;

import org.tailfold.compiler.error.Span;

/** A checked expression: one term, or the two of a complex number. */
sealed interface Operand permits Typed, Complex {
    /** Of each part, if it is complex. */
    Sort sort();

    Span span();
}
