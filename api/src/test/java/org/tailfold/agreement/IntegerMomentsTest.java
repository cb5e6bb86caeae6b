package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.tailfold.Engine;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** Moments of integers that f64 cannot hold, against exact sums. */
class IntegerMomentsTest {
    static final List<String> SETUPS = IntegersTest.SETUPS;

    private static final int LENGTH = 400;
    private static final double BOUND = 1e-11;

    /** Nanosecond times, values across a carry into the high half, both ends of i64, all of it, and one value. */
    private static final List<long[]> SIGNALS = List.of(
            noise(1_700_000_000_000_000_000L, 1_700_000_000_000_000_300L),
            noise((3L << 60) - 2, (3L << 60) + 2),
            noise(Long.MIN_VALUE, Long.MIN_VALUE + 3),
            noise(Long.MAX_VALUE - 3, Long.MAX_VALUE),
            noise(Long.MIN_VALUE, Long.MAX_VALUE),
            noise(Long.MAX_VALUE - 1, Long.MAX_VALUE));

    private static final long[] PARTNER = noise(-(1L << 61) - 50, -(1L << 61) + 50);
    private static final long[] SMALL = noise(-1000, 1000);

    /** An output's index, the reducer's, and the positions that each output takes. */
    record Form(String output, String loop, IntFunction<IntStream> positions) {
        String formula() {
            return "v@ = var(#: t[k]); s@ = std(#: t[k]); c@ = cov(#: y[k], t[k]); r@ = corr(#: t[k], u[k])"
                    .replace("@", output)
                    .replace("#", loop);
        }
    }

    static final List<Form> FORMS = List.of(
            new Form("", "k", _ -> IntStream.range(0, LENGTH)),
            new Form("[j in 0..300]", "k in j..<j + 100", j -> IntStream.range(j, j + 100)),
            new Form(
                    "[j in 0..300]",
                    "k in j..<j + 100 if k % 3 > 0",
                    j -> IntStream.range(j, j + 100).filter(k -> k % 3 > 0)),
            new Form("[j in 0..<380]", "k in 0..j + 20", j -> IntStream.rangeClosed(0, j + 20)),
            new Form(
                    "[j in 0..<40]",
                    "k if k % 40 == j",
                    j -> IntStream.range(0, LENGTH).filter(k -> k % 40 == j)));

    static Map<String, Tensor> bindings(long[] signal) {
        double[] reals = IntStream.range(0, LENGTH).mapToDouble(k -> SMALL[k]).toArray();
        return Map.of("t", Tensor.of(signal), "u", Tensor.of(PARTNER), "y", Tensor.of(reals));
    }

    static Map<String, Tensor> bindings() {
        return bindings(SIGNALS.getFirst());
    }

    private static long[] noise(long least, long bound) {
        return new SplittableRandom(least).longs(LENGTH, least, bound).toArray();
    }

    @ParameterizedTest
    @FieldSource("SETUPS")
    void everyFormMeetsItsBound(String setup) {
        // PoCL is slow to compile windows, so OpenCL leaves out the filtered one.
        List<Form> forms = FORMS.stream()
                .filter(form -> !setup.equals("opencl") || !form.loop.contains("100 if"))
                .toList();
        Engines.with(setup, engine -> forms.forEach(form -> SIGNALS.forEach(signal -> check(engine, form, signal))));
    }

    @ParameterizedTest
    @FieldSource("SETUPS")
    void anIndexKeepsItsDigitsBesideAnF32(String setup) {
        Program program = Program.compile("c = cov(k: k + 2^60, x[k])");
        Engines.with(setup, engine -> {
            try (Results results = engine.run(program, Map.of("x", Tensor.of(new float[] {0, 2, 4})))) {
                assertThat(results.get("c").toDoubleArray()).containsExactly(2);
            }
        });
    }

    private static void check(Engine engine, Form form, long[] t) {
        try (Results results = engine.run(Program.compile(form.formula()), bindings(t))) {
            double[][] found = results.names().stream()
                    .map(name -> results.get(name).toDoubleArray())
                    .toArray(double[][]::new);
            for (int j = 0; j < found[0].length; j += 7) {
                int[] at = form.positions.apply(j).toArray();
                double variance = covariance(t, t, at);
                double spread = Math.sqrt(variance);
                String place = form.formula() + " at " + j + " from " + t[0];
                assertThat(found[0][j]).as(place).isCloseTo(variance, within(BOUND * variance));
                assertThat(found[1][j]).as(place).isCloseTo(spread, within(BOUND * spread));
                assertThat(found[2][j])
                        .as(place)
                        .isCloseTo(
                                covariance(SMALL, t, at),
                                within(BOUND * spread * Math.sqrt(covariance(SMALL, SMALL, at))));
                double correlation = covariance(t, PARTNER, at) / spread / Math.sqrt(covariance(PARTNER, PARTNER, at));
                assertThat(found[3][j]).as(place).isCloseTo(correlation, within(BOUND));
            }
        }
    }

    private static double covariance(long[] x, long[] y, int[] positions) {
        BigDecimal sumX = BigDecimal.ZERO;
        BigDecimal sumY = BigDecimal.ZERO;
        BigDecimal sumXy = BigDecimal.ZERO;
        for (int k : positions) {
            sumX = sumX.add(BigDecimal.valueOf(x[k]));
            sumY = sumY.add(BigDecimal.valueOf(y[k]));
            sumXy = sumXy.add(BigDecimal.valueOf(x[k]).multiply(BigDecimal.valueOf(y[k])));
        }
        int n = positions.length;
        return sumXy.multiply(BigDecimal.valueOf(n))
                        .subtract(sumX.multiply(sumY))
                        .doubleValue()
                / n
                / (n - 1);
    }
}
