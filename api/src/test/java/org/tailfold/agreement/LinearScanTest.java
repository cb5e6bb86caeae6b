package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.tailfold.agreement.Operand.f32;
import static org.tailfold.agreement.Operand.f64;
import static org.tailfold.agreement.Operand.i64;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.tailfold.Engine;
import org.tailfold.MathMode;
import org.tailfold.Options;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Suite;
import org.tailfold.Tensor;

/** Linear recurrences that are long enough for a scan. */
class LinearScanTest {
    private static final String SCAN = "Schedule: scan along";
    private static final int ON_CPU = 70_001;
    private static final int ON_CARD = 5003;

    /** Each job keeps the reference's results for the next device. */
    private static final Map<String, List<Job>> JOBS = new HashMap<>();

    static List<String> setups() {
        return Stream.concat(Stream.of("cpu cpu.vectorize=always", "simulated-cuda"), Suite.REAL_CARDS.stream())
                .toList();
    }

    private static int length(String setup) {
        return setup.startsWith("cpu") ? ON_CPU : ON_CARD;
    }

    /** No step of these rounds, so a scan must give the reference's bits. */
    private static List<Job> exact(int n) {
        return List.of(
                new Job("y[t] = (y[t - 1] ?? 3) + x[t]", f32("x", n)),
                new Job("y[t] = x[t] - (y[t + 1] ?? 0) + (x[t + 1] ?? 0)", f64("x", n)),
                new Job("y[t] = (x[t] + 2 * (y[t - 1] ?? 1) - 2 * (y[t - 2] ?? 5)) / 2", f64("x", n)),
                new Job("y[t] = x[t] - (y[t - 11] ?? 0)", f32("x", n)),
                new Job("let y[t] = 1i * (y[t - 1] ?? 1) + x[t]\nr[t] = real(y[t]) - 2 * imag(y[t])", f32("x", n)),
                new Job("y[t] = where(x[t] > -15, (y[t - 1] ?? 0) + 1, 0)", i64("x", 1, n)),
                new Job("let y[t] = x[t] - (y[t + 2] ?? 7)\nm = max(t: y[t])", i64("x", 1000, n)),
                new Job("y[t] = x[t] + sign(a[t]) * (y[t - 3] ?? 1)", f64("x", n), f32("a", n)),
                new Job("y[t] = where(a[t] > 1.9, 1, (y[t - 1] ?? 0) + x[t])", f32("x", n), f32("a", n)),
                new Job("y[c, t] = x[c, t] + sign(a[c]) * (y[c, t - 2] ?? c)", f32("x", 2, n), f32("a", 2)),
                new Job("y[t, c] = x[t, c] - (y[t - 1, c] ?? 0)", f32("x", n, 3)),
                new Job("let y[t] = x[t] - (y[t - 2] ?? 0)\nlast = y[len(x) - 1]", f32("x", n)),
                new Job("let y[t] = x[t] - (y[t - 2] ?? 0)\ns = sum(t: y[t] * x[t])", f64("x", n)),
                new Job("let y[t] = x[t] + (y[t - 1] ?? 0)\nm = argmax(t if x[t] < 0: y[t])", f32("x", n)));
    }

    /** Their maps overflow, underflow or cancel, or their values leave the range, so that chunks need repair. */
    private static List<Job> hard(int n) {
        String steps = "y[t in 0..<" + n + "] = ";
        String total = "y[t] = (y[t - 1] ?? 0) + x[t]";
        Operand x = f32("x", n);
        return List.of(
                new Job(steps + "2.0 * (y[t - 1] ?? 0) + (t >= " + (n - 100) + ")"),
                new Job(steps + "2.0 * (y[t - 1] ?? 1) - 1"),
                new Job(steps + "f32(1.015625) * (y[t - 1] ?? 1) - f32(0.015625)"),
                new Job(steps + "1.015625 * (y[t - 1] ?? 1) - 0.015625"),
                new Job(steps
                        + "(y[t - 1] ?? (2.0^1000)) * where(t % 64 < 2, 2.0^-1000, where(t % 64 < 4, 2.0^1000, 1))"),
                new Job(steps + "2 * (y[t - 1] ?? 1) - 1"),
                new Job(steps + "(y[t - 1] ?? (2^60 + 1)) + (t == 3)"),
                new Job("let " + steps + "(y[t - 1] ?? 0) + 2^62 * (t < 4)\nr = y[" + (n - 1) + "]").failing(),
                new Job(steps + "(y[t - 1] ?? (2^60)) + t % 7"),
                new Job(steps + "(y[t - 1] ?? 0) + 2^62 * (t % 2000 == 1000)").failing(),
                new Job("let " + steps + "(y[t - 1] ?? 0) + 2^62 * (t % 2000 == 1000)\nr = y[" + (n - 1) + "]")
                        .failing(),
                new Job("let y[t] = (y[t - 1] ?? 0) + x[t]\nr[t] = int(y[t])", x.with(Float.NaN, n / 2)).failing(),
                new Job(total, x.with(Float.NaN, n / 2)),
                new Job(total, x.with(Float.POSITIVE_INFINITY, n / 3).with(Float.NEGATIVE_INFINITY, n / 2)),
                new Job("y[t] = (y[t - 1] ?? 0) + f64(x[t])", x.with(Float.POSITIVE_INFINITY, n / 3)),
                new Job(total, x.with(3e38f, 1500, 1501).with(-3e38f, 1502, 1503)),
                new Job("y[t] = (y[t - 2] ?? 0) + x[t]", x.with(Float.NaN, n / 2)),
                new Job("y[t] = where(t % 1500 == 0, 0, (y[t - 1] ?? 0) + x[t])", x.with(Float.NaN, 7, n / 2)),
                new Job(
                        "let y[t] = where(t % 1500 == 0, 0, (y[t - 1] ?? 0) + x[t])\n"
                                + "s = sum(t if not isnan(y[t]): f64(y[t]))",
                        x.with(Float.NaN, n / 2)));
    }

    private static void assertScanned(String setup, String kind, IntFunction<List<Job>> ofLength) {
        List<Job> jobs = JOBS.computeIfAbsent(kind + length(setup), _ -> ofLength.apply(length(setup)));
        Engines.with(setup, engine -> {
            assertThat(Job.differences(engine, jobs)).isEmpty();
            assertThat(jobs).filteredOn(job -> !isScanned(engine, job)).isEmpty();
        });
    }

    private static boolean isScanned(Engine engine, Job job) {
        return engine.plan(job.program(), job.bindings()).explain().contains(SCAN);
    }

    @ParameterizedTest
    @MethodSource("setups")
    void exactStepsGiveExactResults(String setup) {
        assertScanned(setup, "exact", LinearScanTest::exact);
    }

    @ParameterizedTest
    @MethodSource("setups")
    void hardCasesGiveWhatTheirOrderDoes(String setup) {
        assertScanned(setup, "hard", LinearScanTest::hard);
    }

    /** A repair would round as f32 does, which the narrow filters would amplify a thousand times. */
    @ParameterizedTest
    @MethodSource("setups")
    void f32FiltersRoundOnce(String setup) {
        SplittableRandom random = new SplittableRandom(1);
        int n = length(setup);
        Program program = Program.compile("y[t] = x[t] + a[0] * (y[t - 1] ?? 0) + a[1] * (y[t - 2] ?? 0)");
        Engines.with(setup, engine -> {
            for (double angle : new double[] {2, 0.3, 0.01, 0.002}) {
                double radius = 1 - angle / 4;
                float[] a = {(float) (2 * radius * Math.cos(angle)), (float) (-radius * radius)};
                // The first steps go in order, so they are left at rest.
                float[] x = new float[n];
                for (int t = 32; t < n; t++) {
                    x[t] = (float) random.nextGaussian();
                }
                float[] y = floats(engine, program, Map.of("x", Tensor.of(x), "a", Tensor.of(a)));
                double[] wide = new double[n];
                double peak = 0;
                double worst = 0;
                for (int t = 2; t < n * 9 / 10; t++) {
                    wide[t] = x[t] + a[0] * wide[t - 1] + a[1] * wide[t - 2];
                    worst = Math.max(worst, Math.abs(y[t] - wide[t]));
                    peak = Math.max(peak, Math.abs(wide[t]));
                }
                assertThat(worst).as("at %s", angle).isLessThan(0x1p-23 * peak);
            }
        });
    }

    /** The promise: each value follows from those before it, within a sum's bound. */
    @ParameterizedTest
    @MethodSource("setups")
    void f64FiltersMeetEachStep(String setup) {
        SplittableRandom random = new SplittableRandom(2);
        double[] x = random.doubles(length(setup), -1, 1).toArray();
        Program program = Program.compile("y[t] = x[t] + a * (y[t - 1] ?? 0) + b * (y[t - 2] ?? 0)");
        Engines.with(setup, engine -> {
            for (double angle : new double[] {2, 0.3, 0.01, 1e-4}) {
                double radius = 1 - angle * random.nextDouble() / 4;
                double a = 2 * radius * Math.cos(angle);
                double b = -radius * radius;
                try (Results results = engine.run(program, Map.of("x", Tensor.of(x), "a", a, "b", b))) {
                    double[] y = results.get("y").toDoubleArray();
                    double worst = 0;
                    for (int t = 2; t < x.length; t++) {
                        double size = Math.abs(x[t])
                                + (Math.abs(a) + Math.abs(b)) * Math.max(Math.abs(y[t - 1]), Math.abs(y[t - 2]));
                        worst = Math.max(worst, Math.abs(x[t] + a * y[t - 1] + b * y[t - 2] - y[t]) / size);
                    }
                    assertThat(worst).as("at %s", angle).isLessThan(Precision.F64.sum);
                }
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"cpu, 0, 8", "simulated-cuda, 100, 6", "simulated-opencl gpu.largestGroup=8, 200, 4", "cuda, 300, 12"})
    void randomFiltersAgree(String setup, long firstSeed, int count) {
        assertScanned(
                setup,
                setup,
                n -> LongStream.range(firstSeed, firstSeed + count)
                        .mapToObj(seed -> randomFilter(new SplittableRandom(seed), n))
                        .toList());
    }

    /** Earlier values have weights of 3/4 at most, so a value and its error are 4 times a step's at most. */
    private static Job randomFilter(SplittableRandom random, int least) {
        int n = least + random.nextInt(300);
        int layout = random.nextInt(3);
        String place = List.of("[%s]", "[c, %s]", "[%s, c]").get(layout);
        long[] shape =
                List.of(new long[] {n}, new long[] {2, n}, new long[] {n, 2}).get(layout);
        String x = "x" + place.formatted("t");
        boolean varies = random.nextBoolean();
        String turn = random.nextInt(4) == 0 ? " * (0.6 + 0.8 * 1i)" : "";
        int order = 1 + random.nextInt((varies ? 4 : 6) / (turn.isEmpty() ? 1 : 2));
        String direction = random.nextBoolean() ? "t - " : "t + ";
        StringBuilder body = new StringBuilder(x);
        for (int lag = 1; lag <= order; lag++) {
            body.append(" + (%s)%s%s * (y%s ?? %s)"
                    .formatted(
                            random.nextDouble(-0.75, 0.75) / order,
                            varies ? " * " + x + " / 2" : "",
                            turn,
                            place.formatted(direction + lag),
                            random.nextInt(3)));
        }
        String y = "y" + place.formatted("t");
        String use = List.of("r" + place.formatted("t") + " = %s", layout == 0 ? "r = max(t: %s)" : "r[c] = min(t: %s)")
                .get(random.nextInt(2));
        boolean isF32 = random.nextBoolean();
        return new Job(
                        "let %s = %s\n%s".formatted(y, body, use.formatted(turn.isEmpty() ? y : "imag(" + y + ")")),
                        isF32 ? f32("x", shape) : f64("x", shape))
                .within(4 * 8 * (isF32 ? Precision.F32 : Precision.F64).sum);
    }

    @Test
    void aResumeChangesNoBits(@TempDir Path folder) throws IOException {
        Job job = new Job(
                "y[c, t] = x[c, t] + 1.9 * (y[c, t - 1] ?? 0) - 0.93 * (y[c, t - 2] ?? 0)", f32("x", 4, ON_CPU));
        Path file = folder.resolve("checkpoint");
        List<float[]> results = new ArrayList<>();
        for (int threads : new int[] {1, 3}) {
            Engines.with("cpu tile.operations=300000", Options.defaults().withThreads(threads), engine -> {
                try (Results run = engine.run(job.program(), job.bindings(), Map.of(), file)) {
                    results.add(run.get("y").toFloatArray());
                }
            });
            byte[] whole = Files.readAllBytes(file);
            Files.write(file, Arrays.copyOf(whole, whole.length / 2));
        }
        assertThat(results.getFirst()).isEqualTo(results.getLast());
    }

    @Test
    void threadsChangeNoBits() {
        Job job = new Job("y[t] = x[t] + 1.9 * (y[t - 1] ?? 0) - 0.93 * (y[t - 2] ?? 0)", f64("x", 300_007));
        List<double[]> results = new ArrayList<>();
        for (int threads : new int[] {1, 5}) {
            Engines.with("cpu", Options.defaults().withThreads(threads), engine -> {
                try (Results run = engine.run(job.program(), job.bindings())) {
                    results.add(run.get("y").toDoubleArray());
                }
            });
        }
        assertThat(results.getFirst()).isEqualTo(results.getLast());
    }

    @Test
    void otherRecurrencesGoInOrder() {
        Engines.with(
                "cpu",
                engine -> assertThat(List.of(
                                new Job("y[t] = (y[t - 1] ?? 0) // 2 + x[t]", i64("x", 1, ON_CPU)),
                                new Job("y[t] = (y[t - 1] ?? 0) * (y[t - 2] ?? 0) + x[t]", f32("x", ON_CPU)),
                                new Job("y[t] = max(y[t - 1] ?? 0, 0) + x[t]", f32("x", ON_CPU)),
                                new Job("y[t] = x[t] / (y[t - 1] ?? 1)", f32("x", ON_CPU)),
                                new Job(
                                        "y[t] = where((y[t - 1] ?? 0) > 1, 0, y[t - 1] ?? 0) + x[t]",
                                        f32("x", ON_CPU))))
                        .noneMatch(job -> isScanned(engine, job)));
        Engines.with(
                "cpu",
                Options.defaults().withMath(MathMode.EXACT),
                engine -> assertThat(isScanned(engine, new Job("y[t] = (y[t - 1] ?? 0) + x[t]", f32("x", ON_CPU))))
                        .isFalse());
    }

    private static float[] floats(Engine engine, Program program, Map<String, ?> bindings) {
        try (Results results = engine.run(program, bindings)) {
            return results.get("y").toFloatArray();
        }
    }
}
