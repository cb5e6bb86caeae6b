package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.tailfold.agreement.Operand.c128;
import static org.tailfold.agreement.Operand.c64;
import static org.tailfold.agreement.Operand.f32;
import static org.tailfold.agreement.Operand.f64;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.MathMode;
import org.tailfold.Options;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** Transforms and interpolation: when they are chosen, that they keep the bound, and that they leave few outputs in doubt. */
class GuardedSumsTest {
    private static final Operand X = f32("x", 700), Y = f32("y", 700), H = f32("h", 40);
    private static final String HANN = "let w[k in 0..<33] = f32(0.5 - 0.5 * cos(2 * pi * k / 32))\n";
    private static final String WAVE = "exp(-2 * pi * 1j * m * k / %d)";
    private static final String FRAMES =
            "let X[s in 0..<9, m in 0..16] = sum(k in 0..<32: h[k] * x[16 * s + k] * " + WAVE.formatted(32) + ")\n";

    /** Each has one method for all its long sums, and no output in doubt. */
    private static final List<Job> FORMS = List.of(
            new Job(HANN + "a[t in 0..<len(x)] = mean(k if has(x[t + k - 16]): x[t + k - 16], w[k])", X).within(1e-6),
            new Job(HANN + "a[t in 0..600] = var(k: x[t + k] + 1000, w[k])", X).within(1e-5),
            new Job(HANN + "a[t in 0..600 by 4] = std(k: f64(x[t + k]) + 1e6, w[k])", X).within(1e-11),
            new Job(
                            HANN
                                    + "a[l in -2..2, t in 0..<len(y)] = cov(k if has(x[t + k + l - 16]) and has(y[t + k - 16]): x[t + k + l - 16], y[t + k - 16], w[k])",
                            X,
                            Y)
                    .within(1e-5),
            new Job(
                            HANN + "a[t in 0..600] = corr(k if not isnan(x[t + k]): x[t + k], y[t + k], w[k])",
                            X.with(Float.NaN, 3, 300),
                            Y)
                    .within(1e-5),
            new Job(
                            "a[t in 0..600] = sum(k: h[k] * x[t + k]); b[t in 0..600] = mean(k: h[k] * y[t + k]^2) + 1",
                            X,
                            Y,
                            H)
                    .within(1e-5),
            new Job("a[t in 0..200] = sum(k: conj(h[k]) * x[t + k])", c64("x", 300), c64("h", 30)).within(1e-5),
            new Job("a[t in 0..200] = sum(k: h[k] * x[t + 29 - k])", c128("x", 300), c128("h", 30)).within(1e-12),
            new Job("a[t in 0..600] = argmax(l in 0..<9: sum(k: h[k] * x[t + k] * y[t + k + l]) + l / 1024)", X, Y, H),
            new Job("a[m in 0..<64] = sum(k: x[k] * " + WAVE.formatted(64) + ")", c64("x", 64)).within(1e-4),
            new Job("a[m in 0..<45] = sum(k: x[k] * " + WAVE.formatted(45) + ") / 45", c128("x", 45)).within(1e-13),
            new Job("a[m in 0..<50] = abs(sum(k: x[k] * " + WAVE.formatted(50) + "))", f64("x", 170)).within(1e-11),
            new Job("a[m in 0..<24] = sum(k: x[k] * cos(pi / 24 * (k + 0.5) * m))", f64("x", 24)).within(1e-12),
            new Job("a[m in 0..<31] = sum(k: x[k] * sin(2 * pi * (m * k % 31) / 31))", f32("x", 31)).within(1e-4),
            new Job(FRAMES + "a[m] = mean(s: abs(X[s, m])^2)", X, H).within(1e-3),
            new Job(
                            FRAMES + FRAMES.replace("X[", "Y[").replace("x[", "y[")
                                    + "a[m] = abs(sum(s: X[s, m] * conj(Y[s, m])))^2 / sum(s: abs(X[s, m])^2) / sum(s: abs(Y[s, m])^2)",
                            X,
                            Y,
                            H)
                    .within(1e-5),
            new Job("a[s] = mean(i: exp(-(x[i] - t[s])^2 / 2))", X, f32("t", 100)).within(2e-6),
            new Job("a[s in 0..<300] = sum(i: 1 / expm1(abs(h[i]) / 10^(2.5 - s / 150)))", f64("h", 40)).within(1e-10),
            new Job(
                            "let r[i, j] = sqrt(0.01 + sum(d: (x[i, d] - x[j, d])^2))\nlet q[s in 0..<90] = 0.5 + s / 64\n"
                                    + "a[s] = sum(i, j: sin(q[s] * r[i, j]) / (q[s] * r[i, j]))",
                            f32("x", 20, 3))
                    .within(1e-3),
            new Job("a = sum(s in 0..<200: (sum(i: h[i] * exp(-abs(h[i]) * s / 100)) - y[s])^2)", H, Y).within(1e-2));

    @ParameterizedTest
    @CsvSource({
        "cpu, 0, 68",
        "cpu transform.longest=8, 68, 22",
        "cpu cpu.vectorize=always, 102, 17",
        "simulated-cuda, 136, 34",
        "simulated-opencl transform.longest=16 gpu.largestGroup=8, 170, 22",
        "cuda, 204, 34"
    })
    void everyOutputKeepsTheBound(String setup, long firstSeed, int count) {
        List<String> failures = new ArrayList<>();
        Engines.with(
                setup + " guarded=always",
                engine -> RandomGuardedSums.compare(engine, firstSeed, count, failures::add));
        assertThat(failures).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"cpu, 1000, 170", "cpu cpu.vectorize=always transform.longest=16, 1190, 34", "opencl, 13, 2"})
    @Tag("soak")
    void moreOutputsKeepTheBound(String setup, long firstSeed, int count) {
        everyOutputKeepsTheBound(setup, firstSeed, count);
    }

    /** Or the plain sums would pass the other tests in a method's place. */
    @Test
    void plainDataLeavesFewOutputsInDoubt() {
        Engines.with("cpu guarded=marked", engine -> {
            for (int seed = 0; seed < RandomGuardedSums.forms(); seed++) {
                BoundedSums sums = RandomGuardedSums.of(seed, true);
                Program program = sums.program();
                assertThat(engine.plan(program, sums.bindings(program, sums.precision()))
                                .explain())
                        .as(sums.toString())
                        .contains("Method:", "Bound:");
                double[] outputs = sums.on(engine);
                assertThat(Arrays.stream(outputs).filter(Double::isNaN).count())
                        .as(sums.toString())
                        .isLessThan(outputs.length / 4 + 1);
            }
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"cpu", "simulated-cuda", "cuda"})
    void theUsualFormsNeedNoPlainSums(String setup) {
        Engines.with(setup + " guarded=marked", engine -> {
            for (Job job : FORMS) {
                assertThat(engine.plan(job.program(), job.bindings()).explain())
                        .as(job.toString())
                        .contains("Method:");
            }
            assertThat(Job.differences(engine, FORMS)).isEmpty();
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"cpu", "simulated-cuda", "cuda"})
    void momentsInDoubtAreTakenAsWritten(String setup) {
        Operand gap = f32("x", 5000).with(Float.NaN, 7).with(Float.POSITIVE_INFINITY, 1500);
        Operand flat = f32("x", 5000).with(3, IntStream.range(2000, 2100).toArray());
        List<Job> jobs = List.of(
                new Job(HANN + "a[t in 0..4900] = var(k: x[t + k], w[k])", gap).within(1e-5),
                new Job(
                                HANN + "a[t in 0..4900] = min(1e9, var(k: x[t + k], w[k]))",
                                f32("x", 5000).with(1e15f, 900))
                        .within(1e-5),
                new Job(HANN + "a[t in 0..4900] = var(k: x[t + k], w[k]) == 0", flat),
                new Job(HANN + "a[t in 0..4900] = isnan(var(k if x[t + k] != 3: x[t + k], w[k]))", flat),
                new Job(HANN + "a[t in 0..4900] = var(k: x[t + k], w[k] - 0.5)", flat));
        Engines.with(
                setup + " guarded=always",
                engine -> assertThat(Job.differences(engine, jobs)).isEmpty());
    }

    /** The integers' difference is exact as written, and f64 cannot hold them. */
    @Test
    void timesInNanosecondsKeepTheirDigits() {
        long[] times = LongStream.range(0, 40)
                .map(at -> 1_700_000_000_000_000_001L + 25_000_003 * at)
                .toArray();
        Job job = new Job(
                "a[s in 0..<300] = sum(i: 1 / (2 + f64(n[i] - (n[0] + 1000003 * s)) / 1e9))",
                Operand.of("n", Tensor.of(times)));
        Engines.with(
                "cpu guarded=always",
                engine -> assertThat(Job.differences(engine, List.of(job.within(2e-12))))
                        .isEmpty());
    }

    /** From one tile in doubt to all of them, which takes each size of launch that stands by. */
    @ParameterizedTest
    @ValueSource(strings = {"cpu", "simulated-cuda", "cuda"})
    void anyNumberOfOutputsMayBeInDoubt(String setup) {
        List<Job> jobs = new ArrayList<>();
        for (int count : new int[] {1, 3, 9, 30}) {
            int[] places =
                    IntStream.range(0, count).map(at -> 19_999 - 613 * at).toArray();
            jobs.add(new Job(
                            "a[t in 0..<19991] = sum(k in 0..<10: h[k] * x[t + k])",
                            H,
                            f32("x", 20_000).with(Float.NaN, places))
                    .within(1e-5));
            int[] points = IntStream.range(0, 5 * count).map(at -> 399 - 2 * at).toArray();
            jobs.add(new Job(
                            "a[s] = sum(i: isnan(h[i] * t[s]) + h[i] * t[s]^2 / 2 + 9)",
                            H,
                            f32("t", 400).with(Float.POSITIVE_INFINITY, points))
                    .within(1e-3));
        }
        Engines.with(
                setup + " guarded=always",
                engine -> assertThat(Job.differences(engine, jobs)).isEmpty());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            y[t in 0..60000] = sum(k: h[k] * x[t + k]) | 50000 | 40 | 20000
            y[s in 0..10000] = sum(i in 0..<40: abs(where(i == 7, 4.3217, 20 + h[i]) - s / 1000)) | 0 | 4321 | 1000
            y[s in 0..10000] = sum(i in 0..<40: 1 / (where(i == 7, 4.3217, 20 + h[i]) - s / 1000)) | 0 | 4321 | 1300
            """)
    void aFlawCostsOnlyTheOutputsNearIt(String text, int nan, int doubtful, int most) {
        Program program = Program.compile(text);
        Map<String, Tensor> bindings = new HashMap<>(Map.of(
                "h", H.whole(), "x", f32("x", 60_100).with(Float.NaN, nan).whole()));
        bindings.keySet().retainAll(program.inputs());
        Engines.with("cpu guarded=marked", engine -> {
            try (Results results = engine.run(program, bindings)) {
                double[] outputs = results.get("y").toDoubleArray();
                assertThat(outputs[nan > 0 ? nan - doubtful / 2 : doubtful]).isNaN();
                assertThat(Arrays.stream(outputs).filter(Double::isNaN).count()).isLessThan(most);
            }
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            y[t in 0..999999] = sum(k in 0..<4096: x[k] * x[t + k])                   | by FFT, in blocks
            y[l in -50000..50000] = sum(k if has(x[k + l]): x[k] * x[k + l])          | by FFT, in blocks
            y[m in 0..<44100] = sum(k in 0..<44100: x[k] * cos(2 * pi * m * k / 44100)) | with a chirp
            y[s in 0..99999] = sum(i: log(1 + x[i]^2 * s))                            | interpolated along s
            y[t in 0..999999] = sum(k in 0..<64: x[k] * x[t + k])                     |
            y[t in 0..999999 by 512] = sum(k in 0..<4096: x[k] * x[t + k])            |
            y[m in 0..<8] = sum(k: x[k] * cos(2 * pi * m * k / len(x)))               |
            y[s in 0..99] = sum(i: log(1 + x[i]^2 * s))                               |
            y[r in 0..499, s in 0..4095] = sum(i in 0..4095: x[256 * r + i] * cos(i * s / 99)) |
            y[s in 0..99999] = sum(i: floor(x[i] * s))                                |
            y[s in 0..99999] = sum(i: sin(x[i] * s + x[s]))                           |
            """)
    void costDecides(String text, @Nullable String method) {
        Map<String, Tensor> bindings = Map.of("x", Tensor.of(new float[1_100_000]));
        Engines.with("cpu", engine -> {
            String plan = engine.plan(Program.compile(text), bindings).explain();
            assertThat(plan.lines()
                            .filter(line -> line.contains("Method:"))
                            .findFirst()
                            .orElse(""))
                    .matches(method == null ? "" : ".*" + method + ".*Bound:.*");
        });
        Engines.with(
                "cpu",
                Options.defaults().withMath(MathMode.EXACT),
                engine -> assertThat(
                                engine.plan(Program.compile(text), bindings).explain())
                        .doesNotContain("Method:"));
    }

    @Test
    void threadsAndVectorsChangeNoBits() {
        for (int seed : new int[] {6, 19, 20, 22, 29}) {
            BoundedSums sums = RandomGuardedSums.of(seed, false);
            List<double[]> outputs = new ArrayList<>();
            Engines.with(
                    "cpu guarded=always", Options.defaults().withThreads(1), engine -> outputs.add(sums.on(engine)));
            Engines.with(
                    "cpu guarded=always cpu.vectorize=always",
                    Options.defaults().withThreads(3),
                    engine -> outputs.add(sums.on(engine)));
            assertThat(outputs.getLast()).as(sums.toString()).isEqualTo(outputs.getFirst());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"cpu", "simulated-cuda"})
    void aSmallMemoryLimitCutsTheWork(String setup) {
        List<Job> jobs = List.of(
                new Job("a[t in 0..3000] = sum(k: h[k] * x[t + k])", f64("x", 3100), f64("h", 40)).within(1e-12),
                new Job("a[s, m in 0..<24] = sum(k: x[s, k] * cos(2 * pi * m * k / 24))", f32("x", 30, 24))
                        .within(1e-4),
                new Job("a[c, s] = sum(i: exp(x[c, i] * t[s]))", f32("x", 3, 20), f32("t", 50)).within(2e-3));
        Engines.with(
                setup + " guarded=always",
                Options.defaults().withMemoryLimit(256 << 10),
                engine -> assertThat(Job.differences(engine, jobs)).isEmpty());
    }
}
