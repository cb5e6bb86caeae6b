package org.tailfold.files.matlab;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipException;
import org.tailfold.ElementType;
import org.tailfold.Tensor;
import org.tailfold.files.format.ArrayEncoding;
import org.tailfold.files.format.Content;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.SegmentStream;
import org.tailfold.files.format.StoredArray;
import org.tailfold.files.format.Widening;

/**
 * Version 5, which MATLAB's -v6 and -v7 write: a tagged element for each variable, deflated or not. Libraries for it
 * load each array whole into a buffer, where this maps it or decodes it into {@link FileMemory}.
 */
record Mat5(ByteOrder order, FileMemory memory) {
    static final int FILE_HEADER = 128;
    static final int TAG = 8;
    static final int MATRIX = 14;

    private static final int COMPRESSED = 15;
    private static final int CHUNK = 1 << 16;

    static List<StoredArray> variables(MemorySegment file, FileMemory memory) throws IOException {
        if (file.byteSize() < FILE_HEADER) {
            throw new FormatException("it is truncated: it ends inside its header");
        }
        boolean isBigEndian = Content.text(file, FILE_HEADER - 2, 2).equals("MI");
        return new Mat5(isBigEndian ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN, memory).variables(file);
    }

    private List<StoredArray> variables(MemorySegment file) throws IOException {
        ValueLayout.OfInt number = ValueLayout.JAVA_INT_UNALIGNED.withOrder(order);
        List<StoredArray> variables = new ArrayList<>();
        for (long at = FILE_HEADER; at < file.byteSize(); ) {
            long left = file.byteSize() - at;
            long size = TAG + (left < TAG ? 0 : Integer.toUnsignedLong(file.get(number, at + Integer.BYTES)));
            if (size > left) {
                throw new FormatException("it is truncated: the variable at byte " + at + " takes " + size
                        + " bytes, but only " + left + " are left");
            }
            try {
                StoredArray variable = switch (file.get(number, at)) {
                    case MATRIX -> plain(file.asSlice(at, size));
                    case COMPRESSED -> deflated(file.asSlice(at + TAG, size - TAG));
                    default -> throw new Mat5Header.Damage("it has no valid tag");
                };
                // MATLAB keeps the insides of objects in a variable with no name.
                if (!variable.name().isEmpty()) {
                    variables.add(variable);
                }
            } catch (ZipException | EOFException | Mat5Header.Damage damage) {
                throw damaged("at byte " + at, damage);
            }
            at += size;
        }
        return variables;
    }

    private StoredArray plain(MemorySegment element) throws IOException {
        Mat5Header header = new Mat5Header(new SegmentStream(element), order);
        return variable(header, element.byteSize(), bytes -> element.asSlice(header.dataStart(), bytes));
    }

    private StoredArray deflated(MemorySegment stream) throws IOException {
        try (InputStream in = new InflaterInputStream(new SegmentStream(stream))) {
            Mat5Header header = new Mat5Header(in, order);
            long most = stream.byteSize() * FileMemory.GREATEST_INFLATION;
            return variable(header, most, bytes -> inflate(stream, header, bytes));
        }
    }

    private interface Data {
        MemorySegment first(long bytes) throws IOException;
    }

    private StoredArray variable(Mat5Header header, long mostBytes, Data data) throws IOException {
        ArrayEncoding stored;
        try {
            stored = header.readEncoding();
        } catch (FormatException kind) {
            return StoredArray.refused(header.name(), kind);
        }
        long available = Math.max(0, mostBytes - header.dataStart());
        stored.requireData(available);
        ElementType type = header.type();
        if (type.isComplex()) {
            return StoredArray.of(header.name(), type, stored.shape(), () -> {
                MemorySegment parts = data.first(Math.min(header.dataBytes(), available));
                try {
                    return header.readSplit(stored, parts).read(parts, type, memory);
                } catch (EOFException | Mat5Header.Damage damage) {
                    throw damaged(header.name(), damage);
                }
            });
        }
        return StoredArray.of(header.name(), type, stored.shape(), () -> {
            Tensor values = stored.read(data.first(stored.bytes()), memory);
            return stored.type() == type ? values : Widening.of(values, stored.shape(), type, memory);
        });
    }

    private MemorySegment inflate(MemorySegment stream, Mat5Header header, long bytes) throws IOException {
        try (Inflater inflater = new Inflater();
                InputStream in = new InflaterInputStream(new SegmentStream(stream), inflater, CHUNK)) {
            in.skipNBytes(header.dataStart());
            MemorySegment data = memory.read(in, bytes);
            // The checksum is at the end.
            in.transferTo(OutputStream.nullOutputStream());
            return data;
        } catch (ZipException | EOFException damage) {
            throw damaged(header.name(), damage);
        }
    }

    private static FormatException damaged(String variable, IOException damage) {
        return new FormatException("the variable " + variable + " is damaged: "
                + (damage instanceof EOFException ? "it ends too soon" : damage.getMessage()));
    }
}
