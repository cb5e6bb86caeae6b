package org.tailfold.compiler.interpret;

import java.math.BigInteger;
import org.tailfold.compiler.data.Type;

/** The number {@code mantissa * 2^exponent}. Every finite real is one, and their sums and products are exact. */
record Dyadic(BigInteger mantissa, long exponent) {
    static final Dyadic ZERO = of(0L);

    /** Far outside the range of f64, and far inside that of an int. */
    private static final int EXTREME_EXPONENT = 1 << 16;

    static Dyadic of(long value) {
        return new Dyadic(BigInteger.valueOf(value), 0);
    }

    static Dyadic of(double finite) {
        if (finite == 0) {
            return ZERO;
        }
        int exponent = Math.getExponent(finite) - (Double.PRECISION - 1);
        return new Dyadic(BigInteger.valueOf((long) Math.scalb(finite, -exponent)), exponent);
    }

    boolean isZero() {
        return mantissa.signum() == 0;
    }

    Dyadic plus(Dyadic other) {
        if (isZero() || other.isZero()) {
            return isZero() ? other : this;
        }
        long least = Math.min(exponent, other.exponent);
        BigInteger aligned = mantissa.shiftLeft((int) (exponent - least));
        return new Dyadic(aligned.add(other.mantissa.shiftLeft((int) (other.exponent - least))), least);
    }

    Dyadic minus(Dyadic other) {
        return plus(new Dyadic(other.mantissa.negate(), other.exponent));
    }

    Dyadic times(Dyadic other) {
        return new Dyadic(mantissa.multiply(other.mantissa), exponent + other.exponent);
    }

    /** Good to the given number of bits. */
    Dyadic dividedBy(Dyadic other, int bits) {
        int shift = bits + other.mantissa.bitLength();
        return new Dyadic(mantissa.shiftLeft(shift).divide(other.mantissa), exponent - shift - other.exponent);
    }

    /** Good to the given number of bits. */
    Dyadic squareRoot(int bits) {
        int shift = 2 * bits + (int) (exponent & 1);
        return new Dyadic(mantissa.shiftLeft(shift).sqrt(), (exponent - shift) / 2);
    }

    Dyadic truncated(int bits) {
        int excess = Math.max(0, mantissa.bitLength() - bits);
        return new Dyadic(mantissa.shiftRight(excess), exponent + excess);
    }

    /** The nearest f32 or f64, with ties to even, rounded once. */
    double rounded(Type type) {
        int precision = type == Type.F32 ? Float.PRECISION : Double.PRECISION;
        int leastExponent = (type == Type.F32 ? Float.MIN_EXPONENT : Double.MIN_EXPONENT) - (precision - 1);
        BigInteger size = mantissa.abs();
        long excess = Math.max(0, Math.max(size.bitLength() - precision, leastExponent - exponent));
        if (excess > size.bitLength()) {
            return 0.0 * mantissa.signum();
        }
        int dropped = (int) excess;
        long kept = size.shiftRight(dropped).longValue();
        boolean isHalfOrMore = dropped > 0 && size.testBit(dropped - 1);
        if (isHalfOrMore && (size.getLowestSetBit() < dropped - 1 || kept % 2 == 1)) {
            kept++;
        }
        int scale = Math.clamp(exponent + dropped, -EXTREME_EXPONENT, EXTREME_EXPONENT);
        double value = Math.scalb((double) kept, scale) * mantissa.signum();
        return type == Type.F32 ? (float) value : value;
    }
}
