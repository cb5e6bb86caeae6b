package org.tailfold.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.tailfold.cli.Outcome.success;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.Tensor;

class CommandsTest {
    @Test
    void jsonHoldsEveryTypeAndSpecialValue() {
        String formula =
                "m[i in 0..1, j in 0..1] = 2 * i + j; s = f32(0.1); b[i] = x[i] > 0; y[i] = x[i]; e[i in 1..0] = i";
        assertThat(Outcome.of("run", "-e", formula, "x=[nan,inf,-inf,-0.0,1e300]", "--json"))
                .isEqualTo(success("""
                {"m": {"dtype": "i64", "shape": [2, 2], "values": [0, 1, 2, 3]},
                 "s": {"dtype": "f32", "shape": [], "values": [0.1]},
                 "b": {"dtype": "bool", "shape": [5], "values": [false, true, false, false, true]},
                 "y": {"dtype": "f64", "shape": [5], "values": ["NaN", "Infinity", "-Infinity", -0.0, 1.0E300]},
                 "e": {"dtype": "i64", "shape": [0], "values": []}}
                """));
    }

    @Test
    void jsonElidesNothing() {
        assertThat(Outcome.of("run", "-e", "x[i in 0..<10000] = i", "--json").out())
                .contains("4095, 4096, 4097")
                .endsWith("9998, 9999]}}\n");
    }

    @Test
    void anF32SurvivesAReaderThatParsesDoubles() {
        float hardest = 7.038531e-26f;
        String text = NumberText.of(Tensor.of(new float[] {hardest})).getFirst();
        assertThat((float) Double.parseDouble(text)).isEqualTo(hardest);
    }

    @Test
    void theTableShowsIndexValuesAndTheEndsOfLongArrays() {
        String formula = """
                n = 3; half = 0.5
                a[t in 0..1000 by 10] = t; b[t in 0..1000 by 10] = t > 20
                m[lag in -1..0, k in 0..<100] = lag * k
                cube[i in 0..0, j in 1..2, k in 5..5] = j
                none[i in 1..0] = i
                """;
        assertThat(Outcome.of("run", "-e", formula)).isEqualTo(success("""
                n = 3
                half = 0.5

                a: i64[101], b: bool[101]
                     t     a      b
                     0     0  false
                    10    10  false
                    20    20  false
                    30    30   true
                    40    40   true
                    50    50   true
                   ...   ...    ...
                   950   950   true
                   960   960   true
                   970   970   true
                   980   980   true
                   990   990   true
                  1000  1000   true

                m: i64[2, 100]
                  lag \\ k  0   1   2  ...   97   98   99
                       -1  0  -1  -2  ...  -97  -98  -99
                        0  0   0   0  ...    0    0    0

                cube: i64[1, 2, 1]
                  i  j  k  cube
                  0  1  5     1
                  0  2  5     2

                none: i64[0]
                """));
    }

    @Test
    void optionsAndBindingsComeInAnyOrder(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("k=1.fold"), "param k = 1\ns = k * sum(i: x[i])");
        assertThat(Outcome.of(
                        "run", "--threads", "1", "k=-2", "--math=exact", file.toString(), "--memory", "1M", "x=[1,2]"))
                .isEqualTo(success("s = -6\n"));
    }

    @ParameterizedTest
    @CsvSource({"x.npy, [::-2]", "x.npz, :x[::-2]"})
    void oneRunReadsWhatAnotherWrote(String name, String part, @TempDir Path folder) {
        String path = folder.resolve(name).toString();
        assertThat(Outcome.of("run", "-e", "x[i in 0..4] = i * i", "--out", path))
                .isEqualTo(success(""));
        assertThat(Outcome.of("run", "-e", "s = sum(i: x[i])", "x=" + path + part))
                .isEqualTo(success("s = 20\n"));
    }

    @Test
    void aResultCanBeWrittenAndPrinted(@TempDir Path folder) {
        Path path = folder.resolve("x.npy");
        assertThat(Outcome.of("run", "-e", "x = 7", "--out", path.toString(), "--json")
                        .out())
                .contains("[7]");
        assertThat(Outcome.of("run", "-e", "y = x", "x=" + path)).isEqualTo(success("y = 7\n"));
    }

    @Test
    void explainPrintsThePlanAndOnRequestTheKernels(@TempDir Path folder) {
        String formula = "total = sum(i: x[i])";
        Outcome plan = Outcome.of("explain", "-e", formula, "x=[1.5,2]", "--out", folder + "/x.npy");
        assertThat(plan.status()).isZero();
        assertThat(plan.out()).contains("total");
        assertThat(Outcome.of("explain", "-e", formula, "x=[1.5,2]", "--source").out())
                .startsWith(plan.out())
                .hasSizeGreaterThan(plan.out().length() + 10);
        assertThat(Outcome.of("explain", "-e", formula, "x=[1.5,2]", "--passes").out())
                .startsWith(plan.out())
                .containsSubsequence("Pass: lower", "total[]", "Pass: fuse into stages");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void devicesNamesEveryBackEnd() {
        assertThat(Outcome.of("devices").out()).containsSubsequence("cpu ", "\ncuda", "\nopencl", "\nreference");
    }

    @ParameterizedTest
    @ValueSource(strings = {"run", "explain", "devices"})
    void eachCommandsHelpHasAnExample(String command) {
        assertThat(Outcome.of("--help").out()).contains("  " + command + " ");
        assertThat(Outcome.of(command, "--help").out()).contains("Example:\n  tailfold " + command);
    }

    @ParameterizedTest
    @CsvSource({"100, 100", "2k, 2048", "512M, 536870912", "1.5GiB, 1610612736", "8GB, 8589934592"})
    void sizesArePowersOf1024(String text, long bytes) {
        assertThat(ByteSize.parse(text)).isEqualTo(bytes);
    }

    @Test
    void progressShowsTheShareAndTheTimeLeft() {
        ProgressLine.Sample resumed = new ProgressLine.Sample(1, 0.5, 5e12, 1200);
        assertThat(ProgressLine.render(resumed, new ProgressLine.Sample(1001, 0.6, 6e12, 1234), 1002))
                .isEqualTo("[############        ] 60%  0:16:42, 1:06:40 left, 1.0e+09 tests/s, 1,234 hits");
        ProgressLine.Sample start = new ProgressLine.Sample(1, 0, 0, 0);
        assertThat(ProgressLine.render(start, start, 2)).endsWith("] 0%  0:00:02");
    }
}
