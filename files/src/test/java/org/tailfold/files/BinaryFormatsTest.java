package org.tailfold.files;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.tailfold.files.Samples.hex;
import static org.tailfold.files.Samples.mat4;
import static org.tailfold.files.Samples.mat5;
import static org.tailfold.files.Samples.wav;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.Tensor;

class BinaryFormatsTest {
    @AutoClose
    private final Folder folder;

    BinaryFormatsTest(@TempDir Path path) {
        this.folder = new Folder(path);
    }

    @Test
    void mapsMat4InColumnOrderPastTwoGigabytes() throws IOException {
        Path path = folder.write("x.mat", mat4(LITTLE_ENDIAN, 50, 2, 2_000_000_000, "01 02 03 04"));
        try (RandomAccessFile sparse = new RandomAccessFile(path.toFile(), "rw")) {
            sparse.setLength(22 + 4_000_000_000L);
        }
        assertThat(folder.read("x.mat").strides()).containsExactly(1, 2);
        assertThat(folder.read("x.mat").segment().isMapped()).isTrue();
        assertThat(folder.read("x.mat:x[:,:2]").toLongArray()).containsExactly(1, 3, 2, 4);
        assertThat(folder.read("x.mat:x[1,-1]").getLong()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"6, true, c128", "7, false, c64", "10, true, c64", "12, false, c128"})
    void widensEachPartOfAComplexArrayFromItsOwnType(int classCode, boolean deflated, String type) throws IOException {
        folder.write("z.mat", Samples.complexMat5(BIG_ENDIAN, deflated, classCode, "fffe 0003", "04 ff"));
        assertThat(folder.read("z.mat")).hasToString(type + "[1, 2]");
        assertThat(folder.read("z.mat").parts().toDoubleArray()).containsExactly(-2, 4, 3, 255);
    }

    @Test
    void readsBigEndianMatFiles() throws IOException {
        folder.write("four.mat", mat4(BIG_ENDIAN, 1030, 1, 2, "fffe 0003"));
        assertThat(folder.read("four.mat").toLongArray()).containsExactly(-2, 3);
        folder.write("five.mat", mat5(BIG_ENDIAN, true, 6, 3, 2, "fffe 0003"));
        assertThat(folder.read("five.mat").toDoubleArray()).containsExactly(-2, 3);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            6,   2, fe,       f64,  254
            7,   1, fe,       f32,  -2
            6,   6, feffffff, f64,  4294967294
            12,  4, feff,     i32,  65534
            14,  5, feffffff, i64,  -2
            521, 2, 01,       bool, 1
            """)
    void aMat5VariableHasItsClassWhateverItIsStoredAs(
            int classCode, int typeCode, String bytes, String type, double value) throws IOException {
        for (boolean deflated : new boolean[] {false, true}) {
            folder.write("x.mat", mat5(LITTLE_ENDIAN, deflated, classCode, typeCode, 2, bytes.repeat(2)));
            assertThat(folder.list("x.mat")).containsExactly("x: " + type + "[1, 2]");
            assertThat(folder.read("x.mat")).hasToString(type + "[1, 2]");
            assertThat(folder.read("x.mat").toDoubleArray()).containsExactly(value, value);
        }
    }

    @Test
    void listingDecodesNothingAndReadingVerifiesTheChecksum() throws IOException {
        byte[] file = mat5(LITTLE_ENDIAN, true, 9, 2, 64, "01".repeat(64));
        file[file.length - 1]++;
        folder.write("x.mat", file);
        assertThat(folder.list("x.mat")).containsExactly("x: u8[1, 64]");
        folder.assertRefused("x.mat", "the variable x is damaged");
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            RIFF, 1, 1, 00 c0,                 f32, -1, 0.5
            RIFF, 1, 2, 0080 0040,             f32, -1, 0.5
            RIFX, 1, 2, 8000 4000,             f32, -1, 0.5
            RF64, 1, 3, 000080 ffff7f,         f32, -1, 0.99999988079071044921875
            RIFF, 1, 4, 00000080 01000000,     f64, -1, 4.656612873077393e-10
            RIFF, 3, 4, 0000c03f 000080bf,     f32, 1.5, -1
            RIFX, 3, 4, 3fc00000 bf800000,     f32, 1.5, -1
            """)
    void scalesSamples(String container, int coding, int width, String frame, String type, double left, double right)
            throws IOException {
        folder.write("x.wav", wav(container, coding, 2, width, frame.repeat(3)));
        Tensor frames = folder.read("x.wav");
        assertThat(frames).hasToString(type + "[3, 2]");
        assertThat(frames.select(0, 2).toDoubleArray()).containsExactly(left, right);
        assertThat(frames.segment().isMapped()).isEqualTo(coding == 3 && container.equals("RIFF"));
        assertThat(folder.read("x.wav[::2,1]").toDoubleArray()).containsExactly(right, right);
    }

    @Test
    void namesACompressedRecordingsCoding() throws IOException {
        folder.write("x.wav", wav("RIFF", 6, 1, 1, "00"));
        folder.assertRefused("x.wav", "A-law");
    }

    @ParameterizedTest
    @ValueSource(strings = {"x.bin", "x.dat", "fort.7"})
    void readsARawDumpUnderAnyName(String name) throws IOException {
        folder.write(name, hex("00 01 02 03 04 05"));
        assertThat(folder.read(name + ":u8(2,3)").toLongArray()).containsExactly(0, 1, 2, 3, 4, 5);
        assertThat(folder.read(name + ":i8(2, 3, F)[1]").toLongArray()).containsExactly(1, 3, 5);
        assertThat(folder.read(name + ":i16(3)").segment().isMapped()).isTrue();
        folder.assertRefused(name + ":f32(2)", "takes 8 bytes, but the file has 6: it is truncated");
        folder.assertRefused(name + ":u8(5)", "the type or the shape is wrong");
        folder.assertRefused(name + ":u8(2x3)", "is not a type and a shape");
        folder.assertRefused(name, "give its type and shape");
    }

    @Test
    void readsAFortranRecordWithoutItsMarkers() throws IOException {
        folder.write("x.bin", hex("02000000 07 09 02000000"));
        assertThat(folder.read("x.bin:u8(2)").toLongArray()).containsExactly(7, 9);
    }

    @Test
    void refusesAFileThatIsCutAnywhere() throws IOException {
        Map<String, byte[]> files = Map.of(
                "four.mat", mat4(LITTLE_ENDIAN, 50, 2, 2, "01 02 03 04"),
                "five.mat", mat5(LITTLE_ENDIAN, true, 6, 2, 2, "01 02"),
                "seven.mat", Files.readAllBytes(folder.computeMat73("x = 1", "seven.mat")),
                "x.h5", Files.readAllBytes(folder.compute("x = 1", "x.h5")),
                "x.wav", wav("RIFF", 1, 1, 2, "0100 0200"));
        for (Map.Entry<String, byte[]> file : files.entrySet()) {
            for (int length = 0; length < file.getValue().length; length++) {
                folder.write(file.getKey(), Arrays.copyOf(file.getValue(), length));
                boolean isJustAHeader = file.getKey().equals("five.mat") && length == 128;
                folder.assertRefused(file.getKey(), isJustAHeader ? "no arrays" : "truncated");
            }
        }
    }

    @Test
    void aHeaderThatClaimsAHugeArrayIsRefused() throws IOException {
        folder.write("four.mat", mat4(BIG_ENDIAN, 1000, Integer.MAX_VALUE, Integer.MAX_VALUE, "00"));
        folder.assertRefused("four.mat", "truncated");
        folder.write("five.mat", mat5(LITTLE_ENDIAN, true, 6, 2, Integer.MAX_VALUE, "00"));
        folder.assertRefused("five.mat", "has 1 bytes of values");
    }

    @Test
    void readsMatlabAndHdf5FilesUnderAnyName() throws IOException {
        String formula = "x[i in 0..1, j in 0..2] = i + j";
        for (Path file : List.of(
                folder.compute(formula, "a.mat"),
                folder.computeMat73(formula, "b.mat"),
                folder.compute(formula, "c.h5"))) {
            for (String name : List.of("x.set", "x.dat", "x.npy", "x")) {
                folder.write(name, Files.readAllBytes(file));
                assertThat(folder.read(name + ":x")).hasToString("i64[2, 3]");
            }
        }
    }

    @Test
    void saysWhatAMislabelledFileIs() throws IOException {
        Map<String, byte[]> contents = Map.of(
                "rename it to .npy", Files.readAllBytes(folder.compute("x = 1", "a.npy")),
                "rename it to .npz", Files.readAllBytes(folder.compute("x = 1", "a.npz")),
                "rename it to .wav", wav("RIFF", 1, 1, 1, "00"),
                "rename it to .csv", "one,two\n1,2\n3,4\n5,6\n".getBytes(UTF_8),
                "a web page", "<!DOCTYPE html>\n<p>404".getBytes(UTF_8),
                "gzip", hex("1f8b0800"));
        for (Map.Entry<String, byte[]> content : contents.entrySet()) {
            for (String extension : new String[] {".npy", ".npz", ".mat", ".h5", ".wav", ".csv", ".xyz"}) {
                if (!content.getKey().endsWith(extension)) {
                    folder.write("x" + extension, content.getValue());
                    folder.assertRefused("x" + extension, content.getKey());
                }
            }
        }
    }
}
