package org.tailfold.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.tailfold.cli.Outcome.success;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tailfold.Program;
import org.tailfold.files.Sources;

class ExamplesTest {
    private static final String EXAMPLES = "../examples/";
    private static final String COMMAND = "#   tailfold ";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sum.fold               | [6.5]
            columns.fold           | [5, 7, 9]
            columns-generated.fold | [1.73575888234288
            nearest.fold           | "nearest": {"dtype": "i64", "shape": [2], "values": [1, 0]}
            nearest.fold           | [1.0, 2.0]
            neighbours.fold        | [2, 1, 2, 0, 0, 1, 1, 2]
            beal.fold              | 3, 3, 6, 3, 3, 5
            taxicab.fold           | [1729, 4104]
            like-powers.fold       | 1, 1, 5, 6, 7
            pair-distances.fold    | [0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1, 0]
            structure-factor.fold  | [4.0, 2.0
            lomb-scargle.fold      | [0.18348641526250
            lomb-scargle.fold      | , 1.1565447631492
            xcov-whole.fold        | [-3.0, -6.0, 7.0, 1.0, 16.0, -15.0, 0.0]
            xcorr-whole.fold       | [28, 49, 57]
            """)
    void theCommandInAnExamplesCommentRuns(String name, String printed) throws IOException {
        Outcome outcome = runComment(name, "--json");
        assertThat(outcome.err()).isEmpty();
        assertThat(outcome.out()).contains(printed);
    }

    @Test
    void pathsGiveTheBlackScholesPrice(@TempDir Path folder) throws IOException {
        String out = folder + "/prices.npz";
        assertThat(runComment("option-paths.fold", "--out", out)).isEqualTo(success(""));
        try (Sources sources = new Sources()) {
            double call = sources.array(out + ":call").getDouble();
            double error = sources.array(out + ":error").getDouble();
            assertThat(error).isCloseTo(0.1, within(0.01));
            assertThat(call).isCloseTo(9.4134, within(3 * error));
            assertThat(sources.array(out + ":asian").getDouble()).isBetween(0.5 * call, 0.6 * call);
            assertThat(sources.array(out + ":knock_out").getDouble()).isBetween(0.3 * call, 0.5 * call);
        }
    }

    private static Outcome runComment(String name, String... options) throws IOException {
        String command = Files.readAllLines(Path.of(EXAMPLES, name)).stream()
                .filter(line -> line.startsWith(COMMAND))
                .findFirst()
                .orElseThrow()
                .substring(COMMAND.length());
        return Outcome.of(Stream.of(
                        command.replace("examples/", EXAMPLES).replace("'", "").split(" "), options)
                .flatMap(Arrays::stream)
                .toArray(String[]::new));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            xcov.fold              | -4.5 -3 -1 -7
            xcov-global-means.fold | 0 0 -2 0.5
            xcov-hann.fold         | 0 -1 -0.75 1.5
            movmean.fold           | 4.5 3 5 4 6
            movstd.fold            | 1.4142135623731 2 1.15470053837925 0 0
            despike.fold           | 1 2 3 3 5 6 7 8 9
            """)
    void aWindowedExampleGivesItsValues(String name, String values, @TempDir Path folder) throws IOException {
        String out = folder + "/result.npy";
        assertThat(runComment(name, "--out", out)).isEqualTo(success(""));
        double[] expected = Arrays.stream(values.split(" "))
                .mapToDouble(Double::parseDouble)
                .toArray();
        try (Sources sources = new Sources()) {
            assertThat(sources.array(out).toDoubleArray()).containsExactly(expected, within(1e-12));
        }
    }

    @Test
    void theEquivalentsForMatlabUsersCompile() throws IOException {
        List<String> formulas = Pattern.compile("\\| `(\\w+(\\[[^`]*])? = [^`]*)` \\|\n")
                .matcher(Files.readString(Path.of("../docs/matlab-and-numpy.md")))
                .results()
                .map(match -> match.group(1))
                .toList();
        assertThat(formulas)
                .hasSize(16)
                .allSatisfy(formula ->
                        assertThat(Program.compile(formula).outputs()).hasSize(1));
    }

    @Test
    void theSweepRunsOnItsGeneratedInputs(@TempDir Path folder) {
        String inputs = folder + "/inputs.npz";
        String sums = folder + "/sums.npz";
        assertThat(Outcome.of("run", EXAMPLES + "sweep-inputs.fold", "n=50", "--out", inputs))
                .isEqualTo(success(""));
        String[] sweep = {
            "run",
            EXAMPLES + "sweep.fold",
            "B=" + inputs + ":B",
            "C=" + inputs + ":C",
            "D=" + inputs + ":D",
            "--out",
            sums
        };
        assertThat(Outcome.of(sweep)).isEqualTo(success(""));
        try (Sources sources = new Sources()) {
            double[] b = sources.array(inputs + ":B").toDoubleArray();
            double[] c = sources.array(inputs + ":C").toDoubleArray();
            double[] d = sources.array(inputs + ":D").toDoubleArray();
            double lastT = 10;
            double[] expected = new double[3];
            for (int i = 0; i < b.length; i++) {
                expected[0] += b[i] * c[i] * d[i] * lastT;
                expected[1] += b[i] * c[i] * Math.sin(d[i] * lastT);
                expected[2] += b[i] * Math.log1p(c[i] * d[i] * lastT);
            }
            for (int k = 0; k < expected.length; k++) {
                assertThat(sources.array(sums + ":A" + (k + 1)).getDouble(10_000))
                        .isCloseTo(expected[k], within(1e-3));
            }
        }
    }
}
