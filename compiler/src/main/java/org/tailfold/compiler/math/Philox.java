package org.tailfold.compiler.math;

/**
 * {@code rand} and {@code randn}, from the counter-based generator Philox4x32-10. They share no bit of its output,
 * so they are independent. Checkpoints and batch records depend on the values.
 *
 * <p>The key is the seed's low and high halves. The first two counters, low half first, are the first block; a missing
 * counter is 0. Each further pair is XORed into the last output, which is enciphered again.
 */
public final class Philox {
    public static final int ROUNDS = 10;
    public static final int MULTIPLIER_0 = 0xD2511F53;
    public static final int MULTIPLIER_1 = 0xCD9E8D57;
    public static final int KEY_STEP_0 = 0x9E3779B9;
    public static final int KEY_STEP_1 = 0xBB67AE85;
    public static final float TWO_PI = (float) (2 * Math.PI);

    private Philox() {}

    /** Strictly between 0 and 1, from the top 24 bits of the first word and the top 23 of the second. */
    public static float rand(long seed, long... counters) {
        int[] words = block(seed, counters);
        return fraction(words[0] >>> 8, 24, words[1] >>> 9, 23);
    }

    /** The Box-Muller transform of the last two words, with every step rounded to f32. The radius takes 40 bits. */
    public static float randn(long seed, long... counters) {
        int[] words = block(seed, counters);
        float radius = (float) Math.sqrt(-2 * (float) StrictMath.log(fraction(words[2] >>> 1, 31, words[3] & 511, 9)));
        float turns = ((words[3] >>> 9) + 0.5f) * 0x1p-23f;
        return radius * (float) StrictMath.cos(TWO_PI * turns);
    }

    /** The digits of 1 - 2^-23. A fraction that starts with no greater ones cannot round to 1. */
    public static int greatestDigits(int bits) {
        return (int) ((1L << bits) - (1L << (bits - 23)));
    }

    /** The generator's four output words. */
    public static int[] block(long seed, long... counters) {
        int[] words = new int[4];
        for (int at = 0; at < counters.length; at++) {
            if (at > 0 && at % 2 == 0) {
                encipher(words, seed);
            }
            words[2 * (at % 2)] ^= (int) counters[at];
            words[2 * (at % 2) + 1] ^= (int) (counters[at] >>> 32);
        }
        encipher(words, seed);
        return words;
    }

    /** The middle of the step that two groups of binary digits name. Small values keep the digits of the second. */
    private static float fraction(int first, int firstBits, int second, int secondBits) {
        float held = (float) Math.min(first, greatestDigits(firstBits));
        return Math.scalb(held, -firstBits) + Math.scalb(second + 0.5f, -firstBits - secondBits);
    }

    private static void encipher(int[] words, long seed) {
        int key0 = (int) seed;
        int key1 = (int) (seed >>> 32);
        for (int round = 0; round < ROUNDS; round++) {
            long product0 = Integer.toUnsignedLong(MULTIPLIER_0) * Integer.toUnsignedLong(words[0]);
            long product1 = Integer.toUnsignedLong(MULTIPLIER_1) * Integer.toUnsignedLong(words[2]);
            words[0] = (int) (product1 >>> 32) ^ words[1] ^ key0;
            words[1] = (int) product1;
            words[2] = (int) (product0 >>> 32) ^ words[3] ^ key1;
            words[3] = (int) product0;
            key0 += KEY_STEP_0;
            key1 += KEY_STEP_1;
        }
    }
}
