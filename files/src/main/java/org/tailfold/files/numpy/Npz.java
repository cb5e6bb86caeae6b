package org.tailfold.files.numpy;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import org.tailfold.Output;
import org.tailfold.Tensor;
import org.tailfold.files.format.ArrayEncoding;
import org.tailfold.files.format.AxisValues;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.InputFormat;
import org.tailfold.files.format.OutputFormat;
import org.tailfold.files.format.PartialFile;
import org.tailfold.files.format.SegmentStream;
import org.tailfold.files.format.StoredArray;
import org.tailfold.files.numpy.ZipDirectory.Member;

/** A zip archive of .npy files. Members that are not compressed are read in place. */
public final class Npz implements InputFormat, OutputFormat {
    static final String MEMBER_SUFFIX = ".npy";

    private static final int CHUNK = 1 << 16;
    /** No deflate stream expands by more. */
    private static final long GREATEST_RATIO = 1032;

    @Override
    public List<String> extensions() {
        return List.of(".npz");
    }

    @Override
    public List<StoredArray> arrays(Path file, FileMemory memory) throws IOException {
        return ZipDirectory.members(memory.map(file)).stream()
                .filter(member -> member.name().endsWith(MEMBER_SUFFIX))
                .map(member -> new StoredArray(
                        member.name().substring(0, member.name().length() - MEMBER_SUFFIX.length()),
                        () -> read(member, memory)))
                .toList();
    }

    @Override
    public void check(List<Output> outputs) throws FormatException {
        AxisValues.of(outputs);
    }

    @Override
    public Writer writer(List<Output> outputs, PartialFile file) {
        return results -> NpzWriter.write(results, file.path());
    }

    private static Tensor read(Member member, FileMemory memory) throws IOException {
        if (member.encrypted()) {
            throw new FormatException("it is encrypted");
        }
        return switch (member.method()) {
            case ZipEntry.STORED -> Npy.read(member.data(), memory);
            case ZipEntry.DEFLATED -> inflate(member, memory);
            default -> throw new FormatException("it is compressed by zip method " + member.method() + ", not deflate");
        };
    }

    private static Tensor inflate(Member member, FileMemory memory) throws IOException {
        try (Inflater inflater = new Inflater(true);
                CheckedInputStream in = new CheckedInputStream(
                        new InflaterInputStream(new SegmentStream(member.data()), inflater, CHUNK), new CRC32())) {
            NpyHeader header = NpyHeader.read(in);
            ArrayEncoding encoding = header.encoding();
            encoding.requireData(Math.min(member.size(), member.data().byteSize() * GREATEST_RATIO) - header.bytes());
            MemorySegment data = memory.allocate(encoding.bytes());
            fill(data, in);
            in.transferTo(OutputStream.nullOutputStream());
            if (in.getChecksum().getValue() != member.crc()) {
                throw new ZipException("wrong checksum");
            }
            return encoding.read(data, memory);
        } catch (ZipException | EOFException damage) {
            throw new FormatException("its member " + member.name() + " is damaged: " + damage.getMessage());
        }
    }

    private static void fill(MemorySegment data, InputStream in) throws IOException {
        byte[] chunk = new byte[CHUNK];
        for (long at = 0; at < data.byteSize(); ) {
            int count = in.read(chunk, 0, (int) Math.min(CHUNK, data.byteSize() - at));
            if (count < 0) {
                throw new EOFException("the data is truncated");
            }
            MemorySegment.copy(chunk, 0, data, ValueLayout.JAVA_BYTE, at, count);
            at += count;
        }
    }
}
