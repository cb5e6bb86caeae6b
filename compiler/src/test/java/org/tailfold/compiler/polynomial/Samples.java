package org.tailfold.compiler.polynomial;

import java.math.BigDecimal;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;

/** Arguments to check, the same on every run. */
final class Samples {
    private Samples() {}

    /** In equal parts: any bits, sizes near 1 and up to the trigonometric limits, values near 1, and exp's range. */
    static DoubleStream random(Type type, int count) {
        SplittableRandom random = new SplittableRandom(1);
        boolean single = type == Type.F32;
        return IntStream.range(0, count).mapToDouble(at -> switch (at % 5) {
            case 0 -> single ? Float.intBitsToFloat(random.nextInt()) : Double.longBitsToDouble(random.nextLong());
            case 1 -> random.nextDouble(-2, 2);
            case 2 -> Math.scalb(random.nextDouble(-1, 1), random.nextInt(-12, single ? 22 : 42));
            case 3 -> 1 + Math.scalb(random.nextDouble(-1, 1), -random.nextInt(single ? 24 : 53));
            default -> random.nextDouble(-1, 1) * (single ? 110 : 750);
        });
    }

    /** Special values and the edges of the reductions, with their neighbours and both signs. */
    static DoubleStream hard(Type type) {
        boolean single = type == Type.F32;
        DoubleStream special = DoubleStream.of(
                0, Double.NaN, Double.POSITIVE_INFINITY, Float.MAX_VALUE, Double.MAX_VALUE, 1.5, 2.5, 20, 40);
        DoubleStream expEdges = DoubleStream.of(
                87.336544,
                88,
                88.72284,
                89,
                103.97208,
                104,
                708.3964185322641,
                709,
                709.782712893384,
                710,
                745.1332191019411,
                746);
        DoubleStream powers = IntStream.rangeClosed(single ? -149 : -1074, single ? 127 : 1023)
                .filter(e -> Math.abs(e) < 150 || Math.abs(e) > 1015)
                .mapToDouble(e -> Math.scalb(1.0, e))
                .flatMap(power -> DoubleStream.of(power, power * Math.sqrt(2), power + 0.5));
        DoubleStream eighthTurns = IntStream.range(1, 100).mapToDouble(k -> k * Math.PI / 4);
        return Stream.of(special, expEdges, powers, eighthTurns, nearQuarterTurns(single ? 24 : 53))
                .flatMapToDouble(part -> part)
                .flatMap(x -> single
                        ? DoubleStream.of(Math.nextDown((float) x), (float) x, Math.nextUp((float) x))
                        : DoubleStream.of(Math.nextDown(x), x, Math.nextUp(x)))
                .flatMap(x -> DoubleStream.of(x, -x));
    }

    /** For each spacing of the reals, those nearest to a multiple of π/2, from its continued fraction. */
    private static DoubleStream nearQuarterTurns(int precision) {
        DoubleStream.Builder nearest = DoubleStream.builder();
        for (int exponent = 1; exponent <= (precision == 24 ? 20 : 40); exponent++) {
            double spacing = Math.scalb(1.0, exponent - precision);
            BigDecimal dividend = Reference.HALF_PI;
            BigDecimal divisor = new BigDecimal(spacing);
            double before = 0;
            double numerator = 1;
            while (numerator < Math.scalb(1.0, precision)) {
                if (numerator > Math.scalb(1.0, precision - 6)) {
                    nearest.add(numerator * spacing);
                }
                BigDecimal[] division = dividend.divideAndRemainder(divisor);
                double next = Math.fma(division[0].doubleValue(), numerator, before);
                before = numerator;
                numerator = next;
                dividend = divisor;
                divisor = division[1];
            }
        }
        return nearest.build();
    }
}
