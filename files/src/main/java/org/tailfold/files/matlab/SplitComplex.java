package org.tailfold.files.matlab;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import org.tailfold.ElementType;
import org.tailfold.Tensor;
import org.tailfold.files.format.ArrayEncoding;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.Widening;

/**
 * A complex array of version 4 or 5: all its real parts, and then all its imaginary parts, each in a type of its own.
 *
 * @param imagAt how many bytes after the real parts the imaginary ones start
 */
record SplitComplex(ArrayEncoding real, ArrayEncoding imag, long imagAt) {
    /** A view, if both parts are stored as the type has them. */
    Tensor read(MemorySegment data, ElementType type, FileMemory memory) throws IOException {
        imag.requireData(Math.max(0, data.byteSize() - imagAt));
        ElementType part = type.partType();
        ArrayEncoding whole = new ArrayEncoding(type, ByteOrder.nativeOrder(), real.shape(), true);
        if (real.type() == part
                && imag.type() == part
                && real.order().equals(ByteOrder.nativeOrder())
                && imagAt % part.bytes() == 0) {
            return whole.viewApart(data, imagAt);
        }
        MemorySegment parts = memory.allocate(whole.bytes());
        long half = whole.bytes() / 2;
        Widening.copy(real.read(data, memory), part, parts);
        Widening.copy(imag.read(data.asSlice(imagAt), memory), part, parts.asSlice(half));
        return whole.viewApart(parts, half);
    }
}
