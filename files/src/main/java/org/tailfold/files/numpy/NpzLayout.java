package org.tailfold.files.numpy;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import java.util.zip.ZipEntry;
import org.tailfold.files.format.Blueprint;
import org.tailfold.files.format.Bytes;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.SavedArray;
import org.tailfold.files.format.SegmentStream;

/** A zip archive of stored members whose data is aligned. The JDK's writer cannot leave room to compute in. */
final class NpzLayout {
    /** The version of zip that has zip64. */
    private static final int VERSION = 45;

    private static final int UTF8_NAMES = 0x800;
    /** 2000-01-01, so that equal results give equal files. */
    private static final int DATE = (20 << 9) | (1 << 5) | 1;
    /** The extra field that Android's zipalign pads with, and that readers skip. */
    private static final int PADDING_FIELD = 0xd935;

    private static final int LONGEST_NAME = 0xffff;
    private static final int LOCAL_HEADER_BYTES = 30;
    private static final int CRC_IN_LOCAL_HEADER = 14;
    private static final int CRC_IN_DIRECTORY_ENTRY = 16;
    private static final int MOST_MEMBERS = 0xffff;

    /** {@code start} is the local header's position, and {@code content} that of the .npy file. */
    private record Member(String name, long start, long content, long size) {}

    private final Blueprint file = new Blueprint();

    private NpzLayout() {}

    static Blueprint of(List<SavedArray> arrays) throws FormatException {
        NpzLayout layout = new NpzLayout();
        List<Member> members = new ArrayList<>();
        for (SavedArray array : arrays) {
            members.add(layout.addMember(array));
        }
        long directory = layout.file.size();
        for (Member member : members) {
            layout.addDirectoryEntry(member);
        }
        layout.addEnd(members.size(), directory);
        return layout.file;
    }

    /** Other programs give a member the time at which they write it, or one in 1980. */
    static boolean isLayoutOf(ZipDirectory.Member member) {
        return member.modified() == (long) DATE << Short.SIZE && member.method() == ZipEntry.STORED;
    }

    private Member addMember(SavedArray array) throws FormatException {
        byte[] name = (array.name() + Npz.MEMBER_SUFFIX).getBytes(UTF_8);
        if (name.length > LONGEST_NAME) {
            throw new FormatException("a name of " + name.length + " bytes is too long for a zip archive");
        }
        byte[] header = NpyHeader.encode(array.type(), array.shape());
        long size = header.length + array.bytes();
        Bytes extra = isWide(size) ? zip64Field(size, size) : Bytes.littleEndian();
        long unpadded = file.size() + LOCAL_HEADER_BYTES + name.length + extra.size() + 2 * Short.BYTES;
        int padding = Math.floorMod(-unpadded, Blueprint.ALIGNMENT);
        extra.u16(PADDING_FIELD, padding).add(new byte[padding]);

        long start = file.add(describe(Bytes.littleEndian().u32(ZipDirectory.LOCAL_HEADER), isWide(size), size)
                .u16(name.length, extra.size())
                .add(name)
                .add(extra.toArray())
                .toArray());
        long content = file.add(header);
        file.add(array, false);
        return new Member(array.name() + Npz.MEMBER_SUFFIX, start, content, size);
    }

    private void addDirectoryEntry(Member member) throws FormatException {
        byte[] name = member.name().getBytes(UTF_8);
        boolean wide = isWide(member.size()) || isWide(member.start());
        byte[] extra =
                wide ? zip64Field(member.size(), member.size(), member.start()).toArray() : new byte[0];
        long entry = file.add(
                describe(Bytes.littleEndian().u32(ZipDirectory.DIRECTORY_ENTRY).u16(VERSION), wide, member.size())
                        .u16(name.length, extra.length)
                        // The comment's length, the disk, and two kinds of attributes.
                        .u16(0, 0, 0)
                        .u32(0, wide ? ZipDirectory.IN_ZIP64_FIELD : member.start())
                        .add(name)
                        .add(extra)
                        .toArray());
        file.finishWith(bytes -> {
            MemorySegment crc = crc(bytes.asSlice(member.content(), member.size()));
            bytes.asSlice(member.start() + CRC_IN_LOCAL_HEADER).copyFrom(crc);
            bytes.asSlice(entry + CRC_IN_DIRECTORY_ENTRY).copyFrom(crc);
        });
    }

    private void addEnd(int count, long directory) throws FormatException {
        long end = file.size();
        Bytes records = Bytes.littleEndian();
        if (isWide(end) || count >= MOST_MEMBERS) {
            records.u32(ZipDirectory.ZIP64_END).u64(44).u16(VERSION, VERSION).u32(0, 0);
            records.u64(count, count, end - directory, directory);
            records.u32(ZipDirectory.ZIP64_LOCATOR, 0).u64(end).u32(1);
        }
        int shortCount = Math.min(count, MOST_MEMBERS);
        records.u32(ZipDirectory.END).u16(0, 0, shortCount, shortCount);
        records.u32(end - directory, Math.min(directory, ZipDirectory.IN_ZIP64_FIELD))
                .u16(0);
        file.add(records.toArray());
    }

    /** The fields that a local header and a directory entry share. The checksum is filled in last. */
    private static Bytes describe(Bytes header, boolean wide, long size) {
        long shortSize = wide ? ZipDirectory.IN_ZIP64_FIELD : size;
        return header.u16(VERSION, UTF8_NAMES, ZipEntry.STORED, 0, DATE).u32(0, shortSize, shortSize);
    }

    private static boolean isWide(long number) {
        return number >= ZipDirectory.IN_ZIP64_FIELD;
    }

    private static Bytes zip64Field(long... numbers) {
        return Bytes.littleEndian()
                .u16(ZipDirectory.ZIP64_FIELD, (long) numbers.length * Long.BYTES)
                .u64(numbers);
    }

    private static MemorySegment crc(MemorySegment content) throws IOException {
        CheckedOutputStream checksum = new CheckedOutputStream(OutputStream.nullOutputStream(), new CRC32());
        new SegmentStream(content).transferTo(checksum);
        return MemorySegment.ofArray(
                Bytes.littleEndian().u32(checksum.getChecksum().getValue()).toArray());
    }
}
