package org.tailfold.files.format;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.List;
import org.tailfold.ElementType;
import org.tailfold.Tensor;

/** Gives values that are stored narrowly the type that they are read as, on which a formula's arithmetic depends. */
public final class Widening {
    private Widening() {}

    /** c64 where that holds such parts exactly, as in NumPy. */
    public static ElementType complexTypeFor(ElementType part) {
        return part == ElementType.F32 || part.bytes() <= Short.BYTES ? ElementType.C64 : ElementType.C128;
    }

    /** The array is dense and column-major, at the start of its segment. */
    public static Tensor of(Tensor stored, List<Long> shape, ElementType type, FileMemory memory) throws IOException {
        ArrayEncoding wide = new ArrayEncoding(type, ByteOrder.nativeOrder(), shape, true);
        MemorySegment to = memory.allocate(wide.bytes());
        copy(stored, type, to);
        return wide.view(to);
    }

    /** In the order of storage. The array is dense, at the start of its segment. */
    public static void copy(Tensor stored, ElementType type, MemorySegment to) {
        MemorySegment from = stored.segment();
        ElementType narrow = stored.type();
        long count = stored.size();
        for (long i = 0; i < count; i++) {
            switch (type) {
                case F64 -> to.setAtIndex(JAVA_DOUBLE_UNALIGNED, i, real(from, narrow, i));
                case F32 -> to.setAtIndex(JAVA_FLOAT_UNALIGNED, i, (float) real(from, narrow, i));
                case BOOL -> to.set(JAVA_BYTE, i, (byte) (real(from, narrow, i) == 0 ? 0 : 1));
                case I8, U8 -> to.set(JAVA_BYTE, i, (byte) integer(from, narrow, i));
                case I16, U16 -> to.setAtIndex(JAVA_SHORT_UNALIGNED, i, (short) integer(from, narrow, i));
                case I32, U32 -> to.setAtIndex(JAVA_INT_UNALIGNED, i, (int) integer(from, narrow, i));
                default -> to.setAtIndex(JAVA_LONG_UNALIGNED, i, integer(from, narrow, i));
            }
        }
    }

    private static double real(MemorySegment values, ElementType type, long i) {
        if (type == ElementType.F16) {
            return Float.float16ToFloat(values.getAtIndex(JAVA_SHORT_UNALIGNED, i));
        }
        if (type.isReal()) {
            return type == ElementType.F64
                    ? values.getAtIndex(JAVA_DOUBLE_UNALIGNED, i)
                    : values.getAtIndex(JAVA_FLOAT_UNALIGNED, i);
        }
        long integer = integer(values, type, i);
        return type == ElementType.U64 && integer < 0 ? 0x1p64 + (double) integer : (double) integer;
    }

    private static long integer(MemorySegment values, ElementType type, long i) {
        return switch (type) {
            case I8 -> values.get(JAVA_BYTE, i);
            case U8 -> Byte.toUnsignedLong(values.get(JAVA_BYTE, i));
            case I16 -> values.getAtIndex(JAVA_SHORT_UNALIGNED, i);
            case U16 -> Short.toUnsignedLong(values.getAtIndex(JAVA_SHORT_UNALIGNED, i));
            case I32 -> values.getAtIndex(JAVA_INT_UNALIGNED, i);
            case U32 -> Integer.toUnsignedLong(values.getAtIndex(JAVA_INT_UNALIGNED, i));
            case F32, F64 -> (long) real(values, type, i);
            default -> values.getAtIndex(JAVA_LONG_UNALIGNED, i);
        };
    }
}
