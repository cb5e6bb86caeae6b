package org.tailfold.compiler.polynomial;

import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;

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

    private Logarithms() {}

    static Expr log(Expr x) {
        Expr scaleBits = scaleBits(x);
        Expr m = x.fma(scaleBits.fromBits(x.type()), x.constant(-2));
        Expr whole = exponentTimes(x, scaleBits, LN2);
        return isOrdinary(whole, LN2).speculate(Coefficients.LOG.at(m).fma(m, whole), x.apply(Op.LOG));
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
