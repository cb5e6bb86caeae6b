package org.tailfold.files;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.tailfold.files.Samples.hex;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Recordings whose headers do not simply say where their samples are. */
class WavTest {
    private static final String LIST_CHUNK = "4c495354 04000000 494e464f";
    private static final int BITS_FIELD = 34;

    @AutoClose
    private final Folder folder;

    WavTest(@TempDir Path path) {
        this.folder = new Folder(path);
    }

    @ParameterizedTest
    @ValueSource(longs = {0x7ffff000L, 0x7fffefffL, 0x80000000L, 0xffffffffL})
    void aRecordingFromAPipeEndsWithItsFile(long stated) throws IOException {
        write(3, stated, 0, "000040 0000c0 000020 00");
        assertThat(folder.read("x.wav").toDoubleArray()).containsExactly(0.5, -0.5, 0.25);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            2000,       4294969296, ''
            0,          4294967296, ''
            2000,       8589936592, 4c495354 04000000 494e464f
            2147479552, 3000000000, ''
            2147479552, 7000000000, ''
            2147483648, 2147483648, 4c495354 04000000 494e464f
            """)
    void aLongRecordingIsReadToItsLastFrame(long stated, long bytes, String trailer) throws IOException {
        write(2, stated, bytes - 2, "0040" + trailer);
        assertThat(folder.list("x.wav")).containsExactly("f32[" + bytes / 2 + ", 1]");
        assertThat(folder.read("x.wav[-2:]").toDoubleArray()).containsExactly(0, 0.5);
    }

    @Test
    void onlyChunksAndPaddingMayFollowTheSamples() throws IOException {
        for (String trailer : new String[] {LIST_CHUNK, "00".repeat(500)}) {
            write(2, 2, 0, "0040" + trailer);
            assertThat(folder.read("x.wav").toDoubleArray()).containsExactly(0.5);
        }
        write(2, 2000, 3_000_000_000L, "0040");
        folder.assertRefused("x.wav", "never finished: its header counts 2000 bytes");
    }

    @Test
    void refusesSamplesThatMayLieAtEitherEndOfTheirBytes() throws IOException {
        byte[] file = Samples.wav("RIFF", 1, 1, 4, "00004000");
        file[BITS_FIELD] = 24;
        folder.write("x.wav", file);
        folder.assertRefused("x.wav", "24 bits in 4 bytes");
    }

    /** One channel, whose first bytes are a hole in the file. */
    private void write(int sampleBytes, long stated, long hole, String end) throws IOException {
        byte[] header = Samples.wav("RIFF", 1, 1, sampleBytes, "");
        ByteBuffer.wrap(header).order(LITTLE_ENDIAN).putInt(header.length - Integer.BYTES, (int) stated);
        try (RandomAccessFile sparse =
                new RandomAccessFile(folder.write("x.wav", header).toFile(), "rw")) {
            sparse.seek(header.length + hole);
            sparse.write(hex(end));
        }
    }
}
