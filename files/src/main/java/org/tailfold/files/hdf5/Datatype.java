package org.tailfold.files.hdf5;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.tailfold.ElementType;
import org.tailfold.files.format.Bytes;
import org.tailfold.files.format.FormatException;

/** A datatype message: a class, 24 bits of flags, a size, and properties that depend on the class. */
record Datatype(ElementType type, ByteOrder order) {
    private static final int INTEGER = 0;
    private static final int FLOAT = 1;
    private static final int STRING = 3;
    private static final int BIT_FIELD = 4;
    private static final int COMPOUND = 6;
    private static final int ENUM = 8;
    private static final int VARIABLE_LENGTH = 9;
    private static final int VERSION_1 = 0x10;
    private static final int SIGNED = 0x08;
    private static final int IMPLIED_LEADING_BIT = 0x20;
    private static final int VAX_ORDER = 0x40;
    private static final int PROPERTIES = 8;
    private static final int INTEGER_PROPERTIES = 4;

    private static final List<ElementType> SIGNED_TYPES =
            List.of(ElementType.I8, ElementType.I16, ElementType.I32, ElementType.I64);
    private static final List<ElementType> UNSIGNED_TYPES =
            List.of(ElementType.U8, ElementType.U16, ElementType.U32, ElementType.U64);
    private static final List<ElementType> REAL_TYPES = List.of(ElementType.F16, ElementType.F32, ElementType.F64);

    static Datatype parse(ByteBuffer message) throws FormatException {
        int flags = message.get(1);
        return switch (message.get(0) & 0xf) {
            case INTEGER, BIT_FIELD ->
                matching(message, (flags & SIGNED) != 0 ? SIGNED_TYPES : UNSIGNED_TYPES, "packed or oversized integer");
            case FLOAT ->
                matching(message, (flags & VAX_ORDER) != 0 ? List.of() : REAL_TYPES, "long double or non-IEEE float");
            case ENUM -> enumeration(message);
            default -> throw FormatException.unsupported(otherKind(message));
        };
    }

    static boolean isVariableLength(ByteBuffer message) {
        return (message.get(0) & 0xf) == VARIABLE_LENGTH;
    }

    /** The integer type of the same size that is signed, or that is not. Any other type stays as it is. */
    static ElementType withSign(ElementType type, boolean isSigned) {
        int size = Math.max(SIGNED_TYPES.indexOf(type), UNSIGNED_TYPES.indexOf(type));
        return size < 0 ? type : (isSigned ? SIGNED_TYPES : UNSIGNED_TYPES).get(size);
    }

    /** In the machine's byte order. A bool is the enumeration that h5py uses. */
    static byte[] encode(ElementType type) {
        if (type == ElementType.BOOL) {
            return Bytes.littleEndian()
                    .u8(VERSION_1 | ENUM, 2, 0, 0)
                    .u32(1)
                    .add(encode(ElementType.I8))
                    .add("FALSE\0\0\0TRUE\0\0\0\0".getBytes(ISO_8859_1))
                    .u8(0, 1)
                    .toArray();
        }
        int order = ByteOrder.nativeOrder().equals(BIG_ENDIAN) ? 1 : 0;
        Bytes message = Bytes.littleEndian();
        if (type.isReal()) {
            message.u8(VERSION_1 | FLOAT, order | IMPLIED_LEADING_BIT, Byte.SIZE * type.bytes() - 1, 0);
        } else {
            message.u8(VERSION_1 | INTEGER, order | (SIGNED_TYPES.contains(type) ? SIGNED : 0), 0, 0);
        }
        return message.u32(type.bytes()).add(properties(type)).toArray();
    }

    static byte[] encodeText(int length) {
        return Bytes.littleEndian().u8(VERSION_1 | STRING, 0, 0, 0).u32(length).toArray();
    }

    /** Which bits are used; for a real, also where its exponent and mantissa lie, and the exponent's bias. */
    private static byte[] properties(ElementType type) {
        int bits = Byte.SIZE * type.bytes();
        Bytes properties = Bytes.littleEndian().u16(0, bits);
        if (type.isReal()) {
            int exponent = List.of(5, 8, 11).get(REAL_TYPES.indexOf(type));
            int mantissa = bits - 1 - exponent;
            properties.u8(mantissa, exponent, 0, mantissa).u32((1L << (exponent - 1)) - 1);
        }
        return properties.toArray();
    }

    private static Datatype matching(ByteBuffer message, List<ElementType> types, String otherKind)
            throws FormatException {
        for (ElementType type : types) {
            byte[] wanted = properties(type);
            if (message.getInt(4) == type.bytes() && Arrays.equals(wanted, bytes(message, PROPERTIES, wanted.length))) {
                return new Datatype(type, (message.get(1) & 1) != 0 ? BIG_ENDIAN : LITTLE_ENDIAN);
            }
        }
        throw FormatException.unsupported(otherKind);
    }

    /** Any but a bool reads as its integers. */
    private static Datatype enumeration(ByteBuffer message) throws FormatException {
        Datatype base =
                parse(message.slice(PROPERTIES, message.limit() - PROPERTIES).order(LITTLE_ENDIAN));
        String members = text(message, 2 * PROPERTIES + INTEGER_PROPERTIES);
        return base.type.bytes() == 1 && members.matches("(?s)FALSE\0+TRUE\0+\1\0*")
                ? new Datatype(ElementType.BOOL, base.order)
                : base;
    }

    private static String otherKind(ByteBuffer message) {
        return switch (message.get(0) & 0xf) {
            case 2 -> "time";
            case STRING -> "text (string)";
            case 5 -> "opaque";
            case COMPOUND ->
                message.getShort(1) == 2 && text(message, PROPERTIES).matches("(?s)(r|re|real)\0.*")
                        ? "complex"
                        : "record (compound)";
            case 7 -> "object reference";
            case VARIABLE_LENGTH -> (message.get(1) & 0xf) == 1 ? "text (string)" : "variable-length (ragged)";
            case 10 -> "record (array-valued)";
            case 11 -> "complex";
            default -> "unknown";
        };
    }

    private static String text(ByteBuffer message, int from) {
        return new String(bytes(message, from, message.limit() - from), ISO_8859_1);
    }

    private static byte[] bytes(ByteBuffer message, int from, int count) {
        byte[] bytes = new byte[count];
        message.get(from, bytes);
        return bytes;
    }
}
