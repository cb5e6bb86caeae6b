package org.tailfold.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.tailfold.cli.Outcome.success;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tailfold.files.Sources;

class FindCommandsTest {
    private static final String PAIRS = "h = find(i in 0..2, j in 0..2: i + j == n)";

    private static Outcome run(String formula, String rest) {
        return Outcome.of(("run;-e;" + formula + ";--device;reference;" + rest.replace(' ', ';')).split(";"));
    }

    private static Outcome beal(String options) {
        return Outcome.of(("beal --device reference " + options).split(" "));
    }

    @Test
    void theTableNamesTheColumnsAndElidesRows() {
        assertThat(run(PAIRS, "n=3")).isEqualTo(success("h: i64[2, 2]\n  i  j\n  1  2\n  2  1\n"));
        assertThat(run(PAIRS, "n=9")).isEqualTo(success("h: i64[0, 2]\n"));
        assertThat(run("h = find(i in 0..n: true)", "n=99").out()).contains("5\n  ...\n   94\n");
    }

    @Test
    void filesHoldTheRows(@TempDir Path folder) {
        assertThat(run(PAIRS, "n=3 --out " + folder + "/some.npy")).isEqualTo(success(""));
        assertThat(run(PAIRS, "n=9 --out " + folder + "/none.npy")).isEqualTo(success(""));
        assertThat(run(PAIRS, "n=3 --out " + folder + "/alone.npz")).isEqualTo(success(""));
        assertThat(run(PAIRS + "\nk = len(h)", "n=3 --out " + folder + "/both.npz"))
                .isEqualTo(success(""));
        try (Sources sources = new Sources()) {
            assertThat(sources.array(folder + "/some.npy").toLongArray()).containsExactly(1, 2, 2, 1);
            assertThat(sources.array(folder + "/none.npy").shape()).containsExactly(0, 2);
            assertThat(sources.array(folder + "/alone.npz").shape()).containsExactly(2, 2);
            assertThat(sources.array(folder + "/both.npz:k").getLong()).isEqualTo(2);
        }
    }

    @Test
    void aWrongFormatIsRefusedBeforeTheSearch(@TempDir Path folder) {
        Outcome outcome = run("h = find(i in 0..1: 1 // i > 0)\nk = len(h)", "--out " + folder + "/h.npy");
        assertThat(outcome.status()).isEqualTo(2);
        assertThat(outcome.err()).contains("holds one output");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void bealListsCommonFactorsOnlyWhenAsked() {
        assertThat(beal("--bases 2..3 --exponents 3..5 --all --json").out())
                .contains("\"shape\": [2, 6], \"values\": [2, 3, 2, 3, 2, 4, 2, 4, 2, 4, 2, 5]");
        assertThat(beal("--bases 2..3 --exponents 3..5 --json"))
                .isEqualTo(success("{\"hits\": {\"dtype\": \"i64\", \"shape\": [0, 6], \"values\": []}}\n"));
        assertThat(beal("--bases 3..5 --exponents 2..2 --json").out()).contains("[3, 2, 4, 2, 5, 2]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --bases 5 --exponents 3..4                       | --bases takes a range
            --bases 1..5 --exponents 3..x                    | --exponents takes a range
            --bases 1..99999999999999999999 --exponents 3..4 | --bases takes a range
            --bases 1..5                                     | --exponents
            --bases 2..5 --exponents=-1..4                   | negative
            """)
    void bealRefusesBadRanges(String options, String words) {
        Outcome outcome = beal(options);
        assertThat(outcome.status()).isEqualTo(2);
        assertThat(outcome.err()).contains(words);
    }
}
