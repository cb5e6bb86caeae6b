package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.tailfold.agreement.Operand.f32;
import static org.tailfold.agreement.Operand.f64;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.tailfold.Engine;
import org.tailfold.MathMode;
import org.tailfold.Options;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** Sums of products, taken in another order of their indices. */
class ReorderedSumsTest {
    static final List<String> DEVICES = Engines.cardsAnd("cpu");

    private static final String CHAIN = "y[i] = sum(j, k: A[i, j] * B[j, k] * v[k])";
    private static final String NESTED_TRIANGLE = "y[i] = sum(k: sum(j if j < k: A[i, j] * B[j, k]) * v[k])";
    private static final float INFINITY = Float.POSITIVE_INFINITY;

    private static final Operand A = f32("A", 67, 53);
    private static final Operand B = f32("B", 53, 71);
    private static final Operand V = f32("v", 71);
    private static final Operand[] WIDE = {f64("A", 67, 53), f64("B", 53, 71), f64("v", 71)};

    private static final List<Job> SPELLINGS = List.of(
            new Job(CHAIN, A, B, V),
            new Job(CHAIN, WIDE),
            new Job(NESTED_TRIANGLE, A, B, V),
            new Job(CHAIN, Operand.i8("A", 67, 53), Operand.i8("B", 53, 71), Operand.i8("v", 71)),
            new Job("y[i] = sum(k: sum(j: A[i, j] * B[j, k]) * v[k])", A, B, V),
            new Job("y[i] = sum(j: sum(k: -(A[i, j] * B[j, k]) * v[k] / 4))", WIDE),
            new Job("let C[i, k] = sum(j: A[i, j] * B[j, k]); y[i] = sum(k: C[i, k] * v[k])", A, B, V),
            new Job(
                    "let C[i, k] = sum(j: A[i, j] * B[j, k]); y[i] = sum(k: C[i, k] * v[k]); s = sum(i, k: C[i, k])",
                    f32("A", 131, 97),
                    f32("B", 97, 127),
                    f32("v", 127)),
            new Job("y[i] = mean(k: mean(j: A[i, j] * B[j, k]) / v[k])", A, B, V).within(1e-5),
            new Job("y[i] = sum(j, k if v[k] > 0 and j != i: A[i, j] * B[j, k] * v[k])", A, B, V),
            new Job("y[i] = sum(j, k in 0..j: A[i, j] * B[j, k] * v[k])", A, B, V),
            new Job("s = max(i: abs(sum(j, k: A[i, j] * B[j, k] * v[k])))", A, B, V),
            new Job("s = sum(i, j, k: A[i, j] * B[j, k] * (k % 7 + 1))", WIDE[0], WIDE[1]),
            new Job(
                            "let C[i, k] = sum(j: P[i, j] * Q[j, k]); s = sum(i, k: C[i, k]^2)",
                            f32("P", 200, 3),
                            f32("Q", 3, 190))
                    .within(1),
            new Job("t = sum(i, j, k, l: M[i, j] * M[j, k] * M[k, l] * M[l, i])", f64("M", 27, 27)),
            new Job("t = sum(i, j, k: M[i, j] * M[j, k] * M[k, i])", f32("M", 83, 83)),
            new Job("q[p] = sum(i, j: X[p, i] * M[i, j] * X[p, j])", f32("X", 131, 83), f32("M", 83, 83)),
            new Job(
                            "y[i in 0..<30, j in 0..<31] = sum(u in 0..20, w in 0..20: exp(-u / 9) * exp(-w / 7) * x[i + u, j + w])",
                            f32("x", 50, 51))
                    .within(2e-4),
            new Job("D[i, l] = sum(j, k: M[i, j] * M[j, k] * M[l, k])", f32("M", 29, 29)),
            new Job(
                    "y[i in 0..<30, j in 0..<31] = sum(u, w: g[u] * g[w] * x[i + u, j + w])",
                    f32("g", 21),
                    f32("x", 50, 51)),
            new Job(
                    "y[i in 0..<25, j in 0..<26] = sum(u in -15..15, w in -15..15: g[u + 15] * g[w + 15] * (x[2 * i - u, j - w] ?? 0))",
                    f64("g", 31),
                    f64("x", 50, 27)));

    private static final List<Job> EXTREMES = List.of(
            new Job(CHAIN, A.with(INFINITY, 60), B, V),
            new Job(CHAIN, A, B.with(-INFINITY, 60), V),
            new Job(CHAIN, A.with(Float.NaN, 60), B, V),
            new Job("y[i] = sum(k: sum(j: A[i, j] * B[j, k]) * v[k])", A, B, V.with(INFINITY, 5)),
            new Job(NESTED_TRIANGLE, A, B, V.with(Float.NaN, 0)),
            new Job(NESTED_TRIANGLE, A, B.with(Float.NaN, 71), V),
            new Job(CHAIN, A.with(0, 3), B.with(INFINITY, 3 * 71), V),
            new Job("y[i] = sum(j, k if k > 71 * j: A[i, j] * B[j, k] * v[k])", A.with(Float.NaN, 60), B, V),
            new Job("y[i] = sum(j, k: A[i, j] * B[j, k] * v[k + 1])", A, B, V).failing(),
            new Job(CHAIN, scaled(A, -100), scaled(B, 100), scaled(V, 100)),
            new Job(CHAIN, scaled(A, 100), scaled(B, -100), scaled(V, -100)),
            new Job(CHAIN, scaled(WIDE[0], -800), scaled(WIDE[1], 800), scaled(WIDE[2], 800)),
            new Job(CHAIN, scaled(WIDE[0], 800), scaled(WIDE[1], -800), scaled(WIDE[2], -800)),
            new Job(CHAIN, scaled(WIDE[0], 150), scaled(WIDE[1], -550), scaled(WIDE[2], -550)));

    private static Operand scaled(Operand operand, int exponent) {
        long[] shape = operand.whole().shape();
        double[] values = Arrays.stream(operand.whole().toDoubleArray())
                .map(value -> Math.scalb(value, exponent))
                .toArray();
        Tensor wide = Tensor.of(values, shape);
        return Operand.of(
                operand.name(), wide.type() == operand.whole().type() ? wide : Tensor.of(wide.toFloatArray(), shape));
    }

    @ParameterizedTest
    @FieldSource("DEVICES")
    void everySpellingAgrees(String device) {
        Engines.with(
                device, engine -> assertThat(Job.differences(engine, SPELLINGS)).isEmpty());
    }

    @ParameterizedTest
    @FieldSource("DEVICES")
    void extremeValuesAreAsWritten(String device) {
        Engines.with(
                device, engine -> assertThat(Job.differences(engine, EXTREMES)).isEmpty());
    }

    @Test
    void everySpellingIsReordered() {
        Engines.with(
                "cpu",
                engine -> assertThat(SPELLINGS.stream().filter(job -> !isReordered(engine, job)))
                        .isEmpty());
    }

    @Test
    void exactSumsKeepTheirOrder() {
        Engines.with(
                "cpu",
                Options.defaults().withMath(MathMode.EXACT),
                engine -> assertThat(isReordered(engine, SPELLINGS.getFirst())).isFalse());
    }

    private static boolean isReordered(Engine engine, Job job) {
        return engine.plan(job.program(), job.bindings()).passes().contains("_part0");
    }

    @ParameterizedTest
    @FieldSource("DEVICES")
    void randomNetworksAgree(String device) {
        List<Job> jobs =
                IntStream.range(0, 12).mapToObj(ReorderedSumsTest::network).toList();
        Engines.with(device, engine -> assertThat(Job.differences(engine, jobs)).isEmpty());
    }

    /** Factors that each read a random pair of five indices, of which up to two are the output's. */
    private static Job network(int seed) {
        SplittableRandom random = new SplittableRandom(seed);
        long[] lengths = random.longs(5, 9, 13).toArray();
        List<Operand> operands = new ArrayList<>();
        List<String> factors = new ArrayList<>();
        for (int index = 1; index < 6; index++) {
            int first = index < 5 ? index : random.nextInt(1, 5);
            int second = random.nextInt(first);
            String name = "F" + index;
            operands.add(
                    seed % 2 == 0
                            ? f32(name, lengths[first], lengths[second])
                            : f64(name, lengths[first], lengths[second]));
            factors.add(name + "[i" + first + ", i" + second + "]");
        }
        int kept = seed % 3;
        return new Job(
                "y" + (kept == 0 ? "" : "[" + indices(0, kept) + "]") + " = sum(" + indices(kept, 5) + ": "
                        + String.join(" * ", factors) + ")",
                operands.toArray(Operand[]::new));
    }

    private static String indices(int first, int end) {
        return IntStream.range(first, end).mapToObj(index -> "i" + index).collect(Collectors.joining(", "));
    }

    /** Each row of the matrix adds up to 1. */
    @ParameterizedTest
    @FieldSource("DEVICES")
    void aLongChainCostsItsMatrices(String device) {
        int count = 14;
        String factors = IntStream.range(0, count)
                .mapToObj(index -> "P[i" + index + ", i" + (index + 1) + "]")
                .collect(Collectors.joining(" * "));
        Program program = Program.compile("let P[a in 0..<64, b in 0..<64] = f64((a + b) % 2) / 32\ns = sum("
                + indices(0, count + 1) + ": " + factors + ")");
        Engines.with(device, engine -> {
            assertThat(engine.plan(program, Map.of()).operations()).isLessThan(100.0 * count * 64 * 64);
            try (Results results = engine.run(program, Map.of())) {
                assertThat(results.get("s").toDoubleArray()[0]).isCloseTo(64, within(64e-13));
            }
        });
    }

    @Test
    void aPartialSumFitsTheMemoryLimit() {
        Job job = new Job("D[i, l] = sum(j, k: M[i, j] * M[j, k] * M[l, k])", f32("M", 29, 29));
        for (long limit : new long[] {16_000, 40_000}) {
            Engines.with("cpu", Options.defaults().withMemoryLimit(limit), engine -> {
                assertThat(isReordered(engine, job)).isEqualTo(limit / 4 > 29 * 29 * Double.BYTES);
                assertThat(Job.differences(engine, List.of(job))).isEmpty();
            });
        }
    }
}
