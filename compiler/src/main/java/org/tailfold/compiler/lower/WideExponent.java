package org.tailfold.compiler.lower;

import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;

/** An exponent that may pass i64. Only its sign and its residues matter then, since powers repeat. */
record WideExponent(WideInteger value) {
    /** Also the period of every odd number's powers modulo 2^64. */
    private static final long HUGE = 1L << 62;

    Expr isHuge() {
        return value.overflows().and(value.estimate().abs().less(HUGE).not());
    }

    /** Whether its terms cancel too far to tell its sign. */
    Expr isUnknown() {
        return value.estimate().isNan();
    }

    /** Itself, or if it is huge, an i64 of its sign that gives the same powers modulo 2^64. */
    Expr narrowed() {
        Expr cycle = value.wrapped().and(HUGE - 1);
        return isHuge().select(value.estimate().less(0).select(cycle.minus(HUGE), cycle.plus(HUGE)), value.wrapped());
    }

    /**
     * The period of powers modulo a number. One that varies is factored only where the exponent is huge; the totient of
     * a totient needs no such test, which keeps a tower of powers to one chain of moduli.
     */
    Expr period(Expr modulus) {
        boolean isCheap = modulus.isKnown() || modulus.is(Op.TOTIENT);
        return (isCheap ? modulus : isHuge().select(modulus, modulus.constant(1))).apply(Op.TOTIENT);
    }
}
