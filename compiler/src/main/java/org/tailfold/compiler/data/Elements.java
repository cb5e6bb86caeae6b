package org.tailfold.compiler.data;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** Reads and writes single elements. Indices count elements, and the memory need not be aligned. */
public final class Elements {
    private Elements() {}

    /** A uint64 past i64 comes back negative, with its bits unchanged; see {@link #unsignedToDouble}. */
    public static Value read(MemorySegment memory, Element element, long index) {
        long at = index * element.bytes();
        return switch (element) {
            case BOOL -> Value.of(memory.get(JAVA_BYTE, at) != 0);
            case I8 -> Value.of(memory.get(JAVA_BYTE, at));
            case U8 -> Value.of(Byte.toUnsignedLong(memory.get(JAVA_BYTE, at)));
            case I16 -> Value.of(memory.get(JAVA_SHORT_UNALIGNED, at));
            case U16 -> Value.of(Short.toUnsignedLong(memory.get(JAVA_SHORT_UNALIGNED, at)));
            case I32 -> Value.of(memory.get(JAVA_INT_UNALIGNED, at));
            case U32 -> Value.of(Integer.toUnsignedLong(memory.get(JAVA_INT_UNALIGNED, at)));
            case I64, U64 -> Value.of(memory.get(JAVA_LONG_UNALIGNED, at));
            case F16 -> Value.real(Type.F32, Float.float16ToFloat(memory.get(JAVA_SHORT_UNALIGNED, at)));
            case F32 -> Value.real(Type.F32, memory.get(JAVA_FLOAT_UNALIGNED, at));
            case F64 -> Value.real(Type.F64, memory.get(JAVA_DOUBLE_UNALIGNED, at));
        };
    }

    /** A real element takes any value, rounded. An integer element takes an integer or a bool, and keeps its low bits. */
    public static void write(MemorySegment memory, Element element, long index, Value value) {
        long at = index * element.bytes();
        switch (element) {
            case BOOL -> memory.set(JAVA_BYTE, at, (byte) (value.isTrue() ? 1 : 0));
            case I8, U8 -> memory.set(JAVA_BYTE, at, (byte) value.bits());
            case I16, U16 -> memory.set(JAVA_SHORT_UNALIGNED, at, (short) value.bits());
            case I32, U32 -> memory.set(JAVA_INT_UNALIGNED, at, (int) value.bits());
            case I64, U64 -> memory.set(JAVA_LONG_UNALIGNED, at, value.bits());
            case F16 -> memory.set(JAVA_SHORT_UNALIGNED, at, Float.floatToFloat16((float) value.asDouble()));
            case F32 -> memory.set(JAVA_FLOAT_UNALIGNED, at, (float) value.asDouble());
            case F64 -> memory.set(JAVA_DOUBLE_UNALIGNED, at, value.asDouble());
        }
    }

    /** The double nearest to a uint64. */
    public static double unsignedToDouble(long bits) {
        // The bit that halving drops still has to break ties.
        return bits >= 0 ? (double) bits : 2.0 * (double) ((bits >>> 1) | (bits & 1));
    }
}
