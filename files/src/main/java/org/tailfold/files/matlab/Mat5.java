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
record Mat5(Search search, ByteOrder order, FileMemory memory) {
    static final int FILE_HEADER = 128;
    static final int TAG = 8;
    static final int MATRIX = 14;

    private static final int COMPRESSED = 15;
    private static final int CHUNK = 1 << 16;

    static List<StoredArray> variables(Search search, MemorySegment file, FileMemory memory) throws IOException {
        if (file.byteSize() < FILE_HEADER) {
            throw new FormatException("it is truncated: it ends inside its header");
        }
        boolean isBigEndian = Content.text(file, FILE_HEADER - 2, 2).equals("MI");
        return new Mat5(search, isBigEndian ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN, memory).variables(file);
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
                variables.addAll(
                        switch (file.get(number, at)) {
                            case MATRIX -> plain(file.asSlice(at, size));
                            case COMPRESSED -> deflated(file.asSlice(at + TAG, size - TAG));
                            default -> throw new Mat5Header.Damage("it has no valid tag");
                        });
            } catch (ZipException | EOFException | Mat5Header.Damage damage) {
                throw damaged("at byte " + at, damage);
            }
            at += size;
        }
        return variables;
    }

    private List<StoredArray> plain(MemorySegment element) throws IOException {
        return variable(
                new SegmentStream(element), element.byteSize(), (_, start, bytes) -> element.asSlice(start, bytes));
    }

    private List<StoredArray> deflated(MemorySegment stream) throws IOException {
        try (Inflater inflater = new Inflater();
                InputStream in = new InflaterInputStream(new SegmentStream(stream), inflater, CHUNK)) {
            long most = stream.byteSize() * FileMemory.GREATEST_INFLATION;
            return variable(in, most, (name, start, bytes) -> inflate(stream, name, start, bytes));
        }
    }

    /** Some bytes of a variable, which hold the array of that name. */
    private interface Data {
        MemorySegment at(String name, long start, long bytes) throws IOException;
    }

    private List<StoredArray> variable(InputStream in, long mostBytes, Data data) throws IOException {
        Mat5Header header = new Mat5Header(in, order, 0);
        String name = header.name();
        // MATLAB keeps the insides of objects in a variable with no name.
        if (name.isEmpty()) {
            return List.of();
        }
        if (!header.hasParts()) {
            return List.of(array(name, header, mostBytes, data));
        }
        List<StoredArray> arrays = new ArrayList<>();
        try {
            if (search.enters(name)) {
                walk(name, header, 0, (path, part) -> arrays.add(array(path, part, mostBytes, data)));
            }
        } catch (ZipException | EOFException | Mat5Header.Damage | FormatException damage) {
            // It need not hide the other variables from a list.
            if (!search.equals(Search.ALL)) {
                throw damage;
            }
            return List.of(StoredArray.refused(name, damaged(name, damage)));
        }
        return arrays;
    }

    private interface Visitor {
        void accept(String path, Mat5Header header) throws IOException;
    }

    /** Visits all that has no parts. A search for one path ends there, so that less is inflated. */
    private void walk(String path, Mat5Header header, int depth, Visitor visitor) throws IOException {
        Search.checkDepth(depth);
        List<String> fields = header.hasParts() && header.isStruct() ? header.readFieldNames() : List.of("");
        if (!header.hasParts() || fields.isEmpty()) {
            visitor.accept(path, header);
            return;
        }
        long count = header.count();
        for (long element = 0; element < count; element++) {
            for (String field : fields) {
                String name = header.isStruct() ? search.prefix(path, element, count) + field : path + "." + element;
                Mat5Header part = header.nextPart();
                if (search.enters(name)) {
                    walk(name, part, depth + 1, visitor);
                    if (!search.equals(Search.ALL)) {
                        return;
                    }
                }
                header.skip(part);
            }
        }
    }

    private StoredArray array(String name, Mat5Header header, long mostBytes, Data data) throws IOException {
        ArrayEncoding stored;
        try {
            stored = header.readEncoding();
        } catch (FormatException kind) {
            return StoredArray.refused(name, kind);
        }
        long start = header.dataStart();
        long available = Math.max(0, mostBytes - start);
        stored.requireData(available);
        ElementType type = header.type();
        if (type.isComplex()) {
            long bytes = Math.min(header.dataBytes(), available);
            return StoredArray.of(name, type, stored.shape(), () -> {
                MemorySegment parts = data.at(name, start, bytes);
                try {
                    return header.readSplit(stored, start, parts).read(parts, type, memory);
                } catch (EOFException | Mat5Header.Damage damage) {
                    throw damaged(name, damage);
                }
            });
        }
        return StoredArray.of(name, type, stored.shape(), () -> {
            Tensor values = stored.read(data.at(name, start, stored.bytes()), memory);
            return stored.type() == type ? values : Widening.of(values, stored.shape(), type, memory);
        });
    }

    private MemorySegment inflate(MemorySegment stream, String name, long start, long bytes) throws IOException {
        try (Inflater inflater = new Inflater();
                InputStream in = new InflaterInputStream(new SegmentStream(stream), inflater, CHUNK)) {
            in.skipNBytes(start);
            MemorySegment data = memory.read(in, bytes);
            // The checksum is at the end.
            in.transferTo(OutputStream.nullOutputStream());
            return data;
        } catch (ZipException | EOFException damage) {
            throw damaged(name, damage);
        }
    }

    private static FormatException damaged(String variable, IOException damage) {
        return new FormatException("the variable " + variable + " is damaged: "
                + (damage instanceof EOFException ? "it ends too soon" : damage.getMessage()));
    }
}
