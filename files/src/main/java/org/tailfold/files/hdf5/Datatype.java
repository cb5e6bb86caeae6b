package org.tailfold.files.hdf5;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.tailfold.ElementType;
import org.tailfold.files.format.ArrayEncoding;
import org.tailfold.files.format.Bytes;
import org.tailfold.files.format.FormatException;

/**
 * A datatype message: a class, 24 bits of flags, a size, and properties that depend on the class.
 *
 * @param type of each part, for a complex number
 */
record Datatype(ElementType type, ByteOrder order, boolean isComplex) {
    static final int INTEGER = 0;
    static final int FLOAT = 1;
    static final int TIME = 2;
    private static final int STRING = 3;
    static final int BIT_FIELD = 4;
    static final int OPAQUE = 5;
    static final int COMPOUND = 6;
    static final int REFERENCE = 7;
    static final int ENUM = 8;
    static final int VARIABLE_LENGTH = 9;
    static final int ARRAY = 10;
    static final int COMPLEX = 11;
    private static final int VERSION_1 = 0x10;
    private static final int VERSION_3 = 0x30;

    /** The flags of a complex number whose real and imaginary parts have one type. */
    private static final int RECTANGULAR = 1;

    private static final List<Pattern> PART_NAMES =
            List.of(Pattern.compile("(?i)r|re|real"), Pattern.compile("(?i)i|im|imag|imaginary"));
    private static final int SIGNED = 0x08;
    private static final int IMPLIED_LEADING_BIT = 0x20;
    private static final int VAX_ORDER = 0x40;
    static final int PROPERTIES = 8;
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
            case COMPOUND -> compound(message);
            case COMPLEX -> complex(message);
            default -> throw FormatException.unsupported(otherKind(message));
        };
    }

    ArrayEncoding encoding(List<Long> shape) {
        return new ArrayEncoding(isComplex ? type.complexType() : type, order, shape, false);
    }

    boolean isNarrowComplex() {
        return isComplex && type != ElementType.F32 && type != ElementType.F64;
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

    /** A compound, since only HDF5 2 has a class for complex numbers. */
    static byte[] encodeComplex(ElementType type, List<String> partNames) {
        Bytes message = Bytes.littleEndian().u8(VERSION_3 | COMPOUND, 2, 0, 0).u32(type.bytes());
        for (int part = 0; part < 2; part++) {
            message.add((partNames.get(part) + "\0").getBytes(ISO_8859_1))
                    .u8((long) part * type.partType().bytes())
                    .add(encode(type.partType()));
        }
        return message.toArray();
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
                return new Datatype(type, (message.get(1) & 1) != 0 ? BIG_ENDIAN : LITTLE_ENDIAN, false);
            }
        }
        throw FormatException.unsupported(otherKind);
    }

    /** Any but a bool reads as its integers. */
    private static Datatype enumeration(ByteBuffer message) throws FormatException {
        Datatype base = parse(from(message, PROPERTIES));
        String members = text(message, 2 * PROPERTIES + INTEGER_PROPERTIES);
        return base.type.bytes() == 1 && members.matches("(?s)FALSE\0+TRUE\0+\1\0*")
                ? new Datatype(ElementType.BOOL, base.order, false)
                : base;
    }

    /** Whether it is a compound, other than a real part with an imaginary part of the same type right after it. */
    static boolean isRecord(ByteBuffer message) {
        if (!Compound.isOne(message)) {
            return false;
        }
        List<Compound.Member> parts = Compound.members(message);
        int size = message.getInt(4);
        return parts.size() != 2
                || !IntStream.range(0, 2)
                        .allMatch(at ->
                                PART_NAMES.get(at).matcher(parts.get(at).name()).matches()
                                        && parts.get(at).offset() == (long) at * size / 2
                                        && parts.get(at).shape().isEmpty())
                || !parts.getFirst().type().equals(parts.getLast().type())
                || (parts.getFirst().type().get(0) & 0xf) > FLOAT
                || 2L * parts.getFirst().type().getInt(4) != size;
    }

    private static Datatype compound(ByteBuffer message) throws FormatException {
        if (isRecord(message)) {
            throw FormatException.unsupported("record (compound)");
        }
        return pairOf(parse(Compound.members(message).getFirst().type()), message.getInt(4));
    }

    private static Datatype complex(ByteBuffer message) throws FormatException {
        if (message.get(1) != RECTANGULAR || (message.get(PROPERTIES) & 0xf) != FLOAT) {
            throw FormatException.unsupported("polar or mixed complex");
        }
        return pairOf(parse(from(message, PROPERTIES)), message.getInt(4));
    }

    private static Datatype pairOf(Datatype part, int size) throws FormatException {
        if (size != 2 * part.type.bytes()) {
            throw FormatException.unsupported("record (padded)");
        }
        return new Datatype(part.type, part.order, true);
    }

    private static ByteBuffer from(ByteBuffer message, int at) {
        return message.slice(at, message.limit() - at).order(LITTLE_ENDIAN);
    }

    private static String otherKind(ByteBuffer message) {
        return switch (message.get(0) & 0xf) {
            case TIME -> "time";
            case STRING -> "text (string)";
            case OPAQUE -> "opaque";
            case REFERENCE -> "object reference";
            case VARIABLE_LENGTH -> (message.get(1) & 0xf) == 1 ? "text (string)" : "variable-length (ragged)";
            case ARRAY -> "record (array-valued)";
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
