package org.tailfold.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.tailfold.cli.Outcome.success;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tailfold.files.Sources;

/** The examples that stand for MATLAB's functions, against Octave's. */
class OctaveTest {
    private static final int NO_PACKAGE = 77;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            xcov-whole.fold  | xcov  | 300 | 300 | 40
            xcov-whole.fold  | xcov  |  70 |  45 | 69
            xcorr-whole.fold | xcorr | 300 | 300 | 40
            xcorr-whole.fold | xcorr |  45 |  70 | 69
            """)
    void aWholeSignalExampleIsOctaves(
            String example, String function, int xLength, int yLength, int maxLag, @TempDir Path folder)
            throws IOException, InterruptedException {
        String x = XcovTest.list(new Random(1).doubles(xLength).toArray());
        String y = XcovTest.list(new Random(2).doubles(yLength).toArray());
        // Octave's xcov fails on three arguments, so the default scaling is spelt out.
        double[] expected = octave(function + "(" + x + ", " + y + ", " + maxLag + ", 'none')");
        String out = folder + "/c.npy";
        assertThat(Outcome.of("run", "../examples/" + example, "x=" + x, "y=" + y, "L=" + maxLag, "--out", out))
                .isEqualTo(success(""));
        try (Sources sources = new Sources()) {
            assertThat(sources.array(out).toDoubleArray())
                    .hasSize(2 * maxLag + 1)
                    .containsExactly(expected, within(1e-11));
        }
    }

    private static double[] octave(String expression) throws IOException, InterruptedException {
        String script =
                "try, pkg load signal; catch, exit(" + NO_PACKAGE + "); end; printf('%.17g\\n', " + expression + ")";
        Process process;
        try {
            process = new ProcessBuilder("octave-cli", "--norc", "--no-history", "--quiet", "--eval", script)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
        } catch (IOException _) {
            return skip("octave-cli is not on the PATH");
        }
        String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() == NO_PACKAGE) {
            return skip("Octave has no signal package (Debian's octave-signal)");
        }
        assertThat(process.exitValue()).isZero();
        return printed.lines().mapToDouble(Double::parseDouble).toArray();
    }

    /** Maven counts skipped tests, but does not print their reasons. */
    private static double[] skip(String reason) {
        System.out.println("Skipped a test: " + reason);
        return abort(reason);
    }
}
