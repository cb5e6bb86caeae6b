package org.tailfold.files.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.OptionalLong;

/** What a file is by its first bytes, whatever its name says. {@link Unread} tells the formats that are not read. */
public enum Content {
    NPY("a NumPy .npy file; rename it to .npy"),
    ZIP("a zip archive; unpack it, or if NumPy wrote it, rename it to .npz"),
    MAT5("a MATLAB file; rename it to .mat"),
    MAT73("a MATLAB 7.3 file; rename it to .mat"),
    HDF5("an HDF5 file; rename it to .h5"),
    WAV("a WAV recording; rename it to .wav"),
    EDF("an EDF or BDF recording; rename it to .edf"),
    PARQUET("a Parquet table; rename it to .parquet"),
    TEXT("text; if it is a table, rename it to .csv"),
    /** Its format has no signature, or the signature is damaged. */
    UNKNOWN(
            "binary data, with NUL or control bytes; for a raw dump, give its type and shape after the name, as in :f32(5000,160000)");

    private static final String HDF5_SIGNATURE = "\u0089HDF\r\n\u001a\n";

    /** One long line, with a date, a time and a size in their places. */
    private static final String EDF_HEADER = "(?s)[^\r\n]{168}(\\d\\d[.:]\\d\\d[.:]\\d\\d){2}\\d+ .*";

    private static final int SMALLEST_USER_BLOCK = 512;
    private static final int HEAD = 512;
    private static final int MAT_VERSION = 124;

    private final String description;

    Content(String description) {
        this.description = description;
    }

    /** Completes "it is ", and says what to do. */
    public String description() {
        return description;
    }

    public static Content of(MemorySegment file) {
        String head = text(file, 0, HEAD);
        if (head.startsWith("\u0093NUMPY")) {
            return NPY;
        }
        if (startsWithAny(head, "PK\3\4", "PK\5\6")) {
            return ZIP;
        }
        if (startsWithAny(head, "RIFF", "RIFX", "RF64", "BW64") && head.startsWith("WAVE", 8)) {
            return WAV;
        }
        if (head.startsWith("\0\2IM", MAT_VERSION) || head.startsWith("MATLAB 7.3 MAT-file")) {
            return MAT73;
        }
        if (head.startsWith("\0\1IM", MAT_VERSION)
                || head.startsWith("\1\0MI", MAT_VERSION)
                || head.startsWith("MATLAB 5.0 MAT-file")) {
            return MAT5;
        }
        if (startsWithAny(head, "0       ", "\u00ffBIOSEMI") && head.matches(EDF_HEADER)) {
            return EDF;
        }
        if (startsWithAny(head, "PAR1\u0015", "PARE") && hasControls(head)) {
            return PARQUET;
        }
        if (hdf5Start(file).isPresent()) {
            return HDF5;
        }
        boolean isUtf16 = startsWithAny(head, "\u00ff\u00fe", "\u00fe\u00ff");
        return isUtf16 || !hasControls(head) ? TEXT : UNKNOWN;
    }

    /** Where the HDF5 superblock lies: at the start, or after a user block. */
    public static OptionalLong hdf5Start(MemorySegment file) {
        for (long at = 0; at < file.byteSize(); at = Math.max(SMALLEST_USER_BLOCK, 2 * at)) {
            if (text(file, at, HDF5_SIGNATURE.length()).equals(HDF5_SIGNATURE)) {
                return OptionalLong.of(at);
            }
        }
        return OptionalLong.empty();
    }

    private static boolean hasControls(String head) {
        return head.chars().anyMatch(c -> c < '\t');
    }

    /** Bytes as characters; fewer where the file ends. */
    public static String text(MemorySegment file, long at, int length) {
        long count = Math.min(length, file.byteSize() - at);
        return new String(file.asSlice(at, count).toArray(ValueLayout.JAVA_BYTE), ISO_8859_1);
    }

    private static boolean startsWithAny(String head, String... starts) {
        for (String start : starts) {
            if (head.startsWith(start)) {
                return true;
            }
        }
        return false;
    }
}
