package org.tailfold.files.format;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.tailfold.ElementType;
import org.tailfold.Tensor;

/** How a dense array lies in a file's bytes. */
public record ArrayEncoding(ElementType type, ByteOrder order, List<Long> shape, boolean columnMajor) {
    public static ArrayEncoding rowMajor(ElementType type, List<Long> shape) {
        return new ArrayEncoding(type, ByteOrder.nativeOrder(), shape, false);
    }

    /** An array of records as bytes, with one more axis, the fastest, for those of a record. */
    public static ArrayEncoding ofRecords(List<Long> shape, long recordBytes, boolean columnMajor) {
        List<Long> axes = new ArrayList<>(shape);
        axes.add(columnMajor ? 0 : shape.size(), recordBytes);
        return new ArrayEncoding(ElementType.U8, ByteOrder.nativeOrder(), List.copyOf(axes), columnMajor);
    }

    /** The data's size, or {@code Long.MAX_VALUE} if that is larger. */
    public long bytes() {
        if (shape.contains(0L)) {
            return 0;
        }
        try {
            return shape.stream().reduce((long) type.bytes(), Math::multiplyExact);
        } catch (ArithmeticException overflow) {
            return Long.MAX_VALUE;
        }
    }

    /** Refuses a header that claims more data than there is. */
    public void requireData(long available) throws FormatException {
        if (bytes() > available) {
            throw new FormatException("it is truncated: its header describes " + type + shape + ", but only "
                    + available + " bytes of data follow");
        }
    }

    /** The array at the start of the data: a view, unless the byte order is not the machine's. */
    public Tensor read(MemorySegment data, FileMemory memory) throws IOException {
        requireData(data.byteSize());
        MemorySegment elements = data.asSlice(0, bytes());
        if (type.bytes() > 1 && !order.equals(ByteOrder.nativeOrder())) {
            elements = swapBytes(elements, elements.isReadOnly() ? memory.allocate(bytes()) : elements);
        }
        return view(elements);
    }

    /** The array in memory that has the machine's byte order. */
    public Tensor view(MemorySegment elements) {
        long[] lengths = (columnMajor ? shape.reversed() : shape)
                .stream().mapToLong(Long::longValue).toArray();
        Tensor rowMajor = Tensor.of(elements, type, lengths);
        return columnMajor ? rowMajor.transpose() : rowMajor;
    }

    /** As {@link #view}, for complex numbers whose imaginary parts start so many bytes after their real parts. */
    public Tensor viewApart(MemorySegment parts, long distance) {
        ElementType part = type.partType();
        Tensor real = new ArrayEncoding(part, order, shape, columnMajor).view(parts);
        long[] lengths = Arrays.copyOf(real.shape(), real.rank() + 1);
        long[] strides = Arrays.copyOf(real.strides(), real.rank() + 1);
        lengths[real.rank()] = 2;
        strides[real.rank()] = distance / part.bytes();
        return Tensor.strided(parts, part, lengths, strides, 0).asComplex();
    }

    /** The array at the start of a mapped file's part. A part that is too short is refused at once. */
    public StoredArray stored(String name, MemorySegment data, FileMemory memory) throws FormatException {
        requireData(data.byteSize());
        return StoredArray.of(name, type, shape, () -> read(data, memory));
    }

    private MemorySegment swapBytes(MemorySegment from, MemorySegment to) {
        ValueLayout element = switch (type.partType().bytes()) {
            case 2 -> ValueLayout.JAVA_SHORT_UNALIGNED;
            case 4 -> ValueLayout.JAVA_INT_UNALIGNED;
            default -> ValueLayout.JAVA_LONG_UNALIGNED;
        };
        MemorySegment.copy(from, element.withOrder(order), 0, to, element, 0, from.byteSize() / element.byteSize());
        return to;
    }
}
