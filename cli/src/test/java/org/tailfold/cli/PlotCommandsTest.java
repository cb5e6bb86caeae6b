package org.tailfold.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.tailfold.cli.Outcome.success;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tailfold.files.Sources;

class PlotCommandsTest {
    private final Path folder;
    private final Path picture;

    PlotCommandsTest(@TempDir Path folder) {
        this.folder = folder;
        this.picture = folder.resolve("p.png");
    }

    @Test
    void aPlotGoesBesideTheTableTheFileOrJson() throws IOException {
        String[] run = {"run", "-e", "a[i in 0..2] = i * i", "--plot", picture.toString()};
        assertThat(Outcome.of(run).out()).startsWith("a: i64[3]");
        byte[] alone = Files.readAllBytes(picture);
        assertThat(ImageIO.read(picture.toFile()).getWidth()).isEqualTo(1200);

        Files.delete(picture);
        assertThat(Outcome.of(run[0], run[1], run[2], run[3], run[4], "--out", folder + "/a.npy"))
                .isEqualTo(success(""));
        assertThat(picture).hasBinaryContent(alone);
        try (Sources sources = new Sources()) {
            assertThat(sources.array(folder + "/a.npy").toLongArray()).containsExactly(0, 1, 4);
        }
        assertThat(Outcome.of(run[0], run[1], run[2], run[3], run[4], "--json").out())
                .contains("[0, 1, 4]");
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("a.npy", "p.png");
    }

    /** Each formula would run for days. */
    @ParameterizedTest
    @Timeout(60)
    @CsvSource(delimiter = '|', textBlock = """
            a = sum(k in 0..1e15: sin(k))                                      | p.png        | only scalars
            a[i in 0..300, j in 0..1, l in 0..1] = sum(k in 0..1e15: sin(k + i)) | p.png      | a would take 301 panels
            a[i in 0..1, j in 0..1, l in 0..1, m in 0..1] = sum(k in 0..1e15: sin(k + i)) | p.png | a has 4 axes
            a = find(k in 0..1e15: sin(k) > 2)                                 | p.png        | a is a find
            a[i in 0..1] = sum(k in 0..1e15: sin(k + i))                       | p.jpg        | must end in .png
            a[i in 0..1] = sum(k in 0..1e15: sin(k + i))                       | absent/p.png | no such file or folder
            """)
    void whatCannotBePlottedIsRefusedBeforeTheWork(String formula, String path, String words) {
        Outcome outcome = Outcome.of("run", "-e", formula, "--plot", folder + "/" + path, "--out", folder + "/a.npz");
        assertThat(outcome.status()).isEqualTo(2);
        assertThat(outcome.err()).contains(path, words);
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aFailureLeavesAnOldPictureAndNoPartialOne() throws IOException {
        Files.writeString(picture, "old");
        assertThat(Outcome.of("run", "-e", "a[i in 0..2] = 1 // i", "--plot", picture.toString())
                        .status())
                .isEqualTo(2);
        assertThat(Outcome.of("run", "-e", "a[i in 0..2] = i", "--plot", picture.toString(), "--out", "a.unknown")
                        .status())
                .isEqualTo(2);
        assertThat(picture).hasContent("old");
        assertThat(folder.toFile().list()).containsExactly("p.png");
    }

    @Test
    void aPlotNeverOverwritesAnInput() throws IOException {
        Path data = folder.resolve("x.npy");
        Outcome.of("run", "-e", "x[i in 0..2] = i", "--out", data.toString());
        Files.createSymbolicLink(picture, data);
        byte[] before = Files.readAllBytes(data);
        assertThat(Outcome.of("run", "-e", "y[i] = x[i]", "x=" + data, "--plot", picture.toString())
                        .err())
                .contains("never overwrites");
        assertThat(data).hasBinaryContent(before);
    }

    @Test
    void theExampleOfADriftingDelayIsFollowedAndDrawn() throws IOException {
        String signals = folder + "/signals.npz";
        String peaks = folder + "/peaks.npz";
        Outcome.of("run", "../examples/drifting-delay.fold", "n=20000", "--out", signals);
        assertThat(Outcome.of(
                        "xcov",
                        signals + ":x",
                        signals + ":y",
                        "--max-lag=60",
                        "--window=400",
                        "--hop=3500",
                        "--peak",
                        "--out=" + peaks,
                        "--plot=" + picture))
                .isEqualTo(success(""));
        try (Sources sources = new Sources()) {
            assertThat(sources.array(peaks + ":lag").getDouble(1)).isEqualTo(40);
            assertThat(sources.array(peaks + ":lag").getDouble(3)).isEqualTo(-20);
        }
        assertThat(ImageIO.read(picture.toFile()).getWidth()).isEqualTo(1200);
    }
}
