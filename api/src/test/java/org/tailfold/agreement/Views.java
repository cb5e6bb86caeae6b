package org.tailfold.agreement;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.tailfold.ElementType;
import org.tailfold.Tensor;

/** Lays arrays out in every way that a caller may: either order, with gaps, reversed, offset and unaligned. */
final class Views {
    /** Around and between the elements lie bytes that are huge as any number, so that a stray read shows. */
    private static final byte FILLER = 0x7B;

    private static final int ALIGNMENT = 64;

    private Views() {}

    static Tensor scattered(Draft draft, ElementType type, long[] shape, LongFunction<Number> values) {
        List<Integer> fastestFirst = new ArrayList<>(
                IntStream.range(0, shape.length).boxed().toList().reversed());
        if (draft.oneIn(2)) {
            Collections.shuffle(fastestFirst, draft.random);
        }
        boolean isDense = !draft.oneIn(3);
        long[] strides = new long[shape.length];
        long offset = draft.oneIn(3) ? draft.between(1, 5) : 0;
        long extent = offset;
        long stride = 1;
        for (int axis : fastestFirst) {
            stride = isDense ? stride : stride * draft.between(1, 2) + draft.between(0, 1);
            boolean isReversed = !isDense && draft.oneIn(3);
            strides[axis] = isReversed ? -stride : stride;
            offset += isReversed ? Math.max(0, shape[axis] - 1) * stride : 0;
            stride *= Math.max(1, shape[axis]);
        }
        MemorySegment memory = allocate(draft, (extent + stride) * type.bytes());
        long count = Arrays.stream(shape).reduce(1, (a, b) -> a * b);
        for (long number = 0; number < count; number++) {
            long place = offset;
            long rest = number;
            for (int axis = shape.length - 1; axis >= 0; axis--) {
                place += rest % shape[axis] * strides[axis];
                rest /= shape[axis];
            }
            write(memory, type, place * type.bytes(), values.apply(number));
        }
        return Tensor.strided(memory, type, shape, strides, offset);
    }

    private static MemorySegment allocate(Draft draft, long bytes) {
        int skew = draft.oneIn(6) ? draft.between(1, 7) : 0;
        MemorySegment whole = draft.oneIn(3)
                ? MemorySegment.ofArray(new byte[(int) bytes + skew])
                : Arena.ofAuto().allocate(bytes + skew, ALIGNMENT);
        return whole.fill(FILLER).asSlice(skew);
    }

    private static void write(MemorySegment memory, ElementType type, long at, Number value) {
        switch (type) {
            case BOOL, I8, U8 -> memory.set(ValueLayout.JAVA_BYTE, at, value.byteValue());
            case I16, U16 -> memory.set(ValueLayout.JAVA_SHORT_UNALIGNED, at, value.shortValue());
            case I32, U32 -> memory.set(ValueLayout.JAVA_INT_UNALIGNED, at, value.intValue());
            case I64, U64 -> memory.set(ValueLayout.JAVA_LONG_UNALIGNED, at, value.longValue());
            case F16 -> memory.set(ValueLayout.JAVA_SHORT_UNALIGNED, at, Float.floatToFloat16(value.floatValue()));
            case F32 -> memory.set(ValueLayout.JAVA_FLOAT_UNALIGNED, at, value.floatValue());
            case F64 -> memory.set(ValueLayout.JAVA_DOUBLE_UNALIGNED, at, value.doubleValue());
            case C64, C128 -> throw new IllegalArgumentException("write the parts of " + type);
        }
    }
}
