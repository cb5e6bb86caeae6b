package org.tailfold.compiler.polynomial;

import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.RealRange;

/**
 * Logarithms, from {@code x = 2^e (1 + m/2)} with the second factor between √½ and √2.
 *
 * <p>The <em>scale</em> 2^(1 - e) comes from x's bits in two integer steps. It gives m in one FMA, and its own bits give
 * e. Every x that is not positive and normal gives an e at or past the ends of the exponent's range, so one comparison
 * finds them all.
 */
final class Logarithms {
    private static final double LN2 = 0.6931471805599453;
    private static final double LOG10_2 = 0.3010299956639812;

    // The first has so few bits that its product with an exponent is exact.
    private static final double SHORT_LN2 = 0.6931471803691238;
    private static final double LN2_LESS_SHORT = 1.9082149292705877e-10;

    private Logarithms() {}

    /** A value and what it lacks. */
    record Wide(Expr high, Expr low) {}

    static Expr log(Expr x) {
        if (RealRange.forAnyScalars(x).isWithin(0x1p-100, 0x1p100)) {
            return ordinaryLog(x);
        }
        return isOrdinary(exponentTimes(x, scaleBits(x), LN2), LN2).speculate(ordinaryLog(x), x.apply(Op.LOG));
    }

    /** For an x that is positive, and well clear of overflow and underflow. */
    static Expr ordinaryLog(Expr x) {
        Expr scaleBits = scaleBits(x);
        Expr m = x.fma(scaleBits.fromBits(x.type()), x.constant(-2));
        return Coefficients.LOG.at(m).fma(m, exponentTimes(x, scaleBits, LN2));
    }

    /** The same for an f64, within about 2^-60, as {@code e log(2) + 2 atanh(s)}, where s is {@code m / (m + 4)}. */
    static Wide wideLog(Expr x) {
        Expr scaleBits = scaleBits(x);
        Expr m = x.fma(scaleBits.fromBits(x.type()), x.constant(-2));
        Expr exponent = exponentTimes(x, scaleBits, 1);
        Expr inverse = x.constant(1).over(m.plus(4));
        Expr s = m.times(inverse);
        Expr sLow = s.negate().fma(m, s.fma(x.constant(-4), m)).times(inverse);
        Expr square = s.times(s);
        Expr whole = exponent.times(x.constant(SHORT_LN2));
        Expr high = s.fma(x.constant(2), whole);
        Expr lost = s.fma(x.constant(2), whole.minus(high));
        Expr rest = Coefficients.ATANH.at(square).times(square).fma(s, sLow.fma(square, sLow));
        return new Wide(high, rest.fma(x.constant(2), exponent.fma(x.constant(LN2_LESS_SHORT), lost)));
    }

    static Expr log1p(Expr x) {
        Expr scaleBits = scaleBits(x.plus(1));
        Expr scale = scaleBits.fromBits(x.type());
        // From x itself, since 1 + x has lost its low bits. Both addends are -0 where e is 0, which keeps x's sign.
        Expr m = x.fma(scale, x.constant(2).minus(scale).negate());
        Expr whole = x.constant(0).minus(exponentTimes(x, scaleBits, LN2)).negate();
        return isOrdinary(whole, LN2).speculate(Coefficients.LOG1P.at(m).fma(m, whole), x.apply(Op.LOG1P));
    }

    static Expr log2(Expr x) {
        Expr scaleBits = scaleBits(x);
        Expr m = x.fma(scaleBits.fromBits(x.type()), x.constant(-2));
        Expr exponent = exponentTimes(x, scaleBits, 1);
        return isOrdinary(exponent, 1).speculate(Coefficients.LOG2.at(m).fma(m, exponent), x.apply(Op.LOG2));
    }

    static Expr log10(Expr x) {
        Expr scaleBits = scaleBits(x);
        Expr m = x.fma(scaleBits.fromBits(x.type()), x.constant(-2));
        Expr exponent = exponentTimes(x, scaleBits, 1);
        // With log10(2) in two parts, a power of ten gives a whole number.
        Expr lowPart = exponent.times(Reals.constant(x, -1.4320989e-08, -2.8037281277851704e-18));
        Expr fast = exponent.fma(x.constant(LOG10_2), Coefficients.LOG10.at(m).fma(m, lowPart));
        return isOrdinary(exponent, 1).speculate(fast, x.apply(Op.LOG10));
    }

    private static Expr scaleBits(Expr x) {
        long two = x.constant(2).bits().value().bits();
        long rootTwo = x.constant(Math.sqrt(2)).bits().value().bits();
        return x.graph()
                .integer(two + rootTwo)
                .apply(Reals.isSingle(x) ? Op.SUBTRACT32 : Op.SUBTRACT, x.bits())
                .and(-1L << Reals.fractionBits(x));
    }

    /** {@code e * factor}, rounded once. */
    private static Expr exponentTimes(Expr x, Expr scaleBits, double factor) {
        if (Reals.isSingle(x)) {
            // The bits are (128 - e) 2^23. Since 128 is a power of two, it cancels exactly.
            return scaleBits.to(Type.F32).fma(x.constant(-factor * 0x1p-23), x.constant(128 * factor));
        }
        double rounder = Reals.rounder(x);
        Expr shifted =
                scaleBits.shiftRight(52).plus(Double.doubleToLongBits(rounder)).fromBits(Type.F64);
        return x.constant(rounder + 1024).minus(shifted).times(x.constant(factor));
    }

    private static Expr isOrdinary(Expr exponentTimesFactor, double factor) {
        double limit = (Reals.exponentBias(exponentTimesFactor) - 1.5) * factor;
        return exponentTimesFactor.abs().less(exponentTimesFactor.constant(limit));
    }
}
