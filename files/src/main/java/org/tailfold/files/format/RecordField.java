package org.tailfold.files.format;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.Stream;
import org.tailfold.ElementType;
import org.tailfold.Tensor;

/**
 * One field of an array of records. A field that is itself an array adds its axes last, as in NumPy.
 *
 * @param records their bytes, with a last axis for those of one record
 * @param field of one record's, which starts at the offset
 */
public record RecordField(String name, StoredArray records, long offset, ArrayEncoding field, FileMemory memory)
        implements StoredArray {
    @Override
    public Description describe() throws IOException {
        List<Long> bytes = records.shape();
        if (field.bytes() > bytes.getLast() - offset) {
            throw new FormatException("it is damaged: the field " + name + " lies outside its record");
        }
        return new Description(field.type(), joined(bytes.subList(0, bytes.size() - 1), field.shape()));
    }

    @Override
    public Tensor read(List<Span> part) throws IOException {
        List<Span> outer = part.subList(0, part.size() - field.shape().size());
        List<Long> counts = outer.stream().map(Span::count).toList();
        Tensor bytes = records.read(joined(outer, List.of(new Span(offset, field.bytes(), 1))));
        MemorySegment dense = memory.allocate(bytes.size());
        bytes.copyTo(Tensor.of(dense, ElementType.U8, bytes.shape()));
        return Span.cut(
                new ArrayEncoding(field.type(), field.order(), joined(counts, field.shape()), false)
                        .read(dense, memory),
                joined(Span.whole(counts), part.subList(outer.size(), part.size())));
    }

    private static <T> List<T> joined(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
