package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.tailfold.Engine;
import org.tailfold.MathMode;
import org.tailfold.Options;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** Under exact math every sum has the bits of {@link BigDecimal}'s, rounded once. */
class ExactSumsTest {
    static final List<String> SETUPS = Engines.cardsAnd("cpu", "cpu cpu.vectorize=always");

    private static final int SEEDS = Integer.getInteger("tailfold.test.sums", 1);
    private static final int LENGTH = 1031;
    private static final BigDecimal UNIT = new BigDecimal(Double.MIN_VALUE);
    private static final BigDecimal UNITS = BigDecimal.TWO.pow(1074);

    /** Output t is the sum of the terms i that it takes. */
    private record Form(String text, int outputs, BiPredicate<Integer, Integer> takes, boolean isMean) {}

    private static final List<Form> FORMS = List.of(
            new Form("r = sum(i: x[i])", 1, (_, _) -> true, false),
            new Form("r = mean(i: x[i])", 1, (_, _) -> true, true),
            new Form("r[t in 0..<343] = sum(k in 0..<3: x[3 * t + k])", 343, (t, i) -> i / 3 == t, false),
            new Form(
                    "r[t in 0..<33] = sum(k in 0..<31: x[t + 33 * k])",
                    33,
                    (t, i) -> i % 33 == t && i < 33 * 31,
                    false),
            new Form(
                    "r[t in 0..<len(x)] = sum(k in t - 20..t + 20 if has(x[k]): x[k])",
                    LENGTH,
                    (t, i) -> Math.abs(i - t) <= 20,
                    false),
            new Form("r[t in 0..<len(x)] = sum(k in 0..t: x[k])", LENGTH, (t, i) -> i <= t, false),
            new Form("r[b in 0..<41] = sum(i if i // 2 % 40 == b: x[i])", 41, (t, i) -> i / 2 % 40 == t, false));

    @ParameterizedTest
    @FieldSource("SETUPS")
    void everyKindOfSumIsRoundedOnce(String setup) {
        Engines.with(setup, Options.defaults().withMath(MathMode.EXACT), engine -> {
            for (int seed = 0; seed < SEEDS * 6; seed++) {
                for (boolean isNarrow : new boolean[] {true, false}) {
                    double[] values = values(seed, isNarrow, LENGTH);
                    for (Form form : FORMS) {
                        assertThat(run(engine, form.text, values, isNarrow))
                                .as("%s, seed %d, f32 %b", form.text, seed, isNarrow)
                                .isEqualTo(expected(form, values, isNarrow));
                    }
                }
            }
        });
    }

    @ParameterizedTest
    @FieldSource("SETUPS")
    void theBitsAreTheSameInSmallMemoryAndOnOneThread(String setup) {
        Options options =
                Options.defaults().withMath(MathMode.EXACT).withThreads(1).withMemoryLimit(1 << 17);
        Engines.with(setup, options, engine -> {
            for (int seed = 0; seed < 4; seed++) {
                double[] values = values(seed, false, 40_009);
                assertThat(run(engine, FORMS.getFirst().text, values, false))
                        .isEqualTo(expected(FORMS.getFirst(), values, false));
            }
        });
    }

    @Test
    void aSumInDoubtLeavesNoTraceAndATrueErrorIsReported() {
        double[] values = {1e300, 1, 1e-300, 0x1p-53, -1e300};
        Engines.with("cpu", Options.defaults().withMath(MathMode.EXACT), engine -> {
            assertThat(run(engine, "r = x[int(2^52 * (sum(i: x[i]) - 1))]", values, false))
                    .containsExactly(1);
            assertThat(run(engine, "r = find(n in 0..3: sum(i: x[i] * n) > n)", values, false))
                    .containsExactly(1, 2, 3);
            assertThatThrownBy(() -> run(engine, "r = x[int(7 * sum(i: x[i]))]", values, false))
                    .hasMessageContaining("7");
        });
    }

    /** The read in f is met before the sum is, and a checkpoint's first tile meets it before the sum's tile runs. */
    @Test
    void aFaultThatFollowsFromADoubtIsNeverReported(@TempDir Path folder) {
        float[] values = new float[5 * 40];
        System.arraycopy(new float[] {1e30f, 1, 1e-30f, 0x1p-24f, -1e30f}, 0, values, values.length - 5, 5);
        Program program = Program.compile("""
                let f[n in 0..<2] = x[len(x) - 5 + n]
                a = f[int(x[0])]
                let w[t in 0..<40] = sum(i in 0..<5: x[5 * t + i])
                s[t in 0..<40] = w[t] + 0 * w[39 - t]
                r[t in 0..<40] = f[where(t == 0, 9 - 8 * int(2^23 * (s[39 - t] - 1)), 1)]
                """);
        Map<String, Tensor> x = Map.of("x", Tensor.of(values));
        Engines.with("cpu tile.operations=500", Options.defaults().withMath(MathMode.EXACT), engine -> {
            try (Results whole = engine.run(program, x);
                    Results inTiles = engine.run(program, x, Map.of(), folder.resolve("checkpoint"))) {
                assertThat(whole.get("r").toDoubleArray()).containsOnly(1);
                assertThat(inTiles.get("r").toDoubleArray()).containsOnly(1);
            }
        });
    }

    @Test
    void aFaultWithNoRealSumIsNotMetTwice(@TempDir Path folder) {
        Path file = folder.resolve("checkpoint");
        Map<String, Tensor> x = Map.of("x", Tensor.of(new long[] {0, 7}));
        Engines.with(
                "cpu",
                Options.defaults().withMath(MathMode.EXACT),
                engine -> assertThatThrownBy(() -> engine.run(Program.compile("r[i] = x[x[i]]"), x, Map.of(), file))
                        .hasMessageContaining("7"));
        assertThat(file)
                .content(StandardCharsets.ISO_8859_1)
                .contains("storage")
                .doesNotContain("by digits");
    }

    /** Ordinary values; then those that cancel, tie, overflow, are subnormal, or are not finite. */
    private static double[] values(int seed, boolean isNarrow, int length) {
        Random random = new Random(seed);
        int top = isNarrow ? Float.MAX_EXPONENT : Double.MAX_EXPONENT;
        int precision = isNarrow ? Float.PRECISION : Double.PRECISION;
        double[] values = new double[length];
        for (int i = 0; i < length; i++) {
            double unit = random.nextDouble(-2, 2);
            double value = switch (seed % 6) {
                case 0 -> unit;
                case 1 -> i % 3 == 2 ? -values[i - 2] : Math.scalb(unit, random.nextInt(-top, top));
                case 2 ->
                    Math.copySign(
                            Math.scalb(
                                    1.0,
                                    List.of(0, -precision, -precision, 20 - top).get(random.nextInt(4))),
                            unit);
                case 3 -> Math.scalb(unit, top);
                case 4 -> Math.scalb(unit, random.nextInt(-top - precision, 3 - top));
                default ->
                    i % 331 == 330
                            ? List.of(1 / 0.0, -1 / 0.0, 0 / 0.0).get(i / 331 % 3)
                            : Math.scalb(unit, random.nextInt(-60, 0));
            };
            values[i] = isNarrow ? (float) value : value;
        }
        return values;
    }

    private static double[] expected(Form form, double[] values, boolean isNarrow) {
        // As integers, since BigDecimal aligns scales slowly.
        BigInteger[] terms = Arrays.stream(values)
                .mapToObj(value -> Double.isFinite(value)
                        ? new BigDecimal(value).multiply(UNITS).toBigIntegerExact()
                        : BigInteger.ZERO)
                .toArray(BigInteger[]::new);
        return IntStream.range(0, form.outputs)
                .mapToDouble(t -> {
                    int[] taken = IntStream.range(0, values.length)
                            .filter(i -> form.takes.test(t, i))
                            .toArray();
                    double special = 0;
                    BigInteger total = BigInteger.ZERO;
                    for (int i : taken) {
                        special += Double.isFinite(values[i]) ? 0 : values[i];
                        total = total.add(terms[i]);
                    }
                    BigDecimal exact = new BigDecimal(total).multiply(UNIT);
                    double sum = special != 0
                            ? special
                            : isNarrow && !form.isMean ? exact.floatValue() : exact.doubleValue();
                    double result = form.isMean ? sum / taken.length : sum;
                    return isNarrow ? (float) result : result;
                })
                .toArray();
    }

    private static double[] run(Engine engine, String text, double[] values, boolean isNarrow) {
        Tensor x = isNarrow ? Tensor.of(Tensor.of(values).toFloatArray()) : Tensor.of(values);
        try (Results results = engine.run(Program.compile(text), Map.of("x", x))) {
            return results.get("r").toDoubleArray();
        }
    }
}
