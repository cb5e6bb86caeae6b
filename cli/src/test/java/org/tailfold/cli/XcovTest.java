package org.tailfold.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.tailfold.cli.Outcome.success;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.Tensor;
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

    @ParameterizedTest
    @CsvSource(textBlock = """
            # channels, W, taper, omits NaN, time runs down the columns
            4,  21, hann,    true,  false
            3,  16, hamming, false, true
            2,  90, weights, true,  true
            5,   8, none,    true,  false
            """)
    void eachPairOfChannelsIsItsWeightedLoop(
            int count, int window, String taper, boolean omitsNan, boolean isTall, @TempDir Path folder) {
        int length = 40;
        double[][] channels = IntStream.range(0, count)
                .mapToObj(seed -> new Random(1000L * seed).doubles(length).toArray())
                .toArray(double[][]::new);
        Arrays.fill(channels[1], 20, 27, Double.NaN);
        double[] weights = IntStream.range(0, window)
                .mapToDouble(k -> switch (taper) {
                    case "hann" -> 0.5 - 0.5 * Math.cos(2 * Math.PI * k / (window - 1));
                    case "hamming" -> 0.54 - 0.46 * Math.cos(2 * Math.PI * k / (window - 1));
                    case "weights" -> 1 + k;
                    default -> 1;
                })
                .toArray();
        Stream<double[]> rows = isTall
                ? IntStream.range(0, length)
                        .mapToObj(k ->
                                Stream.of(channels).mapToDouble(row -> row[k]).toArray())
                : Stream.of(channels);
        String command = "xcov " + rows.map(XcovTest::list).collect(Collectors.joining(",", "[", "]"))
                + " --max-lag 2 --hop 10 --device cpu --window " + window + (omitsNan ? " --omit-nan" : "")
                + (taper.equals("none") ? "" : " --taper " + (taper.equals("weights") ? list(weights) : taper));
        assertThat(Outcome.of(with(command, "--out", folder + "/c.npz"))).isEqualTo(success(""));
        assertThat(Outcome.of(with(command + " --peak", "--out", folder + "/p.npz")))
                .isEqualTo(success(""));

        try (Sources sources = new Sources()) {
            Tensor c = sources.array(folder + "/c.npz:c");
            assertThat(c.shape()).containsExactly(count * (count - 1L) / 2, 5, 4);
            int pair = 0;
            for (int a = 0; a < count; a++) {
                for (int b = a + 1; b < count; b++, pair++) {
                    assertThat(sources.array(folder + "/c.npz:pairs[" + pair + "]")
                                    .toLongArray())
                            .containsExactly(a, b);
                    for (int time = 0; time < 4; time++) {
                        double peak = Double.NaN;
                        for (int lag = -2; lag <= 2; lag++) {
                            int start = 10 * time - window / 2;
                            double[] x = channels[a];
                            double[] y = channels[b];
                            int shift = lag;
                            int[] kept = Arrays.stream(pairs(start, window, lag, length, length))
                                    .filter(k -> !omitsNan || !Double.isNaN(x[k + shift] + y[k]))
                                    .toArray();
                            double value = weighted(pick(x, kept, lag), pick(y, kept, 0), pick(weights, kept, -start));
                            assertClose(c.getDouble(pair, lag + 2, time), value);
                            peak = 2 * kept.length >= window && (Double.isNaN(peak) || value > peak) ? value : peak;
                        }
                        assertClose(sources.array(folder + "/p.npz:peak").getDouble(pair, time), peak);
                    }
                }
            }
        }
    }

    /** Checkpoints and batches know their run by its text. */
    @Test
    void thePlainFormulaKeepsItsText() {
        assertThat(Outcome.of(with("xcov x y --max-lag 1 --window 2 --formula")))
                .isEqualTo(success("""
                let V = min(W, 2 * len(y))
                c[lag in -L..L, t in 0..<len(y) by H] =
                  cov(k in t - V//2 ..< t - V//2 + V if has(x[k + lag]) and has(y[k]): x[k + lag], y[k])
                """));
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
        assertThat(Outcome.of(with("xcov --max-lag 8 --window 64 --hop 50 --peak --json --rate 4", x, y))
                        .out())
                .contains("\"values\": [0.75, 0.75, 0.75, 0.75]");
    }

    @Test
    void aRatePutsSavedAndPrintedAxesInSeconds(@TempDir Path folder) throws IOException {
        String command = "xcov [1,2,4,3,5] [2,1,0,7,1] --max-lag 1 --window 3 --hop 2 --rate 4 --device reference";

        for (String file : List.of("/c.npz", "/c.mat", "/c.h5")) {
            assertThat(Outcome.of(with(command, "--out", folder + file))).isEqualTo(success(""));
            try (Sources sources = new Sources()) {
                assertThat(sources.array(folder + file + ":c_lag").toDoubleArray())
                        .containsExactly(-0.25, 0, 0.25);
                assertThat(sources.array(folder + file + ":c_t").toDoubleArray())
                        .containsExactly(0, 0.5, 1);
            }
        }
        Outcome.of(with(command, "--out", folder + "/c.csv"));
        assertThat(Files.readString(folder.resolve("c.csv"))).startsWith("lag,c[t=0.0],c[t=0.5],c[t=1.0]\n-0.25,");
        assertThat(Outcome.of(with(command)).out()).containsPattern("t +0.0 +0.5 +1.0\n +-0.25 ");
        Outcome.of(
                "xcov",
                folder + "/{name}.npz:c[0]",
                "[1,2,4]",
                "--max-lag=1",
                "--window=3",
                "--peak",
                "--rate=2",
                "--out",
                folder + "/{name}-peak.mat");
        try (Sources sources = new Sources()) {
            assertThat(sources.array(folder + "/c-peak.mat:lag_t").toDoubleArray())
                    .containsExactly(0, 0.5, 1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " --peak"})
    void aBatchIsDoneAgainForAnotherRateOrScale(String peak, @TempDir Path folder) throws IOException {
        Outcome.of("run", "-e", "m[c in 0..2, k in 0..49] = randn(1, 50 * c + k)", "--out", folder + "/a.npy");
        Set<String> pictures = new HashSet<>();

        for (String options : List.of("", " --rate 10", " --rate 20", " --rate 20 --log", " --log")) {
            String[] command = with(
                    "xcov --max-lag 3 --window 8 --hop 5 --device reference" + peak + options,
                    folder + "/{name}.npy",
                    "--plot",
                    folder + "/{name}.png");
            assertThat(Outcome.of(command).err()).contains("1 computed, 0 already done");
            assertThat(pictures.add(HexFormat.of().formatHex(Files.readAllBytes(folder.resolve("a.png")))))
                    .isTrue();
            assertThat(Outcome.of(command).err()).contains("0 computed, 1 already done");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            [1,2] [1,2] --max-lag 1 --window 0         | --window must be 1 or more, not 0
            [1,2] [1,2] --max-lag -1 --window 2        | --max-lag must be 0 or more, not -1
            [1,2] [1,2] --max-lag 1 --window 2 --hop 0 | --hop must be 1 or more, not 0
            [1,2] [1,2] --max-lag 1                    | --window
            [1,2] --max-lag 1 --window 2               | X ([1,2]) is i64[2]; give a matrix of channels, or two signals
            [[1,2],[3,4]] --max-lag 1 --window 2       | is square
            [1,2] [[1,2],[3,4]] --max-lag 1 --window 2 | Y ([[1,2],[3,4]]) is i64[2, 2], and must be a vector
            1 [1,2] --max-lag 1 --window 2             | X (1) is one number
            [1j,2] [1,2] --max-lag 1 --window 2 --peak | must be real for --peak
            [1,2] [1,2] --max-lag 1 --window 2 --taper han    | --taper must be hann, hamming or a source
            [1,2] [1,2] --max-lag 1 --window 2 --taper [1]    | --taper ([1]) has 1 weights, but --window is 2
            [1,2] [1,2] --max-lag 1 --window 2 --taper [1,-1] | negative
            [1,2] [1,2] --max-lag 1 --window 2 --rate 0       | --rate must be the number of samples in a second
            [1,2] [1,2] --max-lag 1 --window 2 --rate -5      | such as 1000 or 0.5, not '-5'
            [1,2] [1,2] --max-lag 1 --window 2 --rate 1kHz    | such as 1000 or 0.5, not '1kHz'
            [1,2] [1,2] --max-lag 1 --window 2 --rate nan     | such as 1000 or 0.5, not 'nan'
            [1,2] [1,2] --max-lag 1 --window 2 --rate 1e-300  | between 1e-18 and 1e18
            [1,2] [1,2] --max-lag 1 --window 2 --log          | needs --plot
            no.npy [1,2] --max-lag 1 --window 2        | X: cannot read no.npy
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

    private static double weighted(double[] a, double[] b, double[] w) {
        ToDoubleFunction<IntToDoubleFunction> sum = term -> IntStream.range(0, w.length)
                .mapToDouble(k -> w[k] * term.applyAsDouble(k))
                .sum();
        double total = sum.applyAsDouble(_ -> 1);
        double meanA = sum.applyAsDouble(k -> a[k]) / total;
        double meanB = sum.applyAsDouble(k -> b[k]) / total;
        return Arrays.stream(w).filter(weight -> weight > 0).count() < 2
                ? Double.NaN
                : sum.applyAsDouble(k -> (a[k] - meanA) * (b[k] - meanB))
                        / (total - sum.applyAsDouble(k -> w[k]) / total);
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
