package org.tailfold.compiler.polynomial;

import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;

/** Functions that every back end takes as arithmetic on others, within 16 ulp. */
public final class Composites {
    private static final double LN2 = Math.log(2);

    /** B(2k) / 2k. */
    private static final Polynomial DIGAMMA_TAIL = new Polynomial(
            List.of(1.0 / 12, -1.0 / 120, 1.0 / 252, -1.0 / 240),
            List.of(1.0 / 12, -1.0 / 120, 1.0 / 252, -1.0 / 240, 1.0 / 132, -691.0 / 32760, 1.0 / 12));

    private Composites() {}

    public static Expr asinh(Expr x) {
        Expr size = x.abs();
        Expr square = size.times(size);
        Expr excess = square.over(square.plus(1).apply(Op.SQRT).plus(1));
        return Reals.withSignOf(logOfTwiceUnlessSmall(size, size.plus(excess)), x);
    }

    public static Expr acosh(Expr x) {
        Expr past = x.minus(1);
        Expr value = logOfTwiceUnlessSmall(x, past.plus(past.times(x.plus(1)).apply(Op.SQRT)));
        return past.less(0).select(x.constant(Double.NaN), value);
    }

    /** {@code log1p(small)}, or where a square might overflow, {@code log(2 x)}, which is then the same. */
    private static Expr logOfTwiceUnlessSmall(Expr x, Expr small) {
        Expr isLarge = Reals.constant(x, 0x1p30, 0x1p60).less(x);
        return isLarge.select(x, small).apply(Op.LOG1P).plus(isLarge.select(x.constant(LN2), x.constant(0)));
    }

    public static Expr atanh(Expr x) {
        Expr size = x.abs();
        Expr twice = size.plus(size).over(x.constant(1).minus(size)).apply(Op.LOG1P);
        return Reals.withSignOf(twice.times(x.constant(0.5)), x);
    }

    /** Some drivers lose the sign where it underflows, which alternates between the poles. */
    public static Expr gamma(Expr x) {
        Expr value = x.apply(Op.GAMMA);
        Expr half = x.times(x.constant(0.5));
        Expr sign = half.apply(Op.FLOOR).minus(half).plus(x.constant(0.5));
        return value.equalTo(x.constant(0)).select(Reals.withSignOf(value.abs(), sign), value);
    }

    /** A small x is raised until the asymptotic series serves. The steps' reciprocals are paired from both ends, and take one division. */
    public static Expr digamma(Expr x) {
        int steps = Reals.isSingle(x) ? 4 : 10;
        Expr isSmall = x.less(steps);
        Expr ends = x.fma(x.constant(steps - 1), x.times(x));
        Expr product = ends;
        Expr slope = x.constant(1);
        for (int k = 1; k < steps / 2; k++) {
            Expr pair = ends.plus((long) k * (steps - 1 - k));
            slope = slope.fma(pair, product);
            product = product.times(pair);
        }
        Expr reciprocals =
                slope.times(x.fma(x.constant(2), x.constant(steps - 1))).over(product);
        Expr raised = isSmall.select(x.plus(steps), x);
        Expr inverse = x.constant(1).over(raised);
        Expr tail = DIGAMMA_TAIL.at(inverse.times(inverse)).fma(inverse, x.constant(0.5));
        Expr ofRaised = tail.negate().fma(inverse, raised.apply(Op.LOG));
        return Reals.constant(x, 0x1p-100, 0x1p-1000)
                .less(x)
                .speculate(
                        isSmall.select(ofRaised.minus(reciprocals), ofRaised),
                        x.to(Type.F64)
                                .constant(0)
                                .apply(Op.POLYGAMMA, x.to(Type.F64))
                                .to(x.type()));
    }

    /** Whole turns are taken out exactly, so it is 0 at every other whole number than 0. */
    public static Expr sinc(Expr x) {
        Expr rounder = x.constant(Reals.rounder(x));
        Expr pi = x.constant(Math.PI);
        Expr inTurn = x.minus(x.times(x.constant(0.5)).apply(Op.ROUND).times(2));
        Expr shifted = inTurn.plus(rounder);
        Expr sine = Trigonometry.signedSine(inTurn.minus(shifted.minus(rounder)).times(pi), shifted);
        // Below this the result rounds to 1. Adding 0 takes the sign from a zero.
        return x.abs()
                .less(Reals.constant(x, 0x1p-14, 0x1p-28))
                .select(
                        x.constant(1),
                        sine.times(x.constant(1 / Math.PI)).over(x).plus(0));
    }
}
