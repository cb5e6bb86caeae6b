package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.MathMode;
import org.tailfold.Options;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Run;
import org.tailfold.Tensor;

/** Ragged rows are cut into equal pieces, and triangles into steps. */
class UnevenRangesTest {
    static final List<String> DEVICES = Engines.cardsAnd("cpu");

    private static final String ROWS = "y[r in 0..<len(at) - 1] = ";
    private static final String SEGMENT = "p in at[r]..<at[r + 1]";
    private static final int TERMS = 70_001;

    private static final Operand V = Operand.f32("v", TERMS);
    private static final Operand X = Operand.f32("x", 17);
    private static final Operand COLUMNS = Operand.i8("col", TERMS);

    private static final List<Job> RAGGED = List.of(
            ragged("sum(%s: v[p] * x[abs(col[p])])", Operand.of("at", Tensor.of(starts(1, 301))), V, X, COLUMNS),
            ragged("argmax(%s: v[p] + (p %% 5000 == 4999))", wide(2, 40), V),
            ragged("var(%s if v[p] < 1: f64(v[p]))", wide(3, 90), V).within(1e-11),
            ragged("max(%s: v[p])", wide(4, 2), V.with(Float.NaN, 60_000)),
            ragged("sum(%s: v[p + 1])", wide(5, 70), V).failing(),
            ragged("sum(%s: v[p - 1])", wide(5, 70), V).failing(),
            ragged(
                            "sum(%s: v[p] * x[col[p] + 16 - 17 * (p == 50000) * 2] ?? 0 + 1 // (p - 41234))",
                            wide(6, 9), V, X, COLUMNS)
                    .failing(),
            // Ranges that overlap, and that run backwards.
            new Job(
                            "y[r, c in 0..<3] = sum(p in a[r]..<b[r] by 2: v[p] * (c + 1))",
                            Operand.of("a", Tensor.of(new long[] {0, 900, 5, 70_000, -4, 3})),
                            Operand.of("b", Tensor.of(new long[] {70_001, 30, 9001, 70_001, -9, 3})),
                            V)
                    .cpu("piece")
                    .gpu("piece"),
            new Job(
                    "y[r in 0..<len(at) - 1, c] = sum(" + SEGMENT + ": M[abs(col[p]), c])",
                    Operand.of("at", Tensor.of(starts(8, 20))),
                    COLUMNS,
                    Operand.f32("M", 17, 16)),
            new Job("y[i, j] = count(k in 0..<n[i, j]^4: (k + i) % 3 == j)", Operand.i64("n", 1, 2, 3))
                    .cpu("piece")
                    .gpu("piece"),
            new Job("y[i in 1..200] = sum(k in 0..<70000 // i^2: k % 7 + i)")
                    .cpu("piece")
                    .gpu("piece"),
            new Job("y[r] = sum(k in 0..<abs(n[r]): A[r, k])", Operand.i8("n", 50), Operand.f32("A", 50, 16)));

    private static final List<Job> TRIANGLES =
            IntStream.range(0, 8).mapToObj(UnevenRangesTest::triangle).toList();

    private static final List<Job> TILED = Stream.of(
                    "e[i] = min(j in i + 1..<len(Q): sum(d: abs(Q[i, d] - Q[j, d])))",
                    "e = sum(i, j in 0..<i: max(d: Q[i, d] * Q[j, d]))",
                    "C[i, d] = sum(k in i..<len(Q): Q[i, k % 17] * Q[k, d])")
            .map(text -> new Job(text, Operand.f32("Q", 301, 17))
                    .cpu("step (4)", "register tile")
                    .gpu("step (4)", "register tile"))
            .toList();

    private static Job ragged(String reducer, Operand... operands) {
        return new Job(ROWS + reducer.formatted(SEGMENT), operands).cpu("piece").gpu("piece");
    }

    /** One row has most of the terms, and a few have most of the rest. */
    private static int[] starts(int seed, int rows) {
        SplittableRandom random = new SplittableRandom(seed);
        int[] lengths = IntStream.range(0, rows)
                .map(_ -> (int) Math.min(Math.pow(random.nextDouble(), -1.5), 30_000.0 / Math.min(rows, 30)))
                .toArray();
        lengths[random.nextInt(rows)] += TERMS - Arrays.stream(lengths).sum();
        Arrays.parallelPrefix(lengths, Integer::sum);
        return IntStream.concat(IntStream.of(0), Arrays.stream(lengths)).toArray();
    }

    private static Operand wide(int seed, int rows) {
        return Operand.of(
                "at", Tensor.of(Arrays.stream(starts(seed, rows)).asLongStream().toArray()));
    }

    private static Job triangle(int seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int n = random.nextInt(300, 400);
        String range = List.of(
                        "j in 0..<i",
                        "j if j < i",
                        "j in i + 1..<len(q)",
                        "j if j >= i - 3",
                        "j in 5..<len(q) - i",
                        "j if 2 * j < i + 9",
                        "j in len(q) // 100 * i..<len(q) + (len(q) // 100 - 1) * i if j % 7 > 0",
                        "j in i + 1..<len(q)")
                .get(seed);
        String term = "max(q[i] - q[j], u[j] * u[i], abs(q[j] + u[i]), min(q[i], u[j]) * 2, q[j] * q[i] - 1)";
        String text = seed == 7
                ? "e[i] = sum(%s: %s * (60 // (j - i)))"
                : seed % 2 == 0 ? "e = sum(i, %s: %s)" : "e[i] = max(%s: %s); f[i] = argmin(j if j <= i: %2$s)";
        return new Job(
                text.formatted(range, seed == 6 ? term.replace("[j]", "[j % 300]") : term),
                Operand.f32("q", n),
                Operand.f64("u", n));
    }

    @ParameterizedTest
    @FieldSource("DEVICES")
    void raggedRowsAgreeWithTheReference(String device) {
        Engines.with(device, engine -> {
            assertThat(Job.differences(engine, RAGGED)).isEmpty();
            assertThat(Strategies.faults(engine, RAGGED.getFirst())).isEmpty();
        });
    }

    @ParameterizedTest
    @FieldSource("DEVICES")
    void trianglesAgreeWithTheReference(String device) {
        Engines.with(
                device, engine -> assertThat(Job.differences(engine, TRIANGLES)).isEmpty());
    }

    @ParameterizedTest
    @FieldSource("DEVICES")
    void trianglesKeepTheirTiles(String device) {
        Engines.with(
                device,
                engine -> assertThat(TILED)
                        .allSatisfy(job ->
                                assertThat(Strategies.faults(engine, job)).isEmpty()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"cpu", "simulated-cuda"})
    void exactSumsAgreeToo(String device) {
        Engines.with(
                device,
                Options.defaults().withMath(MathMode.EXACT),
                engine -> assertThat(Job.differences(engine, List.of(RAGGED.getFirst(), TRIANGLES.getFirst())))
                        .isEmpty());
    }

    /** The rows' running total does not fit, so they go in halves. */
    @Test
    void keepsToAMemoryLimit() {
        Job job = new Job("y = max(i in 1..30000: sum(k in 0..<70000 // i^2: k % 7 + i))");
        Engines.with(
                "cpu",
                Options.defaults().withMemoryLimit(1 << 20),
                engine -> assertThat(Job.differences(engine, List.of(job))).isEmpty());
    }

    @Test
    void aGiantRowCanBeCancelled() {
        Program program = Program.compile("y[r] = sum(k in 0..<n[r]: sin(k + r))");
        Engines.with("cpu", engine -> {
            try (Run run = engine.start(program, Map.of("n", Tensor.of(new long[] {3, Long.MAX_VALUE, 0, 1L << 60})))) {
                assertThatCode(() ->
                                assertThat(run.await(Duration.ofMillis(700))).isFalse())
                        .doesNotThrowAnyException();
                run.cancel();
                assertThatThrownBy(run::results).isInstanceOf(CancellationException.class);
            }
        });
    }

    @Test
    void theBitsDoNotDependOnTheThreads() {
        Program program = Program.compile(ROWS + "sum(" + SEGMENT + ": sin(v[p] + p))");
        Map<String, Tensor> inputs = Map.of("at", Tensor.of(starts(7, 500)), "v", V.whole());
        List<double[]> sums = new ArrayList<>();
        for (int threads : new int[] {1, 3}) {
            Engines.with("cpu", Options.defaults().withThreads(threads), engine -> {
                try (Results results = engine.run(program, inputs)) {
                    sums.add(results.get("y").toDoubleArray());
                }
            });
        }
        assertThat(sums.getFirst()).containsExactly(sums.getLast());
    }

    @ParameterizedTest
    @ValueSource(strings = {"j in 0..<i", "j if j < i", "j in i + 1..<len(q)", "j if i <= j"})
    void aTriangleGoesInStepsWhoseRowsShareTheirTerms(String range) {
        Job job = new Job("e[i] = sum(" + range + ": abs(q[i] - q[j]))", Operand.f32("q", 100_000));
        Map.of("cpu", "i: grid, lanes", "simulated-cuda", "j: serial, staged")
                .forEach((device, schedule) -> Engines.with(device, engine -> {
                    String plan = engine.plan(job.program(), job.bindings()).explain();
                    assertThat(plan).contains("step (48)");
                    assertThat(Schedules.has(plan, schedule)).isTrue();
                }));
    }
}
