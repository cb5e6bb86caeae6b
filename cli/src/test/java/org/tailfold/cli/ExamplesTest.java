package org.tailfold.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.tailfold.cli.Outcome.success;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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
            """)
    void theCommandInAnExamplesCommentRuns(String name, String printed) throws IOException {
        String command = Files.readAllLines(Path.of(EXAMPLES, name)).stream()
                .filter(line -> line.startsWith(COMMAND))
                .findFirst()
                .orElseThrow()
                .substring(COMMAND.length());
        Outcome outcome = Outcome.of((command.replace("examples/", EXAMPLES) + " --json").split(" "));
        assertThat(outcome.err()).isEmpty();
        assertThat(outcome.out()).contains(printed);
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
