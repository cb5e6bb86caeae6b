package org.tailfold.compiler.math;

/** Euler's totient, by trial division, the Miller-Rabin test and Pollard's rho. */
public final class Totient {
    /** The bases up to here prove any 64-bit prime. */
    private static final int LAST_BASE = 37;

    private Totient() {}

    /** Of the magnitude; 1 for 0. */
    public static long of(long number) {
        if (number == Long.MIN_VALUE) {
            return 1L << 62;
        }
        long rest = Math.max(Math.abs(number), 1);
        long totient = rest;
        for (long trial = 2; rest > 1; trial++) {
            long prime = trial <= LAST_BASE ? trial : rest;
            while (prime > LAST_BASE && !isPrime(prime)) {
                prime = factor(prime);
            }
            totient -= rest % prime == 0 ? totient / prime : 0;
            while (rest % prime == 0) {
                rest /= prime;
            }
        }
        return totient;
    }

    private static boolean isPrime(long odd) {
        int twos = Long.numberOfTrailingZeros(odd - 1);
        for (long base = 2; base <= LAST_BASE; base++) {
            long power = Math.floorMod(Congruences.power(base, (odd - 1) >> twos, odd), odd);
            boolean passes = power == 1;
            for (int left = twos; left > 0 && !passes; left--) {
                passes = power == odd - 1;
                power = square(power, odd);
            }
            if (!passes) {
                return false;
            }
        }
        return true;
    }

    /** A proper one. Each gcd serves for more steps as the walk grows. */
    private static long factor(long composite) {
        long divisor = composite;
        for (long shift = 1; divisor == composite; shift++) {
            long slow = 2;
            long fast = 2;
            divisor = 1;
            for (long round = 0; divisor == 1; round++) {
                long gaps = 1;
                for (long step = 0; step <= round / 16; step++) {
                    slow = square(slow, composite) - shift;
                    fast = square(square(fast, composite) - shift, composite) - shift;
                    gaps = Congruences.product(gaps, slow - fast, composite);
                }
                divisor = Integers.gcd(gaps % composite, composite);
            }
        }
        return divisor;
    }

    private static long square(long value, long modulus) {
        return Math.floorMod(Congruences.product(value, value, modulus), modulus);
    }
}
