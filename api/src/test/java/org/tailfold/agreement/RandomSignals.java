package org.tailfold.agreement;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.DoubleSupplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.tailfold.Tensor;

/** Noise in f64s that the precision holds. Unless it is clean, it may have an offset, spikes, silences, NaNs and infinities. */
record RandomSignals(SplittableRandom random, Precision precision, boolean isClean) {
    Tensor signal(long... shape) {
        int count = (int) Arrays.stream(shape).reduce(1, (a, b) -> a * b);
        double scale = isClean || random.nextInt(4) > 0
                ? 1
                : Math.pow(10, random.nextInt(-1, 2) * (precision == Precision.F32 ? 8 : 90));
        double offset = isClean || random.nextInt(4) > 0 ? 0 : 1000;
        double[] values = values(count, () -> scale * (offset + random.nextGaussian()));
        for (int planted = isClean || random.nextInt(3) == 0 ? 0 : random.nextInt(count > 100 ? 4 : 2);
                planted > 0;
                planted--) {
            int at = random.nextInt(3) == 0 ? 0 : random.nextInt(count);
            int end = Math.min(count, at + random.nextInt(1, 150));
            switch (random.nextInt(count > 100 ? 6 : 4)) {
                case 0 -> values[at] = rounded(values[at] * Math.pow(10, random.nextInt(3, 11)));
                case 1 -> Arrays.fill(values, at, end, 0);
                case 2 -> IntStream.range(at, end).forEach(each -> values[each] = Math.scalb(values[each], -20));
                case 3 ->
                    IntStream.range(at, end)
                            .forEach(each -> values[each] = Math.scalb(values[each], -Math.min(each - at, 25)));
                case 4 -> values[at] = Double.NaN;
                default -> values[at] = random.nextBoolean() ? Double.POSITIVE_INFINITY : Double.NEGATIVE_INFINITY;
            }
        }
        return Tensor.of(values, shape);
    }

    double[] values(int count, DoubleSupplier value) {
        return DoubleStream.generate(value).limit(count).map(this::rounded).toArray();
    }

    double rounded(double value) {
        return precision == Precision.F32 ? (float) value : value;
    }
}
