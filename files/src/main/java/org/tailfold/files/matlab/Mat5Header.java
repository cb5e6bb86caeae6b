package org.tailfold.files.matlab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.tailfold.ElementType;
import org.tailfold.files.format.ArrayEncoding;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.SegmentStream;
import org.tailfold.files.format.Widening;

/** What precedes a variable's values in version 5: tagged flags, dimensions and name, and the values' own tag. */
final class Mat5Header {
    static final int LOGICAL_FLAG = 0x200;

    static final int COMPLEX_FLAG = 0x800;
    private static final int CELL_CLASS = 1;
    private static final int STRUCT_CLASS = 2;
    private static final int OPAQUE_CLASS = 17;
    private static final int LONGEST_FIELD = 4096;
    private static final int LONGEST_FIELD_NAMES = 1 << 22;

    /** Unlike a refusal of a kind, it puts the whole file in doubt. */
    static final class Damage extends IOException {
        private static final long serialVersionUID = 1;

        Damage(String reason) {
            super(reason);
        }
    }

    /** Data of up to 4 bytes may be packed into the tag's second half. */
    private record Tag(int code, long size, boolean isPacked) {}

    private final InputStream in;
    private final ByteOrder order;
    private final long end;
    private final boolean isBare;
    private final int flags;
    private final List<Long> shape = new ArrayList<>();
    private final String name;
    private long position;

    /** Reads up to the name. Positions count from the start of the outermost variable. */
    Mat5Header(InputStream in, ByteOrder order, long start) throws IOException {
        this.position = start;
        this.in = in;
        this.order = order;
        Tag whole = readTag();
        if (whole.code() != Mat5.MATRIX) {
            throw new Damage("it has no valid tag");
        }
        this.end = position + whole.size();
        // MATLAB writes a field or a cell that was never set as a tag alone.
        this.isBare = start > 0 && whole.size() == 0;
        if (isBare) {
            this.flags = MatClass.DOUBLE.classCode;
            this.name = "";
            shape.addAll(List.of(0L, 0L));
            return;
        }
        ByteBuffer flagField = readField();
        if (flagField.remaining() < Integer.BYTES) {
            throw new Damage("it has no flags");
        }
        this.flags = flagField.getInt();
        if (classCode() != OPAQUE_CLASS) {
            for (ByteBuffer lengths = readField(); lengths.remaining() >= Integer.BYTES; ) {
                shape.add(Integer.toUnsignedLong(lengths.getInt()));
            }
        }
        this.name = UTF_8.decode(readField()).toString();
    }

    /** The same variable, read on from other bytes. */
    private Mat5Header(Mat5Header first, MemorySegment rest) {
        this.in = new SegmentStream(rest);
        this.order = first.order;
        this.end = rest.byteSize();
        this.isBare = false;
        this.flags = first.flags;
        this.shape.addAll(first.shape);
        this.name = first.name;
    }

    String name() {
        return name;
    }

    /** Whether it is a struct or a cell that is not empty. */
    boolean hasParts() {
        return (isStruct() || classCode() == CELL_CLASS) && count() > 0;
    }

    boolean isStruct() {
        return classCode() == STRUCT_CLASS;
    }

    long count() {
        return ArrayEncoding.rowMajor(ElementType.U8, shape).bytes();
    }

    /** Reads on, up to a struct's first part. */
    List<String> readFieldNames() throws IOException {
        ByteBuffer width = readField();
        int each = width.remaining() < Integer.BYTES ? 0 : width.getInt();
        ByteBuffer all = readField(LONGEST_FIELD_NAMES);
        if (all.hasRemaining() && (each <= 0 || all.remaining() % each != 0)) {
            throw new Damage("its fields have no valid names");
        }
        List<String> names = new ArrayList<>();
        for (int at = 0; at < all.limit(); at += each) {
            names.add(UTF_8.decode(all.slice(at, each)).toString().split("\0", 2)[0]);
        }
        return names;
    }

    Mat5Header nextPart() throws IOException {
        return new Mat5Header(in, order, position);
    }

    /** Goes past what is left of a part. */
    void skip(Mat5Header part) throws IOException {
        if (part.position > part.end) {
            throw new Damage("a part of it is longer than its tag says");
        }
        in.skipNBytes(part.end - part.position);
        position = part.end;
    }

    /** The type of the variable's class. MATLAB stores whole values in a narrower one where it can. */
    ElementType type() throws FormatException {
        MatClass numeric = MatClass.find(known -> known.classCode == classCode())
                .orElseThrow(() -> FormatException.unsupported(otherKind()));
        if ((flags & COMPLEX_FLAG) != 0) {
            return Widening.complexTypeFor(numeric.type);
        }
        return (flags & LOGICAL_FLAG) != 0 ? ElementType.BOOL : numeric.type;
    }

    /** Reads on, up to the values, and tells how they are stored. */
    ArrayEncoding readEncoding() throws IOException {
        if (isBare) {
            return ArrayEncoding.rowMajor(ElementType.F64, shape);
        }
        boolean isLogical = type() == ElementType.BOOL;
        Tag tag = readTag();
        ElementType stored = MatClass.find(known -> known.dataCode == tag.code())
                .orElseThrow(() -> new Damage("its values have no valid type"))
                .type;
        ArrayEncoding encoding = new ArrayEncoding(
                isLogical && stored.bytes() == 1 ? ElementType.BOOL : stored, order, List.copyOf(shape), true);
        if (encoding.bytes() != tag.size()) {
            throw new Damage(name + " is " + stored + shape + ", but has " + tag.size() + " bytes of values");
        }
        return encoding;
    }

    /** Where the values start in the element, after {@link #readEncoding}. */
    long dataStart() {
        return position;
    }

    /** The bytes from {@link #dataStart} to the element's end. */
    long dataBytes() {
        return Math.max(0, end - position);
    }

    /** Reads the tag that follows a complex variable's real parts, in the data that starts with those. */
    SplitComplex readSplit(ArrayEncoding real, long start, MemorySegment data) throws IOException {
        long tagAt = Math.ceilDiv(start + real.bytes(), Mat5.TAG) * Mat5.TAG - start;
        Mat5Header rest = new Mat5Header(this, data.asSlice(Math.min(tagAt, data.byteSize())));
        ArrayEncoding imag = rest.readEncoding();
        return new SplitComplex(real, imag, tagAt + rest.position);
    }

    private int classCode() {
        return flags & 0xff;
    }

    private String otherKind() {
        return switch (classCode()) {
            case CELL_CLASS -> "empty cell";
            case STRUCT_CLASS -> "empty struct";
            case 3, OPAQUE_CLASS -> "MATLAB object (such as string, table or datetime)";
            case 4 -> "text (char)";
            case 5 -> "sparse";
            case 16 -> "function handle";
            default -> "class " + classCode();
        };
    }

    private Tag readTag() throws IOException {
        int first = read(Integer.BYTES).getInt();
        return first >>> Short.SIZE != 0
                ? new Tag(first & 0xffff, first >>> Short.SIZE, true)
                : new Tag(first, Integer.toUnsignedLong(read(Integer.BYTES).getInt()), false);
    }

    private ByteBuffer readField() throws IOException {
        return readField(LONGEST_FIELD);
    }

    private ByteBuffer readField(int longest) throws IOException {
        Tag tag = readTag();
        if (tag.size() > (tag.isPacked() ? Integer.BYTES : longest)) {
            throw new Damage("its header has a field of " + tag.size() + " bytes");
        }
        int bytes = (int) tag.size();
        return read(tag.isPacked() ? Integer.BYTES : Math.ceilDiv(bytes, Mat5.TAG) * Mat5.TAG)
                .limit(bytes);
    }

    private ByteBuffer read(int count) throws IOException {
        byte[] bytes = in.readNBytes(count);
        if (bytes.length < count) {
            throw new EOFException();
        }
        position += count;
        return ByteBuffer.wrap(bytes).order(order);
    }
}
