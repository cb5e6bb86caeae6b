package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.tailfold.agreement.Operand.f32;
import static org.tailfold.agreement.Operand.f64;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.CardlessCuda;
import org.tailfold.Device;
import org.tailfold.Engine;
import org.tailfold.Options;
import org.tailfold.Plan;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Run;
import org.tailfold.Tensor;

/** The costs and the repeatability that users may rely on. */
class PlansTest {
    private static final String TIMES = "param steps = 1000; param dt = 0.001; let t[s in 0..steps] = s * dt\n";
    private static final String A1 = "A1[s] = sum(i: B[i] * C[i] * D[i] * t[s])\n";
    private static final String SWEEP = TIMES + A1 + """
            A2[s] = sum(i: B[i] * C[i] * sin(D[i] * t[s]))
            A3[s] = sum(i: B[i] * log(1 + C[i] * D[i] * t[s]))
            """;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void outputsOverOneRangeShareAKernel(boolean isGpu) {
        assertThat(plan(isGpu, SWEEP, sweep(300, 1000, 0.001)).explain())
                .containsPattern("Kernel \\d+: A2, A3 for each s")
                .doesNotContainPattern("Kernel \\d+: A[23] for each s");
    }

    @ParameterizedTest
    @CsvSource({"3, 1", "40, 2"})
    void pairsThatAreReadTwiceAreStoredUnlessTheirSumIsShort(int dimensions, int kernelsOverPairs) {
        String formula = "let p[m, j] = sum(d: k[m, d] * k[j, d]); S[m] = sum(j: cos(p[m, j])) + sum(j: sin(p[m, j]))";
        Plan plan = plan(
                false, formula, Map.of("k", Operand.f32("k", 2000, dimensions).whole()));
        assertThat(plan.explain().lines().filter(line -> line.matches("Kernel .*\\bj \\(.*")))
                .hasSize(kernelsOverPairs);
    }

    @Test
    void aFoldWhoseLengthTheDataDecidesCanBeCancelled() {
        Program program = Program.compile("odd = count(k in 1..x[0]: k % 2 == 1)");
        Engines.with("cpu", engine -> {
            try (Run run = engine.start(program, Map.of("x", Tensor.of(new long[] {1L << 50})))) {
                CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS).execute(run::cancel);
                assertThatThrownBy(run::results).isInstanceOf(CancellationException.class);
            }
        });
    }

    @Test
    void aFactorLeavesTheSum() {
        Plan plan = plan(false, TIMES + A1, sweep(50_000, 50_000, 0.001));
        assertThat(plan.explain()).contains("taken out of the sum over i");
        assertThat(plan.operations()).isBetween(100_000.0, 20 * 100_000.0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLetThatIsReadInPlaceIsNotStored(boolean isGpu) {
        Job job = new Job(
                "let M[i, j] = exp(-(x[i] - y[j])^2)\ns[j] = sum(i: M[i, j]); m[j] = max(i: M[i, j])",
                f32("x", 300),
                f32("y", 2000));
        Plan plan = plan(isGpu, job);
        assertThat(plan.explain()).contains("M is worked out where it is read").doesNotContain("Kernel 2");
        assertThat(plan.bytes()).isEqualTo(Float.BYTES * (300 + 3 * 2000));
    }

    @Test
    void aLetWithAReducerThatIsReadTwiceIsStored() {
        Plan plan = plan(
                false, new Job("let s[i] = sum(j: M[i, j])\nr[i in 0..<299] = s[i + 1] - s[i]", f32("M", 300, 200)));
        assertThat(plan.explain()).contains("s is stored");
        assertThat(plan.operations())
                .isLessThan(1.5
                        * plan(false, new Job("s[i] = sum(j: M[i, j])", f32("M", 300, 200)))
                                .operations());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void newScalarsAndLengthsGiveTheSameKernels(boolean isGpu) {
        assertThat(plan(isGpu, SWEEP, sweep(100_003, 360, 0.001)).source())
                .isEqualTo(plan(isGpu, SWEEP, sweep(110_001, 370, 0.37)).source());
        Plan interpolated = plan(isGpu, SWEEP, sweep(1_000_003, 10_000, 0.001));
        assertThat(interpolated.explain()).contains("interpolated");
        assertThat(interpolated.source())
                .isEqualTo(plan(isGpu, SWEEP, sweep(1_001_001, 10_000, 0.37)).source());
        assertThat(plan(isGpu, new Job("r = sum(i: x[i])", f32("x", 1_000_003))).source())
                .isEqualTo(plan(isGpu, new Job("r = sum(i: x[i])", f32("x", 1_100_001)))
                        .source());
    }

    @Test
    void threadsAndVectorsChangeNoBits() {
        Program program = Program.compile("""
                total = sum(i, j: exp(M[i, j])); spread = var(i, j: M[i, j])
                rows[i] = sum(j: sin(M[i, j]) * M[i, j]); columns[j] = logsumexp(i: M[i, j])
                pairs[j] = sum(i: log(2 + M[i, 0] * M[0, j])); each[i, j] = cos(1e5 * M[i, j]) / M[0, j]
                """);
        Tensor doubles =
                Tensor.of(new SplittableRandom(1).doubles(2003 * 211, -1, 1).toArray(), 2003, 211);
        for (Tensor matrix : List.of(doubles, Tensor.of(doubles.toFloatArray(), doubles.shape()))) {
            List<double[]> runs = new ArrayList<>();
            for (String setup : List.of("cpu", "cpu cpu.vectorize=always")) {
                for (int threads : List.of(1, 2, 7)) {
                    Engines.with(setup, Options.defaults().withThreads(threads), engine -> {
                        try (Results results = engine.run(program, Map.of("M", matrix))) {
                            runs.add(results.names().stream()
                                    .flatMapToDouble(name ->
                                            Arrays.stream(results.get(name).toDoubleArray()))
                                    .toArray());
                        }
                    });
                }
            }
            assertThat(runs)
                    .allSatisfy(run ->
                            assertThat(Arrays.mismatch(run, runs.getFirst())).isEqualTo(-1));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"cpu", "cpu cpu.vectorize=always"})
    void largeFormulasRun(String setup) {
        List<Job> jobs = List.of(
                new Job(joined(200, "\n", n -> "r" + n + " = sum(i: abs(x[i] - " + n + "))"), f64("x", 170)),
                new Job(joined(200, "\n", n -> "r" + n + "[i] = x[i] * " + n), f64("x", 170)),
                new Job("r[i] = " + joined(2000, " + ", n -> "abs(x[i] - " + n + ")"), f64("x", 70)),
                new Job("r = sum(i: " + joined(2000, " + ", n -> "abs(x[i] - " + n + ")") + ")", f64("x", 170)),
                new Job("r = " + joined(2000, " + ", n -> "x[" + n + "]"), f64("x", 2001)));
        Engines.with(setup, engine -> assertThat(Job.differences(engine, jobs)).isEmpty());
    }

    /** Written out, each would have 2^60 terms. */
    @ParameterizedTest
    @ValueSource(strings = {"[i]", "[i + 1] ?? 0", "[(3 * i + 1) % 70]"})
    void letsThatEachReadTheLastTwiceCostLittle(String second) {
        Job job = new Job(
                "let t0[i] = x[i]\n"
                        + joined(60, "\n", n -> "let t%d[i] = max(t%d[i], 1 - t%2$d%3$s)".formatted(n, n - 1, second))
                        + "\nr[i] = t60[i]",
                f64("x", 70));
        assertThat(plan(false, job).operations()).isLessThan(70 * 60 * 1000);
        Engines.with(
                "cpu",
                engine -> assertThat(Job.differences(engine, List.of(job))).isEmpty());
    }

    private static String joined(int count, String separator, IntFunction<String> part) {
        return IntStream.rangeClosed(1, count).mapToObj(part).collect(Collectors.joining(separator));
    }

    private static Map<String, ?> sweep(long length, long steps, double dt) {
        Tensor values = f32("x", length).whole();
        return Map.of("B", values, "C", values, "D", values, "steps", steps, "dt", dt);
    }

    private static Plan plan(boolean isGpu, Job job) {
        return plan(isGpu, job.program().text(), job.bindings());
    }

    private static Plan plan(boolean isGpu, String text, Map<String, ?> bindings) {
        try (Engine engine = isGpu ? CardlessCuda.open(_ -> {}) : Engine.open(Device.cpu())) {
            return engine.plan(Program.compile(text), bindings);
        }
    }
}
