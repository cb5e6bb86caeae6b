package org.tailfold.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.files.format.PartialFile;

/** What {@code --out} does with the files that it finds. */
class OverwriteTest {
    private final BatchFolder folder;

    OverwriteTest(@TempDir Path root) throws IOException {
        this.folder = new BatchFolder(root);
        folder.save("x.npy", 1, 2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -e y[i]=2*x[i] x=@x.npy --out @x.npz                           | raw
            -e y[i]=2*x[i] x=@{name}.npy --out @{name}.npz                 | raw
            -e y[i]=2*x[i];f=find(i:x[i]>1) x=@x.npy --out @x.npz          | raw
            -e y[i]=2*x[i];f=find(i:x[i]>1) x=@x.npy --out @x.npz          | y_raw
            """)
    void anotherProgramsArraysAreLostOnlyOnRequest(String arguments, String other) throws IOException {
        zip("y", "y_i", other);
        Outcome refused = folder.run("run " + arguments);
        assertThat(refused.status()).isEqualTo(2);
        assertThat(refused.err()).contains("cannot write x.npz", "holds " + other + ", which", "--overwrite");
        assertThat(folder.load("x.npz:" + other)).containsExactly(1, 2);
        assertThat(folder.list("")).containsExactly("x.npy", "x.npz");

        assertThat(folder.run("run --overwrite " + arguments).status()).isZero();
        assertThat(folder.load("x.npz:y")).containsExactly(2, 4);
    }

    @Test
    void aFileWhoseArraysAreAllWrittenIsReplaced() throws IOException {
        zip("y", "y_i");
        assertThat(folder.run("run -e y[i]=2*x[i] x=@x.npy --out @x.npz")).isEqualTo(Outcome.success(""));
        assertThat(folder.load("x.npz:y")).containsExactly(2, 4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"out.npz", "out.mat", "out.h5"})
    void anEmptyFileAndAnEarlierResultAreReplaced(String name) throws IOException {
        Files.createFile(folder.resolve(name));
        assertThat(folder.run("run -e a=1 --out @" + name)).isEqualTo(Outcome.success(""));
        assertThat(folder.run("run -e b=2 --out @" + name)).isEqualTo(Outcome.success(""));
        assertThat(folder.load(name)).containsExactly(2);
    }

    @Test
    void aResultWhoseHeaderStatesNoSizeIsReplaced() throws IOException {
        folder.run("run -e a=1 --out @out.mat");
        byte[] file = Files.readAllBytes(folder.resolve("out.mat"));
        byte[] header =
                "%-116s".formatted("MATLAB 5.0 MAT-file, written by Tailfold").getBytes(US_ASCII);
        System.arraycopy(header, 0, file, 0, header.length);
        Files.write(folder.resolve("out.mat"), file);
        assertThat(folder.run("run -e b=2 --out @out.mat")).isEqualTo(Outcome.success(""));
    }

    @Test
    void aFileWhoseArraysCannotBeListedIsKept() throws IOException {
        Files.writeString(folder.resolve("out.mat"), "# Created by Octave 7.3.0\n# name: a\n# type: scalar\n1\n");
        assertThat(folder.run("run -e b=2 --out @out.mat").err()).contains("cannot be listed", "--overwrite");
        assertThat(folder.resolve("out.mat")).content().contains("name: a");
    }

    @Test
    void aRunRemovesThePartialFileOfAKilledRunButNotOfALiveOne() throws IOException {
        Path killed = abandon("out.npy");
        Path ofAnotherOutput = abandon("other.npy");
        try (PartialFile live = PartialFile.replacing(folder.resolve("out.npy"), List.of())) {
            assertThat(folder.run("run -e b=2 --out @out.npy --checkpoint @ck")).isEqualTo(Outcome.success(""));
            assertThat(live.path()).exists();
        }
        assertThat(killed).doesNotExist();
        assertThat(ofAnotherOutput).exists();
    }

    private Path abandon(String output) throws IOException {
        try (PartialFile partial = PartialFile.replacing(folder.resolve(output), List.of())) {
            return partial.handOver();
        }
    }

    private void zip(String... names) throws IOException {
        try (ZipOutputStream archive = new ZipOutputStream(Files.newOutputStream(folder.resolve("x.npz")))) {
            for (String name : names) {
                archive.putNextEntry(new ZipEntry(name + ".npy"));
                Files.copy(folder.resolve("x.npy"), archive);
            }
        }
    }
}
