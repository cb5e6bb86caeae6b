package org.tailfold.files;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.zip.ZipEntry.DEFLATED;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.Tensor;

/** Any input gives a result or a FileException, without hanging and in little memory. */
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FuzzTest {
    private static final int CASES = Integer.getInteger("tailfold.fuzz.cases", 250);
    private static final long MOST_BYTES = 64 << 20;
    private static final byte[] TELLING_BYTES = "\0\1\177,;\t\n\"#.-9e ".getBytes(UTF_8);
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private final Random random = new Random(1);
    private final Path path;

    @AutoClose
    private final Folder folder;

    FuzzTest(@TempDir Path path) {
        this.path = path;
        this.folder = new Folder(path);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "x.npy",
                "stored.npz",
                "deflated.npz",
                "four.mat",
                "five.mat",
                "deflated.mat",
                "seven.mat",
                "x.h5",
                "complex.npy",
                "complex.h5",
                "complex.mat",
                "complex-narrow.mat",
                "complex-deflated.mat",
                "complex-seven.mat",
                "records.npy",
                "x.edf",
                "x.wav",
                "long.wav",
                "x.csv",
                "x.txt"
            })
    void damagedFiles(String name) throws IOException {
        survivesDamage(name, sample(name));
    }

    @Test
    void damagedStructsCellsAndRecords() throws IOException, InterruptedException {
        Tools.python("write_parts.py", path);
        for (String name : List.of("parts.mat", "deflated-parts.mat", "parts73.mat", "records.h5", "records.npz")) {
            survivesDamage(name, Files.readAllBytes(path.resolve(name)));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "snappy", "zstd", "gzip", "lz4", "version2", "polars", "older", "types"})
    void damagedParquet(String form) throws IOException {
        survivesDamage("x.parquet", ParquetTest.bytes(form + ".parquet"));
    }

    private void survivesDamage(String name, byte[] sound) throws IOException {
        for (int i = 0; i < CASES; i++) {
            byte[] damaged = damage(sound);
            Path file = folder.write(name, damaged);
            String input = HexFormat.of().formatHex(damaged);
            survive(input, () -> read(file.toString()));
            survive(input, () -> ArrayInfo.list(file).forEach(array -> read(file + ":" + array.name())));
        }
    }

    @Test
    void garbledSources() throws IOException {
        folder.write("x.npy", sample("x.npy"));
        folder.write("x.csv", sample("x.csv"));
        List<String> starts = List.of(path + "/x.npy", path + "/x.csv", path + "/x.npy:u8(", path + "/x.csv:a", "");
        List<String> pieces = List.of(
                "[",
                "[",
                "]",
                "]",
                ":",
                ":",
                ",",
                "(",
                ")",
                "...",
                "-",
                "0",
                "1",
                "99999999999999999999",
                "F",
                " ",
                "f32",
                "c64",
                "+",
                "j",
                "\0",
                "é",
                ".",
                "e");
        for (int i = 0; i < 5 * CASES; i++) {
            String source = starts.get(random.nextInt(starts.size()))
                    + random.ints(random.nextInt(8), 0, pieces.size())
                            .mapToObj(pieces::get)
                            .collect(Collectors.joining());
            survive(source, () -> read(source));
        }
    }

    private static void read(String source) {
        try (Sources sources = new Sources()) {
            if (sources.value(source) instanceof Tensor array) {
                assertThat(array.segment().byteSize()).isLessThan(MOST_BYTES);
                assertThat(array.parts().toDoubleArray())
                        .hasSize((int) array.parts().size());
            }
        }
    }

    private static void survive(String input, Runnable reading) {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        try {
            reading.run();
        } catch (FileException refusal) {
            assertThat(refusal.getMessage()).as(input).doesNotContain("Exception", "java.");
        } catch (RuntimeException crash) {
            throw new AssertionError(input, crash);
        }
        assertThat(THREADS.getCurrentThreadAllocatedBytes() - before).as(input).isLessThan(MOST_BYTES);
    }

    private byte[] damage(byte[] sound) {
        byte[] bytes = random.nextInt(8) == 0 ? Arrays.copyOf(sound, 1 + random.nextInt(sound.length)) : sound.clone();
        for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
            int at = random.nextInt(bytes.length);
            byte value = random.nextBoolean()
                    ? TELLING_BYTES[random.nextInt(TELLING_BYTES.length)]
                    : (byte) (random.nextBoolean() ? -1 : random.nextInt());
            Arrays.fill(bytes, at, Math.min(bytes.length, at + (1 << random.nextInt(4))), value);
        }
        return bytes;
    }

    private byte[] sample(String name) throws IOException {
        String formula = "x[i in 0..1, j in 0..2] = i > j; none[k in 0..<0] = 0.5";
        String complex = "z[i in 0..2] = c64(i + 1j)";
        return switch (name) {
            case "complex.npy", "complex.h5", "complex.mat" -> Files.readAllBytes(folder.compute(complex, name));
            case "complex-narrow.mat" -> Samples.complexMat5(LITTLE_ENDIAN, false, 6, "0100 0200", "03 04");
            case "complex-deflated.mat" -> Samples.complexMat5(BIG_ENDIAN, true, 10, "0001 0002", "03 04");
            case "complex-seven.mat" -> Files.readAllBytes(folder.computeMat73(complex, name));
            case "x.npy" -> NumpyFiles.npy("'>i2'", "(2, 3)", new byte[12]);
            case "stored.npz" -> NumpyFiles.zip64(NumpyFiles.counting("(3,)", 3));
            case "deflated.npz" -> NumpyFiles.npz(DEFLATED, Map.of("x", NumpyFiles.counting("(3,)", 3)));
            case "four.mat" -> Samples.mat4(BIG_ENDIAN, 1030, 1, 2, "0001 0002");
            case "five.mat" -> Samples.mat5(LITTLE_ENDIAN, false, 6, 2, 2, "01 02");
            case "deflated.mat" -> Samples.mat5(BIG_ENDIAN, true, 6, 3, 2, "0001 0002");
            case "seven.mat" -> Files.readAllBytes(folder.computeMat73(formula, name));
            case "x.h5" -> Files.readAllBytes(folder.compute(formula, name));
            case "records.npy" -> NumpyFiles.npy("[('a', '>i2', (2,)), ('b', [('c', '|u1')])]", "(2,)", new byte[10]);
            case "x.edf" -> Samples.pausedEdf();
            case "x.wav" -> Samples.wav("RIFF", 1, 2, 3, "000001 000002");
            case "long.wav" -> Samples.wav("RF64", 3, 1, 4, "00000001");
            case "x.csv" -> "Run 7\n\na,\"b\",c\n1,2.5,NA\n# note\n3,4e1,5\n".getBytes(UTF_8);
            default -> "\"t\" v\n 1,5  2\n3 4\n".getBytes(UTF_8);
        };
    }
}
