package org.tailfold.compiler.polynomial;

import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.RealRange;

/** Sine, cosine, tangent and arctangent. */
final class Trigonometry {
    // Three parts keep the relative error small next to a zero. All are positive, so that -0 less 0 π is -0.
    private static final double[] PI_F32 = {3.1415925, 1.5099579e-07, 1.0780606e-14};
    private static final double[] PI_F64 = {Math.PI, 1.224646799147353e-16, 2.165713347843828e-32};

    private Trigonometry() {}

    static Expr sin(Expr x) {
        Expr rounder = x.constant(Reals.rounder(x));
        Expr shifted = x.fma(x.constant(1 / Math.PI), rounder);
        Expr rest = lessMultipleOfPi(x, shifted.minus(rounder), 1);
        return isModest(x).speculate(signedSine(rest, shifted), x.apply(Op.SIN));
    }

    /** cos(x) = (-1)^n sin(x - (n - 1/2) π). */
    static Expr cos(Expr x) {
        Expr rounder = x.constant(Reals.rounder(x));
        Expr half = x.constant(0.5);
        Expr shifted = x.fma(x.constant(1 / Math.PI), half).plus(rounder);
        Expr rest = lessMultipleOfPi(x, shifted.minus(rounder).minus(half), 1);
        return isModest(x).speculate(signedSine(rest, shifted), x.apply(Op.COS));
    }

    /** {@code sin(x + halfTurns * π + small)}, for a modest x. */
    static Expr advancedSine(Expr x, double halfTurns, Expr small) {
        Expr rounder = x.constant(Reals.rounder(x));
        Expr advance = x.constant(halfTurns);
        Expr shifted = x.plus(small).fma(x.constant(1 / Math.PI), advance).plus(rounder);
        return signedSine(
                lessMultipleOfPi(x, shifted.minus(rounder).minus(advance), 1).plus(small), shifted);
    }

    static Expr tan(Expr x) {
        Expr rounder = x.constant(Reals.rounder(x));
        Expr shifted = x.fma(x.constant(2 / Math.PI), rounder);
        Expr rest = lessMultipleOfPi(x, shifted.minus(rounder), 0.5);
        Expr square = rest.times(rest);
        Expr tangent = Coefficients.TAN.at(square).times(square).fma(rest, rest);
        Expr isEven = shifted.bits().and(1).equalTo(0);
        return isModest(x).speculate(isEven.select(tangent, x.constant(-1).over(tangent)), x.apply(Op.TAN));
    }

    static Expr atan(Expr x) {
        Expr size = x.abs();
        Expr isSteep = x.constant(1).less(size);
        Expr angle = atanUpToOne(isSteep.select(x.constant(1).over(size), size));
        return Reals.withSignOf(isSteep.select(x.constant(Math.PI / 2).minus(angle), angle), x);
    }

    static Expr atan2(Expr y, Expr x) {
        Expr isSteep = x.abs().less(y.abs());
        Expr small = isSteep.select(x, y).abs();
        Expr large = isSteep.select(y, x).abs();
        Expr least = atanUpToOne(large.equalTo(0).select(small, small.over(large)));
        Expr acute = isSteep.select(x.constant(Math.PI / 2).minus(least), least);
        Expr isLeft = Reals.withSignOf(x.constant(1), x).less(x.constant(0));
        return small.isFinite()
                .speculate(
                        Reals.withSignOf(isLeft.select(x.constant(Math.PI).minus(acute), acute), y),
                        y.apply(Op.ATAN2, x));
    }

    private static Expr atanUpToOne(Expr slope) {
        Expr square = slope.times(slope);
        return Coefficients.ATAN
                .at(square.minus(slope.constant(0.5)))
                .times(square)
                .fma(slope, slope);
    }

    /** Further out, the rounding of 1/π takes the rest beyond the polynomials' intervals. */
    static Expr isModest(Expr x) {
        if (RealRange.forAnyScalars(x).isWithin(-8, 8)) {
            return x.graph().bool(true);
        }
        return x.abs().atMost(Reals.constant(x, 0x1p20, 0x1p40));
    }

    static Expr signedSine(Expr rest, Expr shifted) {
        // Centred on the crest, where only the last FMA then has an error that counts: too little to pass 1.
        Expr fromCrest = rest.fma(rest, rest.constant(-Coefficients.SIN_CREST));
        return Reals.negateIfOdd(rest, shifted).times(Coefficients.SIN.at(fromCrest));
    }

    /** {@code x - count * unit * π}, where the unit is a power of two. */
    private static Expr lessMultipleOfPi(Expr x, Expr count, double unit) {
        Expr rest = x;
        for (double part : Reals.isSingle(x) ? PI_F32 : PI_F64) {
            rest = count.fma(x.constant(-part * unit), rest);
        }
        return rest;
    }
}
