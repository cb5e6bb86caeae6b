package org.tailfold.files.numpy;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import org.tailfold.Output;
import org.tailfold.Tensor;
import org.tailfold.files.format.ArrayEncoding;
import org.tailfold.files.format.Blueprint;
import org.tailfold.files.format.Content;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.InputFormat;
import org.tailfold.files.format.MappedFormat;
import org.tailfold.files.format.RecordField;
import org.tailfold.files.format.SavedArray;
import org.tailfold.files.format.SegmentStream;
import org.tailfold.files.format.StoredArray;
import org.tailfold.files.numpy.ZipDirectory.Member;

/** A zip archive of .npy files. Members that are not compressed are read in place. */
public final class Npz implements InputFormat, MappedFormat {
    static final String MEMBER_SUFFIX = ".npy";

    private static final int CHUNK = 1 << 16;

    @Override
    public List<String> extensions() {
        return List.of(".npz");
    }

    @Override
    public Set<Content> contents() {
        return Set.of(Content.ZIP, Content.UNKNOWN);
    }

    @Override
    public boolean hasTypedScalars() {
        return true;
    }

    @Override
    public List<StoredArray> arrays(MemorySegment file, FileMemory memory) throws IOException {
        List<StoredArray> arrays = new ArrayList<>();
        for (Member member : ZipDirectory.members(file)) {
            if (member.name().endsWith(MEMBER_SUFFIX)) {
                String name = member.name().substring(0, member.name().length() - MEMBER_SUFFIX.length());
                try {
                    arrays.addAll(arrays(name, member, memory));
                } catch (FormatException refusal) {
                    arrays.add(StoredArray.refused(name, refusal));
                }
            }
        }
        return arrays;
    }

    /** A member whose own name has a dot comes before a field. */
    @Override
    public Optional<StoredArray> named(String name, MemorySegment file, FileMemory memory) throws IOException {
        return arrays(file, memory).stream()
                .filter(array -> array.name().equals(name))
                .min(Comparator.comparing(array -> array instanceof RecordField));
    }

    @Override
    public boolean mayLoseArraysOf(MemorySegment file) {
        try {
            return !ZipDirectory.members(file).stream().allMatch(NpzLayout::isLayoutOf);
        } catch (FormatException _) {
            return true;
        }
    }

    @Override
    public Blueprint layOut(List<Output> outputs) throws FormatException {
        return NpzLayout.of(SavedArray.withAxes(outputs));
    }

    private static List<StoredArray> arrays(String name, Member member, FileMemory memory) throws IOException {
        if (member.encrypted()) {
            throw new FormatException("it is encrypted");
        }
        return switch (member.method()) {
            case ZipEntry.STORED -> Npy.arrays(name, member.data(), memory);
            case ZipEntry.DEFLATED -> deflated(name, member, memory);
            default -> throw new FormatException("it is compressed by zip method " + member.method() + ", not deflate");
        };
    }

    private static List<StoredArray> deflated(String name, Member member, FileMemory memory) throws IOException {
        try (Inflater inflater = new Inflater(true);
                InputStream in = new InflaterInputStream(new SegmentStream(member.data()), inflater)) {
            NpyHeader header = NpyHeader.read(in);
            ArrayEncoding encoding = header.encoding();
            long most = Math.min(member.size(), member.data().byteSize() * FileMemory.GREATEST_INFLATION);
            encoding.requireData(Math.max(most, header.bytes()) - header.bytes());
            return header.arrays(
                    StoredArray.of(name, encoding.type(), encoding.shape(), () -> inflate(member, header, memory)),
                    memory);
        } catch (ZipException | EOFException damage) {
            throw damaged(member, damage);
        }
    }

    private static Tensor inflate(Member member, NpyHeader header, FileMemory memory) throws IOException {
        try (Inflater inflater = new Inflater(true);
                CheckedInputStream in = new CheckedInputStream(
                        new InflaterInputStream(new SegmentStream(member.data()), inflater, CHUNK), new CRC32())) {
            in.skipNBytes(header.bytes());
            MemorySegment data = memory.read(in, header.encoding().bytes());
            in.transferTo(OutputStream.nullOutputStream());
            if (in.getChecksum().getValue() != member.crc()) {
                throw new ZipException("wrong checksum");
            }
            return header.encoding().read(data, memory);
        } catch (ZipException | EOFException damage) {
            throw damaged(member, damage);
        }
    }

    private static FormatException damaged(Member member, IOException damage) {
        return new FormatException("its member " + member.name() + " is damaged: " + damage.getMessage());
    }
}
