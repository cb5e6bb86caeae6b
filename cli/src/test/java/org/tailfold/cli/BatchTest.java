package org.tailfold.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tailfold.files.Sources;

@Timeout(120)
class BatchTest {
    private static final String DOUBLE = "run -e y[i]=2*x[i] ";

    private final BatchFolder folder;

    BatchTest(@TempDir Path root) {
        this.folder = new BatchFolder(root);
    }

    @Test
    void anotherWordInBracesIsPointedOutUnlessAFileHasIt() throws IOException {
        folder.save("in/a.npy", 1);
        folder.save("in/{odd}.npy", 5);
        String run = "run -e y=sum(i:x[i]) x=@";

        for (String command : List.of(
                run + "in/{file}.npy --out @out/{file}.npy",
                run + "{file}/{name}.npy",
                run + "in/a.npy:{file}",
                "explain -e y=x x=@in/{file}.npy",
                "xcov @in/{file}.mat:rec.data --max-lag 1 --window 2")) {
            Outcome outcome = folder.run(command);
            assertThat(outcome.status()).isEqualTo(Failures.FAULT);
            assertThat(outcome.err()).endsWith("; only {name} stands for a dataset's name, and {file} is plain text\n");
        }
        assertThat(folder.run(run + "in/{odd}.npy").out()).isEqualTo("y = 5\n");
        assertThat(folder.run(run + "in/{odd}.npy[7]").err()).isNotEmpty().doesNotContain("{name}");
    }

    @Test
    void oneCorruptFileOf200IsNamedAndTheRestAreWritten() throws IOException {
        for (int n = 0; n < 200; n++) {
            folder.save("data/d" + n + ".npy", n, 1);
        }
        Files.writeString(folder.resolve("data/d77.npy"), "not an array");
        String command = DOUBLE + "x=@data/{name}.npy --out @out/{name}.npy";
        Outcome outcome = folder.run(command);
        assertThat(outcome.status()).isEqualTo(2);
        assertThat(outcome.out()).isEmpty();
        assertThat(outcome.err())
                .startsWith("Datasets: 200 found, 200 to do.\n")
                .contains("199 computed, 0 already done, 1 failed:\n  d77: binding x: cannot read data/d77.npy: ");
        assertThat(folder.list("out")).hasSize(200).contains(".tailfold-batch").doesNotContain("d77.npy");
        for (int n = 0; n < 200; n++) {
            if (n != 77) {
                assertThat(folder.load("out/d" + n + ".npy")).containsExactly(2L * n, 2);
            }
        }

        folder.save("data/d77.npy", 5);
        Outcome mended = folder.run(command);
        assertThat(mended.err()).endsWith("1 computed, 199 already done, 0 failed.\n");
        assertThat(mended.status()).isZero();
    }

    @Test
    void aFailureInTheComputationLeavesTheOldOutput() throws IOException {
        folder.save("a.npy", 0);
        folder.save("b.npy", 3);
        folder.save("out/a.npy", 42);
        assertThat(folder.run("run -e y[i]=6//x[i] x=@{name}.npy --out @out/{name}.npy")
                        .err())
                .containsSubsequence("1 failed:\n  a: ", "zero");
        assertThat(folder.load("out/a.npy")).containsExactly(42);
        assertThat(folder.load("out/b.npy")).containsExactly(2);
        assertThat(folder.list("out")).containsExactly(".tailfold-batch", "a.npy", "b.npy");
    }

    @Test
    void theNameMayBeAFolderAndMayRepeat() throws IOException {
        folder.save("runs/a/a-x.npy", 1, 2, 4, 3);
        folder.save("runs/b/b-x.npy", 2, 4, 8, 6);
        folder.save("runs/c/other.npy", 0);
        folder.save("y.npy", 1, 2, 4, 3);
        Outcome outcome = folder.run("xcov @runs/{name}/{name}-x.npy @y.npy --max-lag 1 --window 8"
                + " --out @out/{name}/c.npz --plot @plots/{name}.png");
        assertThat(outcome.err()).endsWith("2 computed, 0 already done, 0 failed.\n");
        assertThat(folder.list("plots")).containsExactly(".tailfold-batch", "a.png", "b.png");
        try (Sources sources = new Sources()) {
            assertThat(sources.array(folder.resolve("out/b/c.npz") + ":c").getDouble(1, 0))
                    .isCloseTo(10 / 3.0, within(1e-12));
        }
    }

    @Test
    void aDatasetThatLacksOneOfItsFilesFailsByName() throws IOException {
        for (String file : List.of("a", "a-ref", "b", "c-ref")) {
            folder.save(file + ".npy", file.length());
        }
        Outcome outcome = folder.run("run -e s=x[0]+y[0] x=@{name}.npy y=@{name}-ref.npy");
        assertThat(outcome.out()).isEqualTo("==> a <==\ns = 6\n");
        assertThat(outcome.err())
                .contains("b: cannot read b-ref.npy: no such file", "c: cannot read c.npy")
                .doesNotContain("a-ref");
    }

    @Test
    void matchedTextIsOnlyText() throws IOException {
        List<String> names =
                List.of("a[0]", "a.npy[1]", "a.npy:x", "a", "{name}", "$1 \\d*", "größe", "two\nlines", "7");
        for (int n = 0; n < names.size(); n++) {
            folder.save("in (1)+[x]/" + names.get(n) + ".npy", -1, n);
        }
        folder.save("in (1)+[x]/._a.npy");
        String[] command = {
            "run",
            "-e",
            "y[i] = x[i]",
            "x=" + folder.root() + "/in (1)+[x]/{name}.npy[1:]",
            "--out",
            folder.root() + "/out/{name}.npy"
        };
        assertThat(Outcome.of(command).err()).endsWith("9 computed, 0 already done, 0 failed.\n");
        for (int n = 0; n < names.size(); n++) {
            assertThat(folder.load("out/" + names.get(n) + ".npy")).containsExactly(n);
        }
        assertThat(Outcome.of(command).err()).contains("9 already done");
    }

    @Test
    void theNameMayChooseTheArrayAndIsNoSliceThere() throws IOException {
        folder.run("run -e a=1;b[i]=x[i] x=[2,3] --out @a.npz");
        Files.copy(folder.resolve("a.npz"), folder.resolve("b[0].npz"));
        Outcome outcome = folder.run("run -e s=x x=@{name}.npz:{name}");
        assertThat(outcome.out()).isEqualTo("==> a <==\ns = 1\n");
        assertThat(outcome.err()).contains("no array 'b[0]'");
    }

    @Test
    void jsonHoldsEveryDatasetUnderItsNameOnEveryRun() throws IOException {
        folder.save("a\".npy", 1);
        folder.save("b.npy", 2);
        for (int run = 0; run < 2; run++) {
            assertThat(folder.run(DOUBLE + "x=@{name}.npy --json --out @out/{name}.npy")
                            .out())
                    .isEqualToIgnoringWhitespace("""
                            {"a\\u0022": {"y": {"dtype": "i64", "shape": [1], "values": [2]}},
                             "b": {"y": {"dtype": "i64", "shape": [1], "values": [4]}}}
                            """);
        }
    }

    @Test
    void resultsThatFitTheMemoryOnlyOneAtATimeOrOnlyInTheirFileAreComputed() throws IOException {
        for (int n = 0; n < 8; n++) {
            folder.save(n + ".npy", n);
        }
        String[] command = {
            "run", "-e", "y[i in 0..<100000] = i + x[0]", "x=" + folder.root() + "/{name}.npy", "--memory=1M", "--json"
        };
        assertThat(Outcome.of(command).err()).endsWith("8 computed, 0 already done, 0 failed.\n");
        command[4] = "--memory=100K";
        command[5] = "--out=" + folder.root() + "/out/{name}.npy";
        assertThat(Outcome.of(command).err()).endsWith("8 computed, 0 already done, 0 failed.\n");
        assertThat(folder.load("out/7.npy[-1]")).containsExactly(100_006);
    }

    @Test
    void largeResultsKeepNothingOfTheDatasetsBefore() throws IOException {
        for (int n = 10; n < 22; n++) {
            folder.save(n + ".npy", n == 17 ? 0 : n, n == 19 ? 2_200_001 : 2_200_000);
        }
        Files.writeString(folder.resolve("f.fold"), "y[b in 0..<x[1]] = sum(i in 0..1 if i + x[0] == b: 600 // x[0])");
        Outcome outcome = folder.run("run @f.fold x=@{name}.npy --out @out/{name}.npy --device cpu");
        assertThat(outcome.err()).contains("11 computed, 0 already done, 1 failed:\n  17: ");
        for (int n : new int[] {10, 11, 12, 13, 14, 15, 16, 18, 19, 20, 21}) {
            long[] expected = new long[n == 19 ? 2_200_001 : 2_200_000];
            expected[n] = expected[n + 1] = 600 / n;
            assertThat(Arrays.mismatch(folder.load("out/" + n + ".npy"), expected))
                    .as("dataset " + n)
                    .isEqualTo(-1);
        }
    }

    @Test
    void explainTakesTheFirstDataset() throws IOException {
        folder.save("a.npy", 1, 2, 3);
        assertThat(folder.run("explain -e y[i]=x[i] x=@{name}.npy --out @out/{name}.npy"))
                .isEqualTo(folder.run("explain -e y[i]=x[i] x=@a.npy"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            x=@absent/{name}.npy                     | no file matches 'absent/{name}.npy'
            x=@{name}.mat:x                          | no file matches
            x=@a.npy:{name}                          | must be in the path
            x=@{name}.npy[{name}]                    | cannot stand in a slice
            x=@{name}.npy --out @out.npy             | put {name} in that path
            x=@{name}.npy --plot @out.png            | put {name} in that path
            x=@a.npy --out @{name}.npz               | no source does
            x=@{name}.npy --out @out/{name}.doc      | tailfold: cannot write a.doc: its extension
            x=@{name}.npy --plot @out/{name}.jpg     | tailfold: cannot write a.jpg
            x=@{name}.npy w=@absent.npy              | tailfold: binding w
            x=@{name}.npy z=1                        | a, b:
            x=@{name}.npy --out @a.npy/{name}.npy    | b: cannot write a.npy/b.npy: Not a directory
            x=@{name}.npy --out @{name}.npy          | never overwrites an input
            """)
    void aFaultIsNamedAndWritesNothing(String arguments, String words) throws IOException {
        folder.save("a.npy", 1);
        folder.save("b.npy", 2);
        Outcome outcome = folder.run(DOUBLE + arguments);
        assertThat(outcome.err()).contains(words).doesNotContain(".part");
        assertThat(outcome.status()).isEqualTo(2);
        assertThat(folder.list("")).containsExactly("a.npy", "b.npy");
        assertThat(folder.load("a.npy")).containsExactly(1);
    }
}
