package org.tailfold.cli;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tailfold.files.Sources;

/** {name} in the source of a part, of a signal or a column, and of a file whose extension tells nothing. */
@Timeout(120)
class BatchFormatsTest {
    private static final String SUM = "run -e s=sum(i:f64(x[i])) --out @out/{name}.npy x=@{name}";

    private final BatchFolder folder;

    BatchFormatsTest(@TempDir Path root) {
        this.folder = new BatchFolder(root);
    }

    private void assertSums(String source, double a, double b) throws IOException {
        Outcome outcome = folder.run(SUM + source);
        assertThat(outcome.status()).as(outcome.err()).isZero();
        assertThat(folder.list("out")).containsExactly(".tailfold-batch", "a.1.npy", "b.npy");
        assertThat(sum("a.1")).isEqualTo(a);
        assertThat(sum("b")).isEqualTo(b);
        assertThat(folder.run(SUM + source).err()).contains("2 already done");
    }

    private double sum(String dataset) {
        try (Sources sources = new Sources()) {
            return sources.array(folder.resolve("out/" + dataset + ".npy").toString())
                    .toDoubleArray()[0];
        }
    }

    @ParameterizedTest
    @CsvSource({
        ".mat, :rec.eeg[0]",
        ".set, :rec.0.eeg[0]",
        ".npy, :probe.volts",
        ".edf, :Fp1",
        ".rec, '[:,0]'",
        ".nxs, :v",
        ".nc, :v[0:]"
    })
    void eachDatasetGivesItsOwnValues(String extension, String part) throws IOException {
        Files.write(folder.resolve("a.1" + extension), holding(1, extension));
        Files.write(folder.resolve("b" + extension), holding(40, extension));
        assertSums(extension + part, 1 + 2, 40 + 2);
    }

    @Test
    void parquetColumns() throws IOException {
        Path samples = Path.of("../files/src/test/parquet");
        Files.copy(samples.resolve("polars.parquet"), folder.resolve("a.1.parquet"));
        Files.copy(samples.resolve("empty.parquet"), folder.resolve("b.parquet"));
        assertSums(".parquet:odd", 75, 0);
    }

    /** A file with the values of {@code first} and 2. */
    private byte[] holding(int first, String extension) throws IOException {
        String values = (char) first + "\0\2\0";
        return switch (extension) {
            case ".mat", ".set" -> struct(values);
            case ".npy" -> records(values);
            case ".edf", ".rec" -> edf(values);
            default -> {
                folder.run("run -e v[i]=x[i] x=[" + first + ",2] --out @made.h5");
                yield Files.readAllBytes(folder.resolve("made.h5"));
            }
        };
    }

    /** Version 5: the struct rec, whose field eeg is a row of int16. */
    private static byte[] struct(String values) {
        ByteBuffer file = ByteBuffer.allocate(256).order(LITTLE_ENDIAN);
        file.put("%-124s\0\1IM".formatted("MATLAB 5.0 MAT-file").getBytes(ISO_8859_1));
        List.of(14, 120, 6, 8, 2, 0, 5, 8, 1, 1).forEach(file::putInt);
        file.put("\1\0\3\0rec\0\5\0\4\0\4\0\0\0\1\0\4\0eeg\0".getBytes(ISO_8859_1));
        List.of(14, 48, 6, 8, 10, 0, 5, 8, 1, 2, 1, 0).forEach(file::putInt);
        return file.put(("\3\0\4\0" + values).getBytes(ISO_8859_1)).array();
    }

    private static byte[] records(String values) {
        String header = "{'descr': [('probe', [('volts', '<i2')])], 'fortran_order': False, 'shape': (2,), }";
        return "\u0093NUMPY\1\0v\0%-117s\n%s".formatted(header, values).getBytes(ISO_8859_1);
    }

    private static byte[] edf(String values) {
        return ("%-168s01.02.2603.04.05%-52d%-8d%-8d%-4d".formatted("0", 512, 1, 1, 1)
                        + "%-104s%-8d%-8d%-8d%-88d%-40d".formatted("Fp1", 0, 100, 0, 100, 2)
                        + values)
                .getBytes(ISO_8859_1);
    }
}
