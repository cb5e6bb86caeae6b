package org.tailfold.files.matlab;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.tailfold.ElementType;
import org.tailfold.files.format.ArrayEncoding;
import org.tailfold.files.format.Content;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.StoredArray;
import org.tailfold.files.format.Widening;

/** Version 4: matrices one after another, each with five numbers and a name before it. */
final class Mat4 {
    private static final int HEADER = 5 * Integer.BYTES;
    private static final int LONGEST_NAME = 4096;
    private static final List<ElementType> TYPES = List.of(
            ElementType.F64, ElementType.F32, ElementType.I32, ElementType.I16, ElementType.U16, ElementType.U8);
    private static final int TEXT = 1;
    private static final int SPARSE = 2;

    /** The decimal digits of {@code code} are the byte order, a zero, the type and the kind. */
    private record Header(ByteOrder order, int code, int rows, int columns, int complex, int nameBytes) {
        static Header read(MemorySegment bytes, ByteOrder order) {
            ByteBuffer numbers = bytes.asSlice(0, HEADER).asByteBuffer().order(order);
            return new Header(
                    order, numbers.getInt(), numbers.getInt(), numbers.getInt(), numbers.getInt(), numbers.getInt());
        }

        boolean isValid() {
            return code >= 0
                    && code / 100 == (order.equals(ByteOrder.BIG_ENDIAN) ? 10 : 0)
                    && code / 10 % 10 < TYPES.size()
                    && code % 10 <= SPARSE
                    && rows >= 0
                    && columns >= 0
                    && (complex == 0 || complex == 1)
                    && nameBytes > 0
                    && nameBytes <= LONGEST_NAME;
        }

        ArrayEncoding encoding() {
            return new ArrayEncoding(TYPES.get(code / 10 % 10), order, List.of((long) rows, (long) columns), true);
        }
    }

    private Mat4() {}

    static List<StoredArray> variables(MemorySegment file, FileMemory memory) throws FormatException {
        List<StoredArray> variables = new ArrayList<>();
        for (long at = 0; at < file.byteSize(); ) {
            Header header = header(file, at);
            String name = Content.text(file, at + HEADER, header.nameBytes()).replaceFirst("(?s)\0.*", "");
            MemorySegment data = file.asSlice(at + HEADER + header.nameBytes());
            ArrayEncoding encoding = header.encoding();
            int parts = 1 + header.complex();
            encoding.requireData(data.byteSize() / parts);
            String kind = switch (header.code() % 10) {
                case TEXT -> "text (char)";
                case SPARSE -> "sparse";
                default -> "";
            };
            variables.add(
                    kind.isEmpty()
                            ? parts == 1 ? encoding.stored(name, data, memory) : complex(name, encoding, data, memory)
                            : StoredArray.refused(name, FormatException.unsupported(kind)));
            at += HEADER + header.nameBytes() + parts * encoding.bytes();
        }
        return variables;
    }

    private static StoredArray complex(String name, ArrayEncoding part, MemorySegment data, FileMemory memory) {
        ElementType type = Widening.complexTypeFor(part.type());
        return StoredArray.of(
                name, type, part.shape(), () -> new SplitComplex(part, part, part.bytes()).read(data, type, memory));
    }

    private static Header header(MemorySegment file, long at) throws FormatException {
        long left = file.byteSize() - at;
        if (left < HEADER) {
            throw truncated();
        }
        for (ByteOrder order : List.of(ByteOrder.LITTLE_ENDIAN, ByteOrder.BIG_ENDIAN)) {
            Header header = Header.read(file.asSlice(at), order);
            if (header.isValid()) {
                if (left < HEADER + header.nameBytes()) {
                    throw truncated();
                }
                return header;
            }
        }
        throw new FormatException(
                at == 0
                        ? "it is not a MATLAB file: it has the header of no version"
                        : "it is damaged: no variable starts at byte " + at);
    }

    private static FormatException truncated() {
        return new FormatException("it is truncated: it ends inside a header");
    }
}
