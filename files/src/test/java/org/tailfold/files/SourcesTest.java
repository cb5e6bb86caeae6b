package org.tailfold.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.zip.ZipEntry.DEFLATED;
import static java.util.zip.ZipEntry.STORED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.tailfold.files.NumpyFiles.counting;
import static org.tailfold.files.NumpyFiles.npy;
import static org.tailfold.files.NumpyFiles.npz;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.Tensor;

class SourcesTest {
    private final Path folder;

    @AutoClose
    private final Sources sources = new Sources();

    SourcesTest(@TempDir Path folder) {
        this.folder = folder;
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            |b1, 01,               bool, 1
            |i1, fe,               i8,   -2
            |u1, fe,               u8,   254
            <i2, feff,             i16,  -2
            >u2, fffe,             u16,  65534
            >i4, fffffffe,         i32,  -2
            <u4, feffffff,         u32,  4294967294
            >i8, fffffffffffffffe, i64,  -2
            <u8, 0000000000000080, u64,  9223372036854775808
            <f2, 003e,             f16,  1.5
            >f2, 3e00,             f16,  1.5
            <f4, 0000c03f,         f32,  1.5
            >f4, 3fc00000,         f32,  1.5
            >f8, 3ff8000000000000, f64,  1.5
            """)
    void readsEachTypeInEitherByteOrder(String descr, String hex, String type, double value) throws IOException {
        byte[] array = npy("'" + descr + "'", "(2,)", HexFormat.of().parseHex(hex.repeat(2)));
        for (String file : new String[] {write("x.npy", array), write("x.npz", npz(DEFLATED, Map.of("x", array)))}) {
            Tensor tensor = sources.array(file);
            assertThat(tensor).hasToString(type + "[2]");
            assertThat(tensor.toDoubleArray()).containsExactly(value, value);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void readsColumnMajorDataInPlaceInEachVersion(int version) throws IOException {
        String dictionary = "{\"shape\": (2L, 3L), \"fortran_order\": True, \"descr\": \"|i1\"}";
        Tensor tensor = sources.array(write("x.npy", npy(version, dictionary, new byte[] {0, 1, 2, 3, 4, 5})));
        assertThat(tensor.toLongArray()).containsExactly(0, 2, 4, 1, 3, 5);
        assertThat(tensor.strides()).containsExactly(1, 2);
        assertThat(tensor.segment().isMapped()).isTrue();
    }

    @Test
    void readsScalarsAndEmptyArrays() throws IOException {
        assertThat(sources.array(write("scalar.npy", npy("'|i1'", "()", new byte[] {7})))
                        .getLong())
                .isEqualTo(7);
        assertThat(sources.array(write("empty.npy", counting("(0, 5)", 0)))).hasToString("i8[0, 5]");
    }

    @Test
    void mapsAFilePastFourGigabytes() throws IOException {
        long length = 5_000_000_000L;
        String file = write("x.npy", counting("(" + length + ",)", 0));
        try (RandomAccessFile sparse = new RandomAccessFile(file, "rw")) {
            sparse.seek(sparse.length() + length - 1);
            sparse.write(42);
        }
        assertThat(sources.array(file + "[-2:]").toLongArray()).containsExactly(0, 42);
    }

    @ParameterizedTest
    @ValueSource(ints = {STORED, DEFLATED})
    void readsAMemberByName(int method) throws IOException {
        String file = write("x.npz", npz(method, Map.of("a", counting("(2,)", 2), "größe [m]", counting("(2, 3)", 6))));
        Tensor row = sources.array(file + ":größe [m][1, ::-1]");
        assertThat(row.toLongArray()).containsExactly(5, 4, 3);
        assertThat(row.segment().isMapped()).isEqualTo(method == STORED);
        assertThat(sources.files()).containsExactly(Path.of(file));
        assertRefused(file, "2 arrays (a, größe [m])");
        assertRefused(file + ":nope", "no array 'nope'; it holds a, größe [m]");
    }

    @Test
    void readsZip64() throws IOException {
        assertThat(sources.array(write("x.npz", NumpyFiles.zip64(counting("(3,)", 3))))
                        .toLongArray())
                .containsExactly(0, 1, 2);
    }

    @Test
    void decodesToATemporaryFilePastTheLimit() throws IOException {
        String file = write("x.npz", npz(DEFLATED, Map.of("x", counting("(100,)", 100))));
        try (Sources limited = new Sources(150)) {
            assertThat(limited.array(file).segment().isMapped()).isFalse();
            Tensor second = limited.array(file);
            assertThat(second.segment().isMapped()).isTrue();
            assertThat(second.getLong(99)).isEqualTo(99);
        }
    }

    @Test
    void aPathMayHoldColonsAndBrackets() throws IOException {
        String file = write("run [3] at 12:30.NPY", counting("(3,)", 3));
        assertThat(sources.value(file)).hasToString("i8[3]");
        assertThat(sources.value(file + "[1:]")).hasToString("i8[2]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            '<c32'                           ; long double
            '<U3'                            ; text
            '|S3'                            ; text
            '|O'                             ; object
            '<M8[ns]'                        ; datetime
            '<f16'                           ; long double
            [('shape', '<f4'), ('b', '<i4')] ; record
            """)
    void namesTheKindThatItRefuses(String descr, String kind) throws IOException {
        assertRefused(write("x.npy", npy(descr, "(1,)", new byte[16])), kind);
    }

    @Test
    void refusesAFileThatIsCutAnywhere() throws IOException {
        byte[] array = counting("(20,)", 20);
        byte[] archive = npz(DEFLATED, Map.of("x", array));
        for (int length = 0; length < array.length; length++) {
            assertRefused(write("x.npy", Arrays.copyOf(array, length)), "truncated");
        }
        for (int length = 0; length < archive.length; length++) {
            assertRefused(write("x.npz", Arrays.copyOf(archive, length)), "truncated");
        }
    }

    @Test
    void damageToACompressedArchiveIsRefusedOrHarmless() throws IOException {
        byte[] archive = npz(DEFLATED, Map.of("x", counting("(3,)", 3)));
        for (int at = 0; at < archive.length; at++) {
            byte[] damaged = archive.clone();
            damaged[at] = (byte) ~damaged[at];
            try {
                assertThat(sources.array(write(at + ".npz", damaged)).toLongArray())
                        .containsExactly(0, 1, 2);
            } catch (FileException refusal) {
                assertThat(refusal).hasMessageContaining(at + ".npz");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"(1000000000000,)", "(4294967296, 4294967296)"})
    void aHeaderThatClaimsAHugeArrayIsRefused(String shape) throws IOException {
        byte[] array = npy("'>f8'", shape, new byte[8]);
        assertRefused(write("x.npy", array), "truncated");
        assertRefused(write("x.npz", npz(DEFLATED, Map.of("x", array))), "truncated");
    }

    @Test
    void saysWhyAFileCannotBeRead() throws IOException {
        byte[] text = "one,two\n1,2\n".repeat(5).getBytes(UTF_8);
        assertRefused(folder.resolve("absent.npz") + ":x[0]", "absent.npz: no such file");
        assertRefused(folder.toString(), "not a regular file");
        assertRefused(write("x.xyz", text), "use .npy, .npz");
        assertRefused(write("zeros.npy", new byte[50]), "not in NumPy's .npy format");
        assertRefused(write("zeros.npz", new byte[50]), "not a zip archive");
        assertRefused(write("none.npz", npz(STORED, Map.of())), "no arrays");
        assertRefused(write("named.npy", counting("(1,)", 1)) + ":x", "one array with no name");
        assertRefused(write("future.npy", npy(4, "{}", text)), "version 4");
        assertRefused(write("negative.npy", counting("(-1,)", 1)), "no valid shape");
        assertRefused(write("blank.npy", npy(1, "{}", text)), "no valid descr");
    }

    private void assertRefused(String source, String words) {
        assertThatThrownBy(() -> sources.array(source))
                .isInstanceOf(FileException.class)
                .hasMessageContaining(words);
    }

    private String write(String name, byte[] bytes) throws IOException {
        return Files.write(folder.resolve(name), bytes).toString();
    }
}
