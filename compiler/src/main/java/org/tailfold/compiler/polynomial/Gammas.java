package org.tailfold.compiler.polynomial;

import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;

/** The gamma function and its logarithm, in f64 for both types. */
final class Gammas {
    /** Past this, Stirling's series serves. */
    private static final int LAST_SMALL = 8;

    /** Up to here, gamma of a whole number has at most 48 significant bits. At the next, an f64 still just holds it. */
    private static final int LAST_SHORT = 22;

    private static final double LOG_ROOT_TWO_PI_LESS_HALF = 0.4189385332046728;

    private Gammas() {}

    /** A small x is raised by 8, and a negative one is reflected. */
    static Expr gamma(Expr narrow) {
        Expr x = narrow.to(Type.F64);
        Expr size = x.abs();
        Expr isSmall = size.less(LAST_SMALL);
        Expr step = isSmall.select(x.constant(LAST_SMALL), x.constant(0));
        Expr raised = size.plus(step);
        // x (x + 1) ... (x + 7), paired from both ends.
        Expr ends = size.fma(x.constant(7), size.times(size));
        Expr rising = ends.times(ends.plus(6)).times(ends.plus(10).times(ends.plus(12)));

        // The result's logarithm goes up to 700, so it needs more digits than an f64 has.
        Logarithms.Wide log = Logarithms.wideLog(raised);
        Expr lessHalf = raised.minus(x.constant(0.5));
        Expr lessOne = log.high().minus(1);
        Expr high = lessHalf.times(lessOne);
        Expr lost = size.minus(raised.minus(step)).fma(log.high(), lessHalf.fma(lessOne, high.negate()));
        Expr low = lessHalf.fma(log.low(), lost).plus(stirling(raised));
        Expr sum = high.plus(low);
        Expr power = Exponentials.exp(sum);
        Expr ofRaised = power.fma(high.minus(sum).plus(low), power);
        Expr ofSize = isSmall.select(ofRaised.over(rising), ofRaised);

        Expr rounder = x.constant(Reals.rounder(x));
        Expr shifted = size.plus(rounder);
        Expr rest = size.minus(shifted.minus(rounder));
        Expr sine = Trigonometry.signedSine(rest.times(x.constant(Math.PI)), shifted);
        Expr reflected = x.constant(-Math.PI).over(ofSize.times(size).times(sine));

        // Rounding to 48 bits makes a factorial exact.
        Expr isWhole = rest.equalTo(0);
        Expr enlarged = ofSize.fma(x.constant(32), ofSize);
        Expr value = isWhole.and(x.atMost(x.constant(LAST_SHORT)))
                .select(enlarged.minus(enlarged.minus(ofSize)), x.less(0).select(reflected, ofSize));
        Expr isOrdinary = x.constant(0x1p-1000)
                .less(size)
                .and(size.less(170))
                .and(isWhole.and(x.less(0).or(x.equalTo(LAST_SHORT + 1))).not());
        return isOrdinary.speculate(value.to(narrow.type()), narrow.apply(Op.GAMMA));
    }

    /** A small x goes from lgamma(2 + rest) by exact factors, which keeps the digits next to the zeros. */
    static Expr lgamma(Expr narrow) {
        Expr x = narrow.to(Type.F64);
        Expr whole = Rounding.round(x);
        Expr rest = x.minus(whole);
        Expr isSmall = whole.atMost(x.constant(LAST_SMALL));
        Expr log = Logarithms.ordinaryLog(isSmall.select(factors(whole, rest), x));
        Expr small =
                Coefficients.LGAMMA_NEAR_TWO.at(rest).fma(rest, whole.less(2).select(log.negate(), log));
        Expr large = x.minus(x.constant(0.5)).fma(log.minus(1), stirling(x));
        Expr isOrdinary = x.constant(0x1p-1000).less(x).and(x.less(x.constant(0x1p500)));
        return isOrdinary.speculate(isSmall.select(small, large).to(narrow.type()), narrow.apply(Op.LOG_GAMMA));
    }

    /** The product of k + rest, for each k from the lesser of the whole number and 2 to below the greater. */
    private static Expr factors(Expr whole, Expr rest) {
        Expr product = whole.less(1).select(rest, rest.constant(1));
        product = whole.less(2).select(product.fma(rest, product), product);
        for (int k = 2; k < LAST_SMALL; k++) {
            product = rest.constant(k).less(whole).select(product.times(rest.plus(k)), product);
        }
        return product;
    }

    /** {@code lgamma(x) - (x - 1/2) (log(x) - 1)}. */
    private static Expr stirling(Expr x) {
        Expr inverse = x.constant(1).over(x);
        return Coefficients.STIRLING.at(inverse.times(inverse)).fma(inverse, x.constant(LOG_ROOT_TWO_PI_LESS_HALF));
    }
}
