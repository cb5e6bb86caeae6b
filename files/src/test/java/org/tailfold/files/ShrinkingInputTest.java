package org.tailfold.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.Device;
import org.tailfold.Engine;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

class ShrinkingInputTest {
    private static final int LENGTH = 100_000;

    @AutoClose
    private final Sources sources = new Sources();

    @AutoClose
    private final Folder folder;

    ShrinkingInputTest(@TempDir Path path) {
        this.folder = new Folder(path);
    }

    /** Within the last page a read gives zeros, and past it a fault. */
    @ParameterizedTest
    @ValueSource(ints = {8, 8 * LENGTH})
    void theErrorNamesTheFile(int lostBytes) throws IOException {
        Path file = folder.compute("x[i in 0..<" + LENGTH + "] = 1.0", "x.npy");
        Tensor x = sources.array(file.toString());
        assertThat(sum(x)).isEqualTo(LENGTH);
        try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
            open.setLength(open.length() - lostBytes);
        }
        assertThatThrownBy(() -> sum(x))
                .isInstanceOf(FileException.class)
                .hasMessageContaining("cannot read " + file + ": it shrank");
    }

    @Test
    void aFileThatWasDecodedOrReplacedByAnotherIsNoFault() throws IOException {
        Path table = folder.compute("x[i in 0..3] = 1.0", "x.csv");
        Tensor decoded = sources.array(table + ":x");
        Files.writeString(table, "");
        Tensor mapped =
                sources.array(folder.compute("x[i in 0..3] = 2.0", "x.npy").toString());
        folder.compute("x = 1", "x.npy");
        assertThat(sum(decoded)).isEqualTo(4);
        assertThat(sum(mapped)).isEqualTo(8);
    }

    private double sum(Tensor x) {
        try (Engine engine = Engine.open(Device.cpu());
                Results results =
                        sources.guard(() -> engine.run(Program.compile("s = sum(i: x[i])"), Map.of("x", x)))) {
            return results.get("s").getDouble();
        }
    }
}
