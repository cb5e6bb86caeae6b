package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** The CPU's longest stretches, whose windows would take the interpreter too long. */
class LongWindowsTest {
    private static final int LENGTH = 3001;
    private static final int MAX_LAG = 8;
    private static final Program XCOV = Program.compile("""
            c[lag in -L..L, t in 0..<len(y)] =
              cov(k in t - W//2 ..< t - W//2 + W if has(x[k + lag]) and has(y[k]): x[k + lag], y[k])
            """);

    @ParameterizedTest
    @CsvSource({"cpu, 1024", "cpu cpu.vectorize=always, 1024", "cpu cpu.vectorize=always, 1567"})
    void covariancesOfOffsetSignalsWithASpike(String setup, int window) {
        double[] x = signal(1);
        double[] y = signal(2);
        x[700] = 1e12;
        Map<String, ?> bindings = Map.of("x", Tensor.of(x), "y", Tensor.of(y), "L", MAX_LAG, "W", window);
        Engines.with(setup, engine -> {
            assertThat(engine.plan(XCOV, bindings).explain()).contains("512 neighbouring windows");
            try (Results results = engine.run(XCOV, bindings)) {
                Tensor c = results.get("c");
                for (int lag = -MAX_LAG; lag <= MAX_LAG; lag++) {
                    for (int t = 0; t < LENGTH; t++) {
                        double error = error(c.getDouble(lag + MAX_LAG, t), x, y, lag, t - window / 2, window);
                        assertThat(error).as("lag %d at %d", lag, t).isLessThan(1e-12);
                    }
                }
            }
        });
    }

    @Test
    void totalsWhoseLengthHasNoKnownBound() {
        Program program = Program.compile("r[n in 0..200] = sum(d in 1..int(sqrt(n)): d * d)");
        Engines.with("cpu", engine -> {
            try (Results results = engine.run(program, Map.of())) {
                assertThat(results.get("r").getLong(150)).isEqualTo(650);
            }
        });
    }

    /** In units of the product of the two standard deviations. */
    private static double error(double actual, double[] x, double[] y, int lag, int start, int window) {
        int from = Math.max(start, Math.max(0, -lag));
        int to = Math.min(start + window, LENGTH - Math.max(0, lag));
        double meanX = IntStream.range(from, to).mapToDouble(k -> x[k + lag]).sum() / (to - from);
        double meanY = IntStream.range(from, to).mapToDouble(k -> y[k]).sum() / (to - from);
        double xy = 0;
        double xx = 0;
        double yy = 0;
        for (int k = from; k < to; k++) {
            double dx = x[k + lag] - meanX;
            double dy = y[k] - meanY;
            xy += dx * dy;
            xx += dx * dx;
            yy += dy * dy;
        }
        return Math.abs(actual * (to - from - 1) - xy) / Math.sqrt(xx * yy);
    }

    private static double[] signal(long seed) {
        return new SplittableRandom(seed).doubles(LENGTH, 1e6, 1e6 + 1).toArray();
    }
}
