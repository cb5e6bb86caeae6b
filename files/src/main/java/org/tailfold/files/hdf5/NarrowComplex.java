package org.tailfold.files.hdf5;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.List;
import org.tailfold.ElementType;
import org.tailfold.Tensor;
import org.tailfold.files.format.ArrayEncoding;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.Widening;

/** Complex numbers whose parts are integers or f16. A pair is read as one element of its size, and then widened. */
record NarrowComplex(ElementType part, ByteOrder order) {
    ElementType type() {
        return Widening.complexTypeFor(part);
    }

    ArrayEncoding pairs(List<Long> shape) {
        return ArrayEncoding.rowMajor(
                switch (part.bytes()) {
                    case 1 -> ElementType.U16;
                    case 2 -> ElementType.U32;
                    case 4 -> ElementType.U64;
                    default -> ElementType.C128;
                },
                shape);
    }

    Tensor widen(Tensor pairs, FileMemory memory) throws IOException {
        MemorySegment dense = memory.allocate(pairs.size() * pairs.type().bytes());
        pairs.copyTo(Tensor.of(dense, pairs.type(), pairs.shape()));
        Tensor parts = new ArrayEncoding(part, order, List.of(2 * pairs.size()), false).read(dense, memory);
        MemorySegment wide = memory.allocate(pairs.size() * type().bytes());
        Widening.copy(parts, type().partType(), wide);
        return Tensor.of(wide, type(), pairs.shape());
    }
}
