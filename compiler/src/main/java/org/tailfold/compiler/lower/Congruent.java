package org.tailfold.compiler.lower;

import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Ranges;

/** Arithmetic whose results fit in i64, and are right up to a multiple of the modulus, which is neither 0 nor -1. */
record Congruent(Expr modulus) {
    Expr sum(Expr a, Expr b) {
        return step(Op.ADD, Op.CONGRUENT_SUM, a, b);
    }

    Expr difference(Expr a, Expr b) {
        return sum(a, product(b, b.constant(-1)));
    }

    Expr product(Expr a, Expr b) {
        return step(Op.MULTIPLY, Op.CONGRUENT_PRODUCT, a, b);
    }

    Expr power(Expr base, Expr exponent) {
        return IntegerArithmetic.isWrittenOut(exponent)
                ? IntegerArithmetic.writtenPower(base, exponent.value().bits(), this::product)
                : base.apply(Op.CONGRUENT_POWER, exponent, modulus);
    }

    /**
     * By Euler's theorem, a huge exponent may be cut to its remainder by the totient. One whole period stays, for a base
     * that shares a factor with the modulus.
     *
     * @param narrow the exponent where it is not huge
     */
    Expr power(Expr base, WideExponent exponent, Expr narrow) {
        Expr isHuge = exponent.isHuge();
        Expr period = exponent.period(modulus);
        Expr rest = exponent.value().congruent(period).remainder(period);
        Expr natural = rest.less(0).select(rest.plus(period), rest);
        return product(
                power(base, isHuge.select(natural, narrow)), power(base, isHuge.select(period, period.constant(0))));
    }

    private Expr step(Op plain, Op reducing, Expr a, Expr b) {
        return Ranges.of(plain, a.range(), b.range()).isAny() ? a.apply(reducing, b, modulus) : a.apply(plain, b);
    }
}
