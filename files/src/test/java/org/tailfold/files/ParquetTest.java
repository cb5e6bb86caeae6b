package org.tailfold.files;

import static java.lang.Double.NaN;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** write_parquet.py wrote the files. */
class ParquetTest {
    private static final Path FILES = Path.of("src/test/parquet");

    @AutoClose
    private final Folder saved = new Folder(FILES);

    @AutoClose
    private final Folder folder;

    ParquetTest(@TempDir Path path) {
        this.folder = new Folder(path);
    }

    static byte[] bytes(String name) throws IOException {
        return Files.readAllBytes(FILES.resolve(name));
    }

    private static double[] row(int i) {
        return new double[] {i * i - 500, i % 7 == 3 || (i >= 40 && i < 80) ? NaN : i % 5 / 4.0, i % 2};
    }

    private static double[] column(int column, IntStream rows) {
        return rows.mapToDouble(i -> row(i)[column]).toArray();
    }

    private double[] read(String source) {
        return saved.read(source).toDoubleArray();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"none", "snappy", "zstd", "gzip", "lz4", "plain", "version2", "version2-zstd", "polars", "pandas"
            })
    void readsOneTableInEveryForm(String form) {
        String file = form + ".parquet";
        assertThat(saved.list(file)).startsWith("f64[150, 3]", "n: i32[150]", "x: f64[150]", "odd: bool[150]");
        assertThat(read(file))
                .isEqualTo(IntStream.range(0, 150)
                        .mapToObj(ParquetTest::row)
                        .flatMapToDouble(Arrays::stream)
                        .toArray());
        assertThat(read(file + ":N")).isEqualTo(column(0, IntStream.range(0, 150)));
        assertThat(read(file + ":x[85:120]")).isEqualTo(column(1, IntStream.range(85, 120)));
        assertThat(read(file + ":odd[::-49]")).isEqualTo(column(2, IntStream.of(149, 100, 51, 2)));
        assertThat(read(file + "[149,::2]")).containsExactly(21701, 1);
    }

    @ParameterizedTest
    @CsvSource({
        "types.parquet:i1, i8, -128, 127",
        "types.parquet:i2, i16, -32768, 32767",
        "types.parquet:i4, i32, -2147483648, 2147483647",
        "types.parquet:u1, u8, 0, 255",
        "types.parquet:u2, u16, 0, 65535",
        "types.parquet:u4, u32, 0, 4294967295",
        "types.parquet:half, f16, -1.5, NaN",
        "types.parquet:single, f32, 0.25, NaN",
        "types.parquet:count, f64, NaN, 4294967295",
        "types.parquet:flag, f64, 1, NaN",
        "types.parquet:nothing, f64, NaN, NaN",
        "types.parquet:price, f64, -0.07, 1234.56",
        "types.parquet:vast, f64, -1e30, 0.1",
        "types.parquet:day, f64, 1709251200, -86400",
        "types.parquet:ms, f64, 1709290801.5, -0.25",
        "types.parquet:us, f64, 1709290801.5, -0.25",
        "types.parquet:ns, f64, 1709290801.5, -0.25",
        "types.parquet:clock, f64, 3600.5, NaN",
        "types.parquet:wait s, f64, -90, NaN",
        "types.parquet:wait ms, f64, -90, NaN",
        "types.parquet:wait ns, f64, -90, NaN",
        "types.parquet:probe.depth, f64, 2.5, NaN",
        "types.parquet:probe.lag, f64, 2, NaN",
        "types.parquet:probe.gain, f64, 8, 9",
        "older.parquet:ns, f64, 1709290801.5, -0.25",
        "older.parquet:price, f64, -0.07, 1234.56",
        "older.parquet:u1, u8, 0, 255"
    })
    void readsEachType(String source, String type, double first, double second) {
        assertThat(saved.read(source)).hasToString(type + "[2]");
        assertThat(read(source)).isEqualTo(new double[] {first, second});
    }

    @Test
    void neverRoundsTheIntegersOfANamedColumn() {
        assertThat(saved.read("types.parquet:i8").toLongArray()).containsExactly(Long.MIN_VALUE, Long.MAX_VALUE);
        assertThat(saved.read("types.parquet:u8")).hasToString("u64[2]");
        assertThat(read("types.parquet[1,6:8]")).containsExactly(4294967295.0, 0x1p64);
        assertThat(saved.read("types.parquet:id[:1]").toLongArray()).containsExactly((1L << 53) + 1);
        saved.assertRefused("types.parquet:id", "row 1 has no value in column 'id'");
    }

    @Test
    void refusesWhatIsNoNumberOrHasNoNameOfItsOwn() {
        saved.assertRefused("types.parquet:name", "column 'name' holds text data");
        saved.assertRefused("types.parquet:kind", "holds text data");
        saved.assertRefused("types.parquet:blob", "holds text or binary data");
        saved.assertRefused("types.parquet:list", "holds list or map data");
        saved.assertRefused("types.parquet:map", "holds list or map data");
        saved.assertRefused("types.parquet", "column 'probe.taps' holds list or map data");
        saved.assertRefused("types.parquet:probe", "name a field or an element of it: probe.depth, ");
        saved.assertRefused("twins.parquet:b", "2 columns are called 'b'; take one by its position, as in [:,1]");
        saved.assertRefused("twins.parquet:c", "it holds a, b, b");
        saved.assertRefused("brotli.parquet:n", "compressed by BROTLI; save it with snappy");
    }

    @Test
    void readsRowLabelsByNameAndATableWithNoRows() {
        assertThat(read("pandas.parquet:__index_level_0__[:2]")).containsExactly(7, 1);
        assertThat(saved.read("empty.parquet")).hasToString("f64[0, 3]");
        assertThat(saved.read("empty.parquet:n")).hasToString("i32[0]");
    }

    @Test
    void readsUnderAnyNameAndNamesDamage() throws IOException {
        byte[] bytes = bytes("plain.parquet");
        folder.write("x.parquet.gzip", bytes);
        assertThat(folder.read("x.parquet.gzip:n[2]").toLongArray()).containsExactly(-496);
        folder.write("cut.parquet", Arrays.copyOf(bytes, bytes.length - 1));
        folder.assertRefused("cut.parquet:n", "it is truncated");
        bytes[60]++;
        folder.write("changed.parquet", bytes);
        folder.assertRefused("changed.parquet:n", "a page has a wrong checksum");
        folder.write("secret.parquet", "PARE\0\0\0\0\4\0\0\0PARE".getBytes(StandardCharsets.US_ASCII));
        folder.assertRefused("secret.parquet:n", "it is encrypted");
    }
}
