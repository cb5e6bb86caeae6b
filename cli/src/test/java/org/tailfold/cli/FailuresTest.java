package org.tailfold.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FailuresTest {
    /** Spaces separate the arguments, and an underscore is a space within one. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            rn                                                 | commands are run, explain
            run                                                | no formula
            run absent.fold                                    | absent.fold: no such file
            run -e                                             | -e
            run -e a=1 b.fold                                  | 'b.fold' is not NAME=VALUE
            run -e a=x x=1 x=2                                 | x is bound twice
            run -e a=signal                                    | signal
            run -e param_steps=1;a=steps step=2                | steps
            run -e a=x x=absent.npy                            | binding x: cannot read absent.npy
            run -e a=x x=[1,                                   | binding x: expected a number
            run -e a=x x=@secret                               | '@secret' is not a number
            run -e a=1 --jsn                                   | --json
            run -e a=1 --device gpu                            | unknown device 'gpu'
            run -e a=1 --device cuda:99                        | cuda
            run -e a=1 --math sloppy                           | accurate, fast or exact
            run -e a=1 --threads 0                             | threads must be 1 or more
            run -e a=1 --threads many                          | --threads
            run -e a=1 --memory lots                           | 512M
            run -e a=1 --memory 0                              | above 0
            run -e a=1;b=2 --out two.npy                       | write an .npz
            run -e a[i_in_0..9999]=i --memory 1K               | memory
            run -e m[i_in_0..<10000000,j_in_0..<10000000]=i*j  | memory
            run -e a=sum(i:x[i]) x=[9223372036854775807,1]     | overflow
            explain -e a=signal                                | signal
            """)
    void aFaultOfTheUsersNamesItsCauseAndExitsWith2(String commandLine, String words) {
        String[] args = commandLine.split(" ", -1);
        for (int i = 0; i < args.length; i++) {
            args[i] = args[i].replace('_', ' ');
        }
        Outcome outcome = Outcome.of(args);
        assertThat(outcome.err()).containsIgnoringCase(words).doesNotContain("\tat ", "Exception");
        assertThat(outcome.status()).isEqualTo(2);
        assertThat(outcome.out()).isEmpty();
    }

    @Test
    void noCommandListsTheCommands() {
        Outcome outcome = Outcome.of();
        assertThat(outcome.status()).isEqualTo(2);
        assertThat(outcome.err()).contains("run", "explain", "devices");
    }

    @Test
    void aFaultInAFormulaHasItsFileLineAndCaret(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("bad.fold"), "a = 1\nb = sinn(a)\n");
        assertThat(Outcome.of("run", file.toString()).err())
                .startsWith(file + ":2:5: ")
                .contains("b = sinn(a)\n    ^");
    }

    @Test
    void aFormulaFileMustBeText(@TempDir Path folder) throws IOException {
        Path file = Files.write(folder.resolve("x.npy"), new byte[] {(byte) 0x93, 'N'});
        assertThat(Outcome.of("run", file.toString()).err()).contains("not UTF-8 text");
    }

    @Test
    void anOutputOverwritesNeitherDataNorTheFormula(@TempDir Path folder) throws IOException {
        String data = folder + "/x.npy";
        Outcome.of("run", "-e", "x = 7", "--out", data);
        assertThat(Outcome.of("run", "-e", "y = x", "x=" + data, "--out", data).err())
                .contains("never overwrites");
        Path formula = Files.writeString(folder.resolve("formula.npy"), "a = 1");
        assertThat(Outcome.of("run", formula.toString(), "--out", formula.toString())
                        .status())
                .isEqualTo(2);
        assertThat(formula).hasContent("a = 1");
    }

    @Test
    void aFailedWriteToStandardOutputIsNoSuccess() throws IOException {
        Writer closed = Writer.nullWriter();
        closed.close();
        StringWriter err = new StringWriter();
        assertThat(Main.run(new PrintWriter(closed), new PrintWriter(err), "run", "-e", "a = 1"))
                .isEqualTo(1);
        assertThat(err.toString()).contains("standard output");
    }

    @Test
    void unexpectedFailuresTakeOneLine() {
        StringWriter err = new StringWriter();
        assertThat(Failures.report(new OutOfMemoryError("Java heap space"), new PrintWriter(err)))
                .isEqualTo(2);
        assertThat(Failures.report(new IllegalStateException("a bug"), new PrintWriter(err)))
                .isEqualTo(1);
        assertThat(err.toString()).hasLineCount(2).containsSubsequence("out of memory", "internal error", "a bug");
    }
}
