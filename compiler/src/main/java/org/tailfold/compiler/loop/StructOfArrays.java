package org.tailfold.compiler.loop;

import java.util.List;
import java.util.stream.IntStream;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.stage.Write;

/** Records of values in memory, with a buffer for each field. */
public record StructOfArrays(List<Buffer> buffers, List<Type> types) {
    public static StructOfArrays of(String name, Buffer.Role role, List<Expr> samples, List<Long> shape) {
        return new StructOfArrays(
                samples.stream()
                        .map(sample -> Buffer.holding(name, role, sample.type(), sample.range(), shape))
                        .toList(),
                samples.stream().map(Expr::type).toList());
    }

    public static StructOfArrays local(String name, List<Expr> samples, long length) {
        return of(name, Buffer.Role.LOCAL, samples, List.of(length));
    }

    /** For one pass of a CPU's lane loop. The lane is the second subscript, which takes no room. */
    public static StructOfArrays perLane(String name, List<Expr> samples, long length, long lanes) {
        StructOfArrays flat = local(name, samples, length);
        return new StructOfArrays(
                flat.buffers.stream()
                        .map(buffer -> new Buffer(
                                name,
                                Buffer.Role.PRIVATE,
                                new Layout(buffer.element(), List.of(length, lanes), List.of(1L, 0L), 0),
                                buffer.range()))
                        .toList(),
                flat.types);
    }

    public static StructOfArrays ofSlots(String name, Buffer.Role role, List<Reducer.Slot> slots, long length) {
        return new StructOfArrays(
                slots.stream()
                        .map(slot -> Buffer.holding(
                                name + "_" + slot.name(), role, slot.type(), slot.range(), List.of(length)))
                        .toList(),
                slots.stream().map(Reducer.Slot::type).toList());
    }

    public List<Expr> at(Expr... subscripts) {
        return IntStream.range(0, buffers.size())
                .mapToObj(field -> subscripts[0]
                        .graph()
                        .load(buffers.get(field), List.of(subscripts))
                        .to(types.get(field)))
                .toList();
    }

    public List<Write> set(List<Expr> values, Expr... subscripts) {
        return IntStream.range(0, buffers.size())
                .mapToObj(field -> new Write(buffers.get(field), List.of(subscripts), values.get(field)))
                .toList();
    }

    public long bytes() {
        return buffers.stream()
                .mapToLong(buffer -> buffer.layout().denseBytes())
                .sum();
    }
}
