package org.tailfold.compiler.polynomial;

import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;

/** The exponential, and the functions that are made from it. */
final class Exponentials {
    private static final double LN2 = 0.6931471805599453;

    /** {@code x = rest + step * ln(power)}, where the power is one of two. */
    private record Reduction(Expr rest, Expr power) {
        static Reduction of(Expr x, int step) {
            Expr rounder = x.constant(Reals.rounder(x) + Reals.exponentBias(x));
            Expr shifted = x.fma(x.constant(1 / (step * LN2)), rounder);
            Expr count = shifted.minus(rounder);
            Expr rough = count.fma(x.constant(-step * LN2), x);
            Expr lowPart = Reals.constant(x, step * 1.9046542e-09, step * -2.3190468138462996e-17);
            return new Reduction(count.fma(lowPart, rough), Reals.powerOfTwo(shifted));
        }
    }

    private Exponentials() {}

    /** Multiplies twice by half the exponent, so that overflow and gradual underflow need no steps of their own. */
    static Expr exp(Expr x) {
        // Here the power is 0. A product that underflows to 0 instead is slow on some CPUs.
        Expr vanishing = x.constant(-2 * LN2 * Reals.exponentBias(x));
        Expr clamped =
                x.less(Reals.constant(x, -104, -746)).select(vanishing, Reals.capped(x, Reals.constant(x, 89, 710)));
        Reduction reduction = Reduction.of(clamped, 2);
        return Coefficients.EXP.at(reduction.rest()).times(reduction.power()).times(reduction.power());
    }

    static Expr expm1(Expr x) {
        Expr saturated = x.constant(-40);
        Expr fast = Reals.withSignOf(modestExpm1(x.less(saturated).select(saturated, x)), x);
        return x.less(Reals.constant(x, 88, 709)).speculate(fast, x.apply(Op.EXPM1));
    }

    static Expr tanh(Expr x) {
        Expr grown = modestExpm1(Reals.capped(x.abs(), x.constant(20)).times(2));
        return Reals.withSignOf(grown.over(grown.plus(2)), x);
    }

    /** For f32 only. */
    static Expr erf(Expr x) {
        Expr size = Reals.capped(x.abs(), x.constant(4));
        Expr nearZero = Coefficients.ERF_NEAR_ZERO.at(size.times(size)).fma(size, size);
        Expr tail = modestExpm1(Coefficients.ERF_TAIL.at(size.minus(1))).negate();
        return Reals.withSignOf(size.less(1).select(nearZero, tail), x);
    }

    /** For an x whose exponential is normal. */
    private static Expr modestExpm1(Expr x) {
        Reduction reduction = Reduction.of(x, 1);
        Expr rest = reduction.rest();
        Expr ofRest = Coefficients.EXPM1.at(rest).fma(rest.times(rest), rest);
        return ofRest.fma(reduction.power(), reduction.power().minus(1));
    }
}
