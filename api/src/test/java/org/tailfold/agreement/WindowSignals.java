package org.tailfold.agreement;

import java.util.Arrays;
import java.util.Random;
import org.tailfold.Tensor;

/** Noise with the troubles that spoil a window which subtracts what leaves it. */
final class WindowSignals {
    private static final double[] SPECIALS = {Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};

    private WindowSignals() {}

    /** @param mayHaveSpikes false for one factor of a product, which two spikes would overflow */
    static Tensor reals(Random random, Precision precision, boolean mayHaveSpikes, int window, long... shape) {
        double[] values = noise(random, window, shape);
        if (random.nextInt(3) == 0) {
            // An offset that ends leaves windows of ordinary values behind it.
            int end = random.nextBoolean() ? values.length : random.nextInt(values.length);
            double scale = precision == Precision.F32 ? 256 : 1;
            for (int i = 0; i < end; i++) {
                values[i] = 1e9 + scale * values[i];
            }
        }
        for (int left = random.nextInt(4); left > 0 && mayHaveSpikes; left--) {
            values[random.nextInt(values.length)] = random.nextBoolean() ? 1e20 : -1e20;
        }
        for (int left = random.nextInt(5) - 2; left > 0; left--) {
            values[random.nextInt(values.length)] = SPECIALS[random.nextInt(SPECIALS.length)];
        }
        if (precision == Precision.F64) {
            return Tensor.of(values, shape);
        }
        float[] floats = new float[values.length];
        for (int i = 0; i < floats.length; i++) {
            floats[i] = (float) values[i];
        }
        return Tensor.of(floats, shape);
    }

    /** Few different values, so that there are ties. */
    static Tensor integers(Random random, int window, long... shape) {
        return Tensor.of(
                Arrays.stream(noise(random, window, shape))
                        .mapToInt(value -> (int) (2 * value))
                        .toArray(),
                shape);
    }

    /** Ones, with stretches of zeros that may be longer than a window. */
    static Tensor gate(Random random, int window, int length) {
        int[] values = new int[length];
        for (int start = 0; start < length; ) {
            int end = Math.min(length, start + 1 + random.nextInt(2 * window));
            Arrays.fill(values, start, end, random.nextInt(2));
            start = end;
        }
        return Tensor.of(values);
    }

    /** It may hold a flat stretch, whose variance is exactly 0. */
    private static double[] noise(Random random, int window, long... shape) {
        double[] values = new double[(int) Arrays.stream(shape).reduce(1, Math::multiplyExact)];
        Arrays.setAll(values, _ -> random.nextGaussian());
        if (random.nextInt(4) == 0) {
            int start = random.nextInt(values.length);
            Arrays.fill(values, start, Math.min(values.length, start + 2 * window), values[start]);
        }
        return values;
    }
}
