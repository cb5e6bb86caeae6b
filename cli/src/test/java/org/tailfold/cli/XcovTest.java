package org.tailfold.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.tailfold.cli.Outcome.success;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tailfold.files.Sources;

class XcovTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            # x's length, y's length, L, W, H, normalized
            120, 120,  4,  33,  1, false
            120, 120,  4,  32,  7, true
             50, 130,  6,  21,  1, false
            130,  50,  6,  20,  3, true
             30,  30, 40,  18,  1, false
             30,  30,  2,  55,  1, false
             30,  30,  2, 500, 99, false
             10,  10,  0,   1,  1, false
            """)
    void theMatrixAndItsPeaksAreThePlainLoops(
            int xLength, int yLength, int maxLag, int window, int hop, boolean normalize, @TempDir Path folder) {
        double[] x = new Random(1).doubles(xLength).toArray();
        double[] y = new Random(2).doubles(yLength).toArray();
        x[xLength / 10] = window < 50 ? Double.NaN : 0;
        String command = "xcov " + list(x) + " " + list(y) + " --max-lag " + maxLag + " --window " + window + " --hop "
                + hop + (normalize ? " --normalize" : "") + " --device cpu";
        assertThat(Outcome.of(with(command, "--out", folder + "/c.npy"))).isEqualTo(success(""));
        assertThat(Outcome.of(with(command + " --peak", "--out", folder + "/p.npz")))
                .isEqualTo(success(""));
        try (Sources sources = new Sources()) {
            int times = Math.ceilDiv(yLength, hop);
            assertThat(sources.array(folder + "/c.npy").shape()).containsExactly(2L * maxLag + 1, times);
            double[] c = sources.array(folder + "/c.npy").toDoubleArray();
            double[] lags = sources.array(folder + "/p.npz:lag").toDoubleArray();
            double[] peaks = sources.array(folder + "/p.npz:peak").toDoubleArray();
            for (int time = 0; time < times; time++) {
                double bestLag = Double.NaN;
                double peak = Double.NaN;
                for (int lag = -maxLag; lag <= maxLag; lag++) {
                    int[] pairs = pairs(time * hop - window / 2, window, lag, xLength, yLength);
                    double value = moment(pick(x, pairs, lag), pick(y, pairs, 0), normalize);
                    assertClose(c[(lag + maxLag) * times + time], value);
                    if (!Double.isNaN(value) && 2 * pairs.length >= window && (Double.isNaN(peak) || value > peak)) {
                        bestLag = lag;
                        peak = value;
                    }
                }
                assertClose(lags[time], bestLag);
                assertClose(peaks[time], peak);
            }
        }
    }

    @Test
    void aDelayedSignalPeaksAtItsDelay() {
        double[] signal = new Random(3).doubles(203).toArray();
        String x = list(Arrays.copyOfRange(signal, 0, 200));
        String y = list(Arrays.copyOfRange(signal, 3, 203));
        assertThat(Outcome.of(with("xcov --max-lag 8 --window 64 --hop 50 --peak --json", x, y))
                        .out())
                .contains("\"lag\": {\"dtype\": \"f64\", \"shape\": [4], \"values\": [3.0, 3.0, 3.0, 3.0]}")
                .contains("\"peak\"")
                .doesNotContain("\"c\"");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            [1,2] [1,2] --max-lag 1 --window 0         | --window must be 1 or more, not 0
            [1,2] [1,2] --max-lag -1 --window 2        | --max-lag must be 0 or more, not -1
            [1,2] [1,2] --max-lag 1 --window 2 --hop 0 | --hop must be 1 or more, not 0
            [1,2] [1,2] --max-lag 1                    | --window
            [1,2] --max-lag 1 --window 2               | 'Y'
            no.npy [1,2] --max-lag 1 --window 2        | no.npy
            """)
    void aBadArgumentIsNamed(String arguments, String message) {
        Outcome outcome = Outcome.of(with("xcov " + arguments));
        assertThat(outcome.status()).isEqualTo(Failures.FAULT);
        assertThat(outcome.err()).contains(message);
    }

    private static String[] with(String command, String... more) {
        return Stream.of(command.split(" "), more).flatMap(Arrays::stream).toArray(String[]::new);
    }

    static String list(double[] values) {
        return Arrays.toString(values).replace(" ", "").replace("NaN", "nan");
    }

    private static int[] pairs(int start, int window, int lag, int xLength, int yLength) {
        return IntStream.range(start, start + window)
                .filter(k -> k >= 0 && k < yLength && k + lag >= 0 && k + lag < xLength)
                .toArray();
    }

    private static double[] pick(double[] signal, int[] positions, int lag) {
        return Arrays.stream(positions).mapToDouble(k -> signal[k + lag]).toArray();
    }

    private static double moment(double[] a, double[] b, boolean normalize) {
        if (a.length < 2) {
            return Double.NaN;
        }
        return products(a, b) / (normalize ? Math.sqrt(products(a, a) * products(b, b)) : a.length - 1);
    }

    private static double products(double[] a, double[] b) {
        double meanA = Arrays.stream(a).average().orElseThrow();
        double meanB = Arrays.stream(b).average().orElseThrow();
        return IntStream.range(0, a.length)
                .mapToDouble(k -> (a[k] - meanA) * (b[k] - meanB))
                .sum();
    }

    private static void assertClose(double actual, double expected) {
        if (Double.isNaN(expected)) {
            assertThat(actual).isNaN();
        } else {
            assertThat(actual).isCloseTo(expected, within(1e-12));
        }
    }
}
