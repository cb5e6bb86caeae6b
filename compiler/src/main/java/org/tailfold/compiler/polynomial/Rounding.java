package org.tailfold.compiler.polynomial;

import org.tailfold.compiler.expr.Expr;

/** Rounding to whole numbers. Exact, with the signs of zeros. */
final class Rounding {
    private Rounding() {}

    /** Halves go to the even number. */
    static Expr round(Expr x) {
        Expr size = x.abs();
        Expr allWhole = x.constant(Math.scalb(1.0, Reals.fractionBits(x)));
        return Reals.withSignOf(size.less(allWhole).select(size.plus(allWhole).minus(allWhole), size), x);
    }

    static Expr floor(Expr x) {
        Expr nearest = round(x);
        return x.less(nearest).select(nearest.minus(1), nearest);
    }

    static Expr ceil(Expr x) {
        return floor(x.negate()).negate();
    }
}
