package org.tailfold.files.numpy;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import org.tailfold.files.format.FormatException;

/** Finds the members of a mapped zip archive. The JDK's reader does not say where they lie, which mapping needs. */
final class ZipDirectory {
    private static final ValueLayout.OfShort SHORT = JAVA_SHORT_UNALIGNED.withOrder(LITTLE_ENDIAN);
    private static final ValueLayout.OfInt INT = JAVA_INT_UNALIGNED.withOrder(LITTLE_ENDIAN);
    private static final ValueLayout.OfLong LONG = JAVA_LONG_UNALIGNED.withOrder(LITTLE_ENDIAN);

    static final long LOCAL_HEADER = 0x04034b50;
    static final long DIRECTORY_ENTRY = 0x02014b50;
    static final long END = 0x06054b50;
    static final long ZIP64_END = 0x06064b50;
    static final long ZIP64_LOCATOR = 0x07064b50;
    private static final int END_BYTES = 22;
    private static final int ZIP64_LOCATOR_BYTES = 20;
    private static final int LONGEST_COMMENT = 0xffff;
    static final int ZIP64_FIELD = 1;
    static final long IN_ZIP64_FIELD = 0xffffffffL;

    /** {@code data} is as the archive holds it; {@code size} and {@code crc} are those of the content. */
    record Member(String name, int method, boolean encrypted, long modified, long crc, long size, MemorySegment data) {}

    private final MemorySegment archive;

    private ZipDirectory(MemorySegment archive) {
        this.archive = archive;
    }

    static List<Member> members(MemorySegment archive) throws FormatException {
        try {
            return new ZipDirectory(archive).members();
        } catch (IndexOutOfBoundsException outside) {
            throw damaged();
        }
    }

    private List<Member> members() throws FormatException {
        long end = findEnd();
        long count = u16(end + 10);
        long entry = u32(end + 16);
        long locator = end - ZIP64_LOCATOR_BYTES;
        if (locator >= 0 && u32(locator) == ZIP64_LOCATOR) {
            long zip64End = u64(locator + 8);
            count = u64(zip64End + 32);
            entry = u64(zip64End + 48);
        }
        List<Member> members = new ArrayList<>();
        while (members.size() < count) {
            members.add(member(entry));
            entry += 46 + u16(entry + 28) + u16(entry + 30) + u16(entry + 32);
        }
        return members;
    }

    private long findEnd() throws FormatException {
        long last = archive.byteSize() - END_BYTES;
        for (long at = last; at >= Math.max(0, last - LONGEST_COMMENT); at--) {
            if (u32(at) == END && at + u16(at + 20) <= last) {
                return at;
            }
        }
        throw new FormatException(
                archive.byteSize() < Integer.BYTES || u32(0) == LOCAL_HEADER
                        ? "it is truncated: the zip archive has no directory at its end"
                        : "it is not a zip archive, as an .npz is");
    }

    private Member member(long entry) throws FormatException {
        if (u32(entry) != DIRECTORY_ENTRY) {
            throw damaged();
        }
        int nameBytes = u16(entry + 28);
        String name = new String(archive.asSlice(entry + 46, nameBytes).toArray(JAVA_BYTE), UTF_8);
        // The content's size, the data's size and the local header's place, in the order of the zip64 field.
        long[] numbers = {u32(entry + 24), u32(entry + 20), u32(entry + 42)};
        widen(numbers, entry + 46 + nameBytes, u16(entry + 30));
        long local = numbers[2];
        if (u32(local) != LOCAL_HEADER) {
            throw damaged();
        }
        MemorySegment data = archive.asSlice(local + 30 + u16(local + 26) + u16(local + 28), numbers[1]);
        return new Member(
                name, u16(entry + 10), (u16(entry + 8) & 1) != 0, u32(entry + 12), u32(entry + 16), numbers[0], data);
    }

    /** Replaces the numbers that did not fit in 32 bits with those in the zip64 field. */
    private void widen(long[] numbers, long fields, int fieldBytes) {
        for (long field = fields; field + 4 <= fields + fieldBytes; field += 4 + u16(field + 2)) {
            if (u16(field) == ZIP64_FIELD) {
                long wide = field + 4;
                for (int i = 0; i < numbers.length; i++) {
                    if (numbers[i] == IN_ZIP64_FIELD) {
                        numbers[i] = u64(wide);
                        wide += Long.BYTES;
                    }
                }
            }
        }
    }

    private int u16(long at) {
        return Short.toUnsignedInt(archive.get(SHORT, at));
    }

    private long u32(long at) {
        return Integer.toUnsignedLong(archive.get(INT, at));
    }

    private long u64(long at) {
        return archive.get(LONG, at);
    }

    private static FormatException damaged() {
        return new FormatException("the zip archive's directory is damaged");
    }
}
