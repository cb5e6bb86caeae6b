package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.tailfold.agreement.Operand.f64;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.Program;
import org.tailfold.Tensor;

/** Moments and counts at many lags: that they keep the bound, and that gaps and edges need no plain sums. */
class LaggedFoldsTest {
    private static final String METHOD = "share is folded once";

    @ParameterizedTest
    @CsvSource({
        "cpu, 0, 42",
        "cpu cpu.vectorize=always, 42, 14",
        "simulated-cuda, 56, 14",
        "simulated-opencl gpu.largestGroup=8, 70, 7",
        "cuda, 77, 28"
    })
    void everyOutputKeepsTheBound(String setup, long firstSeed, int count) {
        List<String> failures = new ArrayList<>();
        Engines.with(
                setup + " guarded=always",
                engine -> RandomLaggedFolds.compare(engine, firstSeed, count, failures::add));
        assertThat(failures).isEmpty();
    }

    /** Only a window that holds two or three terms may cancel. */
    @Test
    void gapsAndEdgesLeaveFewOutputsInDoubt() {
        for (int seed = 0; seed < 2 * RandomLaggedFolds.forms(); seed++) {
            RandomLaggedFolds folds = new RandomLaggedFolds(seed, true);
            List<double[]> outputs = new ArrayList<>();
            Engines.with("cpu guarded=never", engine -> outputs.add(folds.on(engine)));
            Engines.with("cpu guarded=marked", engine -> {
                assertThat(folds.planOn(engine)).as(folds.toString()).contains(METHOD);
                outputs.add(folds.on(engine));
            });
            assertThat(nans(outputs.getLast()) - nans(outputs.getFirst()))
                    .as(folds.toString())
                    .isLessThan(outputs.getFirst().length / 10);
        }
    }

    private static long nans(double[] values) {
        return Arrays.stream(values).filter(Double::isNaN).count();
    }

    /** From one row in doubt to all of them, which takes each size of launch that stands by. */
    @ParameterizedTest
    @ValueSource(strings = {"cpu", "simulated-cuda", "cuda"})
    void anyNumberOfRowsMayHaveGaps(String setup) {
        List<Job> jobs = IntStream.of(1, 3, 9, 20, 90)
                .mapToObj(count -> new Job(
                                "a[t in 0..<3000 by 30, d in 0..<5] = cov(k if not isnan(x[t + k + d]): x[t + k + d], y[t + k], abs(h[k]))",
                                f64("x", 3100)
                                        .with(
                                                Float.NaN,
                                                IntStream.range(0, count)
                                                        .map(at -> 2980 - 30 * at)
                                                        .toArray()),
                                f64("y", 3100),
                                f64("h", 20))
                        .within(1e-11))
                .toList();
        Engines.with(
                setup + " guarded=always",
                engine -> assertThat(Job.differences(engine, jobs)).isEmpty());
    }

    @Test
    void channelsSideBySideAreCopiedAndTheirLagsShareAWindow() {
        Program program = Program.compile("""
                c[a, t in 0..<99000 by 256, d in 0..400] = cov(k: x[t + k + d, a], x[t + k, 0], w[k])""");
        Map<String, Tensor> bindings =
                Map.of("x", Tensor.of(new double[808_000], 101_000, 8), "w", Tensor.of(new double[1024]));
        Engines.with(
                "cpu",
                engine -> assertThat(engine.plan(program, bindings).explain()).contains("x_turned", METHOD));
    }
}
