package org.tailfold.compiler.math;

/**
 * Arithmetic modulo any i64 but 0 and -1. A result is some i64 that is congruent to the true one, and is reduced only if
 * that would not fit.
 */
public final class Congruences {
    private Congruences() {}

    public static long sum(long a, long b, long modulus) {
        long sum = a + b;
        if (((a ^ sum) & (b ^ sum)) >= 0) {
            return sum;
        }
        long x = a % modulus;
        long y = b % modulus;
        return reduced(x + y, (double) x + (double) y, modulus);
    }

    public static long product(long a, long b, long modulus) {
        long product = a * b;
        return Math.multiplyHigh(a, b) == product >> 63 ? product : productByHalves(a % modulus, b, modulus);
    }

    /** The exponent is not negative. */
    public static long power(long base, long exponent, long modulus) {
        long result = 1;
        long square = base;
        for (long left = exponent; left > 0; left >>= 1) {
            result = (left & 1) == 1 ? product(result, square, modulus) : result;
            square = left > 1 ? product(square, square, modulus) : square;
        }
        return result;
    }

    private static long productByHalves(long residue, long factor, long modulus) {
        long high = factor >> 32;
        long low = factor & 0xffff_ffffL;
        long upper = reduced(residue * high, (double) residue * (double) high, modulus);
        return reduced(
                (upper << 32) + residue * low, (double) upper * 0x1p32 + (double) residue * (double) low, modulus);
    }

    /**
     * From a value modulo 2^64 and its estimate. The quotient is below 2^34, so f64 finds it well enough to leave little
     * more than half the modulus, and that fits.
     */
    private static long reduced(long wrapped, double estimate, long modulus) {
        return wrapped - (long) Math.rint(estimate / (double) modulus) * modulus;
    }
}
