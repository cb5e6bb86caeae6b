package org.tailfold.files.hdf5;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.tailfold.ElementType;
import org.tailfold.Tensor;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.Interrupts;

/** Makes reals of stored values: NaN of a fill value, and {@code value * scale + offset} of any other. */
final class Unpacking {
    private static final int VALUES_BETWEEN_CHECKS = 1 << 16;

    private final ElementType source;
    private final ElementType type;
    private final double scale;
    private final double offset;
    /** As {@link #bits} gives them, since f64 cannot tell large integers apart. */
    private final long[] fills;

    /**
     * @param declared the dataset's type
     * @param source the same, or the integer type of the other sign
     * @param fills scalars of any type
     */
    Unpacking(
            ElementType declared,
            ElementType source,
            ElementType type,
            double scale,
            double offset,
            List<Tensor> fills) {
        this.source = source;
        this.type = type;
        this.scale = scale;
        this.offset = offset;
        this.fills = fills.stream()
                .flatMapToLong(fill -> source.isReal() ? realBits(fill, source) : integerBits(fill, declared, source))
                .toArray();
    }

    ElementType type() {
        return type;
    }

    /** A row-major copy. */
    Tensor apply(Tensor stored, FileMemory memory) throws IOException {
        MemorySegment from = stored.segment();
        MemorySegment values = memory.allocate(stored.size() * type.bytes());
        long[] shape = stored.shape();
        long[] strides = stored.strides();
        long[] position = new long[shape.length];
        long at = stored.offset();
        for (long next = 0, count = stored.size(); next < count; next++) {
            if (next % VALUES_BETWEEN_CHECKS == 0) {
                Interrupts.check();
            }
            double value = value(bits(from, at, source.bytes()));
            if (type == ElementType.F32) {
                values.setAtIndex(JAVA_FLOAT, next, (float) value * (float) scale + (float) offset);
            } else {
                values.setAtIndex(JAVA_DOUBLE, next, value * scale + offset);
            }
            for (int axis = shape.length - 1; axis >= 0; axis--) {
                at += strides[axis];
                if (++position[axis] < shape[axis]) {
                    break;
                }
                at -= shape[axis] * strides[axis];
                position[axis] = 0;
            }
        }
        return Tensor.of(values, type, shape);
    }

    private double value(long bits) {
        for (long fill : fills) {
            if (bits == fill) {
                return Double.NaN;
            }
        }
        return switch (source) {
            case F16 -> Float.float16ToFloat((short) bits);
            case F32 -> Float.intBitsToFloat((int) bits);
            case F64 -> Double.longBitsToDouble(bits);
            case U8 -> Byte.toUnsignedInt((byte) bits);
            case U16 -> Short.toUnsignedInt((short) bits);
            case U32 -> (double) Integer.toUnsignedLong((int) bits);
            case U64 -> bits >= 0 ? (double) bits : 2 * (double) ((bits >>> 1) | (bits & 1));
            default -> (double) bits;
        };
    }

    /** An element's bits, with the highest repeated. */
    private static long bits(MemorySegment values, long at, int bytes) {
        return switch (bytes) {
            case 1 -> values.get(JAVA_BYTE, at);
            case 2 -> values.getAtIndex(JAVA_SHORT_UNALIGNED, at);
            case 4 -> values.getAtIndex(JAVA_INT_UNALIGNED, at);
            default -> values.getAtIndex(JAVA_LONG_UNALIGNED, at);
        };
    }

    /** A fill of a wider type is rounded, as it was when it was stored. */
    private static LongStream realBits(Tensor fill, ElementType source) {
        double value = fill.getDouble();
        return Arrays.stream(value == 0 ? new double[] {0.0, -0.0} : new double[] {value})
                .mapToLong(real -> switch (source) {
                    case F16 -> Float.floatToFloat16((float) real);
                    case F32 -> Float.floatToIntBits((float) real);
                    default -> Double.doubleToLongBits(real);
                });
    }

    /** Nothing, if neither type holds the fill. */
    private static LongStream integerBits(Tensor fill, ElementType declared, ElementType source) {
        double real = fill.getDouble();
        if (!Double.isFinite(real) || real != Math.rint(real)) {
            return LongStream.empty();
        }
        BigInteger value = fill.type().bytes() == Long.BYTES && !fill.type().isReal()
                ? wideInteger(fill)
                : new BigDecimal(real).toBigInteger();
        int unused = Long.SIZE - Byte.SIZE * source.bytes();
        return holds(declared, value) || holds(source, value)
                ? LongStream.of((value.longValue() << unused) >> unused)
                : LongStream.empty();
    }

    private static BigInteger wideInteger(Tensor scalar) {
        long bits = bits(scalar.segment(), scalar.offset(), Long.BYTES);
        return scalar.type() == ElementType.U64
                ? new BigInteger(Long.toUnsignedString(bits))
                : BigInteger.valueOf(bits);
    }

    private static boolean holds(ElementType type, BigInteger value) {
        int bits = Byte.SIZE * type.bytes();
        return type == Datatype.withSign(type, true)
                ? value.bitLength() < bits
                : value.signum() >= 0 && value.bitLength() <= bits;
    }
}
