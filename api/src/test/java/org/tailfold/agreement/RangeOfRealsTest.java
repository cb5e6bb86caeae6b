package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.tailfold.ElementType;
import org.tailfold.Engine;
import org.tailfold.MathMode;
import org.tailfold.Options;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** Values that a careless rewrite or order would take out of their type's range or precision, against plain Java. */
class RangeOfRealsTest {
    static final List<String> SETUPS = Engines.cardsAnd("reference", "cpu", "cpu cpu.vectorize=always");

    /** The contract's bound on a phase, and the function's own error. */
    private static final double PHASE = 1e-5 + 1e-6;

    private static final int SAMPLES = 203;

    @ParameterizedTest
    @FieldSource("SETUPS")
    void aSharedSumKeepsTheUsersScaling(String setup) {
        String formula = "e[s] = sum(i: (x[i] * k[s])^2)";
        Engines.with(setup, engine -> {
            float[] singles = new float[9];
            Arrays.fill(singles, 1e23f);
            Map<String, Tensor> narrow = Map.of("x", Tensor.of(new float[] {1e-23f, 2e-23f}), "k", Tensor.of(singles));
            assertThat(run(engine, formula, narrow)).containsOnly(new double[] {5}, within(2e-6));
            double[] doubles = new double[9];
            Arrays.fill(doubles, 1e-200);
            assertThat(run(
                            engine,
                            formula,
                            Map.of("x", Tensor.of(new double[] {3e200, 0, 4e200}), "k", Tensor.of(doubles))))
                    .containsOnly(new double[] {25}, within(1e-13));
        });
    }

    @ParameterizedTest
    @FieldSource("SETUPS")
    void anInfiniteFactorCancelsAsTheTermsDo(String setup) {
        Tensor x = Tensor.of(new float[] {2, 1, 2, -1, 2, 0, -2, -1}, 4, 2);
        Engines.with(setup, engine -> {
            double[] sums =
                    run(engine, "r[s, c] = sum(i: x[c, i] / k[s])", Map.of("x", x, "k", Tensor.of(new float[9])));
            assertThat(Arrays.toString(Arrays.copyOf(sums, 4))).isEqualTo("[Infinity, NaN, NaN, -Infinity]");
        });
    }

    @ParameterizedTest
    @FieldSource("SETUPS")
    void aProductHasNoBoundsUntilItsEnd(String setup) {
        Engines.with(setup, engine -> {
            assertThat(run(engine, "p = prod(k in 0..<5000: (365 - k) / 365)", Map.of())[0] == 0)
                    .isTrue();
            assertThat(run(engine, "p = prod(k in 0..<200000: where(k < 100000, a, 1 / a))", Map.of("a", 0x1p900)))
                    .containsExactly(1);
            Tensor edges = Tensor.of(
                    new double[] {
                        Double.MIN_VALUE,
                        0x1p1000,
                        0x1p74,
                        0x1p-600,
                        0x1p-600,
                        0x1.8p126,
                        0x1p1000,
                        -0x1p1000,
                        0x1p-900,
                        0x1p-1000,
                        0x1p-1000,
                        Double.POSITIVE_INFINITY,
                        0,
                        0x1p1000,
                        Double.POSITIVE_INFINITY
                    },
                    5,
                    3);
            assertThat(Arrays.toString(run(engine, "p[i] = prod(k: x[i, k])", Map.of("x", edges))))
                    .isEqualTo("[1.0, 9.9E-324, -Infinity, Infinity, NaN]");
        });
    }

    @ParameterizedTest
    @FieldSource("SETUPS")
    void aMeanIsFiniteWhereItsSumIsNot(String setup) {
        Engines.with(setup, engine -> {
            for (float value : new float[] {Float.MAX_VALUE, -2e37f, 3 * Float.MIN_VALUE}) {
                float[] values = new float[40 * 333];
                Arrays.fill(values, value);
                Map<String, Tensor> x = Map.of("x", Tensor.of(values, 40, 333));
                for (String mean : List.of(
                        "m = mean(i, j: x[i, j])",
                        "m[i] = mean(j: x[i, j])",
                        "m[j] = mean(i: x[i, j])",
                        "m[j] = mean(i in 0..<3: x[i, j])",
                        "m[t in 0..<99] = mean(k in t..<t + 200: x[0, k])",
                        "m[g in 0..<50] = mean(j if j % 50 == g: x[0, j])",
                        "m[i, j] = mean(k: x[i, k] * sign(x[j, k]) * sign(x[i, k]))")) {
                    assertThat(run(engine, mean, x))
                            .as(mean)
                            .containsOnly(new double[] {value}, within(2e-6 * Math.abs(value)));
                }
            }
        });
    }

    /** The function of a frequency, an offset and an index's value, in f64. */
    private record Wave(String formula, Model model) {}

    private interface Model {
        double at(double f, double p, double n);
    }

    private static final List<Wave> WAVES = List.of(
            new Wave(
                    "y[k, N] = sin(2 * pi * f[k] * n / 48000 + p[k])",
                    (f, p, n) -> Math.sin(2 * Math.PI * f * n / 48000 + p)),
            new Wave("y[k, N] = cos(0.1 * f[k] * n / 997) + 0 * p[k]", (f, _, n) -> Math.cos(0.1 * f * n / 997)),
            new Wave(
                    "y[k, N] = sin(2 * pi * 997 * n / 48000 - p[k]) + 0 * f[k]",
                    (_, p, n) -> Math.sin(2 * Math.PI * 997 * n / 48000 - p)),
            new Wave(
                    "let turns[k, N] = f[k] * n / 48000 + p[k]\ny[k, n] = cos(2 * pi * turns[k, n])",
                    (f, p, n) -> Math.cos(2 * Math.PI * (f * n / 48000 + p))),
            new Wave("y[k, N] = cos(f[k] * sqrt(p[k]^2 + n / 7))", (f, p, n) -> Math.cos(f * Math.sqrt(p * p + n / 7))),
            new Wave(
                    "y[k, N] = sin(2 * pi * ((f[k] * n / 48000 + p[k]) % 1))",
                    (f, p, n) -> Math.sin(2 * Math.PI * (f * n / 48000 + p))),
            new Wave(
                    "y[k, N] = 1 / (1 + tan(-(f[k] * n / 1e4 + p[k]))^2)",
                    (f, p, n) -> Math.pow(Math.cos(f * n / 1e4 + p), 2)));

    @ParameterizedTest
    @FieldSource("SETUPS")
    void aPhaseIsAsInF64(String setup) {
        Engines.with(setup, engine -> {
            for (long first : new long[] {0, 250_000, 300_000_000}) {
                assertPhases(engine, first);
            }
        });
    }

    @Test
    void theHardwaresFunctionsSeeThePhaseToo() {
        for (MathMode math : List.of(MathMode.FAST, MathMode.EXACT)) {
            Engines.with("cpu", Options.defaults().withMath(math), engine -> assertPhases(engine, 250_000));
        }
    }

    private static void assertPhases(Engine engine, long first) {
        float[] f = {0, 0.37f, 440, -997.3f, 15000.5f, 23999.9f};
        float[] p = {1, 0, -0.3f, 100.7f, 2.5f, 0};
        for (Wave wave : WAVES) {
            String formula = wave.formula().replace("N", "n in first..<first + " + SAMPLES);
            double[] expected = IntStream.range(0, f.length * SAMPLES)
                    .mapToDouble(
                            at -> wave.model().at(f[at / SAMPLES], p[at / SAMPLES], (double) (first + at % SAMPLES)))
                    .toArray();
            assertThat(run(engine, formula, Map.of("f", Tensor.of(f), "p", Tensor.of(p), "first", first)))
                    .as("%s from %d", formula, first)
                    .containsExactly(expected, within(PHASE));
        }
    }

    @ParameterizedTest
    @FieldSource("SETUPS")
    void aSweepsPhasesAreSummedInF32(String setup) {
        float[] d = Operand.f32("d", 100).with(3e6f, 40).whole().toFloatArray();
        double[] expected = IntStream.range(0, 600)
                .mapToDouble(s -> IntStream.range(0, d.length)
                        .mapToDouble(i -> Math.sin(d[i] * (s * 7.3)))
                        .sum())
                .toArray();
        Engines.with(setup, engine -> {
            try (Results results = engine.run(
                    Program.compile("a[s in 0..<600] = sum(i: sin(d[i] * (s * 7.3)))"), Map.of("d", Tensor.of(d)))) {
                assertThat(results.get("a").type()).isEqualTo(ElementType.F32);
                assertThat(results.get("a").toDoubleArray()).containsExactly(expected, within(100 * 1e-6));
            }
        });
    }

    private static double[] run(Engine engine, String formula, Map<String, ?> bindings) {
        try (Results results = engine.run(Program.compile(formula), bindings)) {
            return results.get(List.copyOf(results.names()).getLast()).toDoubleArray();
        }
    }
}
