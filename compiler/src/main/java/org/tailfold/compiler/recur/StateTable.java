package org.tailfold.compiler.recur;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.recur.Precision.Wide;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Write;

/** Wide states in memory, so many for each series. */
final class StateTable {
    private final List<Axis> across;
    private final Precision precision;
    private final int width;
    private final Buffer buffer;

    StateTable(String name, List<Axis> across, long rows, int order, Precision precision) {
        this.across = across;
        this.precision = precision;
        this.width = order * precision.parts();
        this.buffer = new Buffer(
                name,
                Buffer.Role.TEMPORARY,
                Layout.rowMajor(
                        Element.F64,
                        Stream.concat(Axis.shape(across).stream(), Stream.of(rows * width))
                                .toList()));
    }

    List<Wide> at(Expr row) {
        return precision.unpacked(IntStream.range(0, width)
                .mapToObj(part -> row.graph().load(buffer, subscripts(row, part)))
                .toList());
    }

    /** Several states go in the rows from this one on. */
    List<Write> set(Expr row, List<Wide> state) {
        List<Expr> parts = precision.packed(state);
        return IntStream.range(0, parts.size())
                .mapToObj(part -> new Write(buffer, subscripts(row, part), parts.get(part)))
                .toList();
    }

    private List<Expr> subscripts(Expr row, int part) {
        return Stream.concat(
                        Axis.indices(across).stream(),
                        Stream.of(row.times(width).plus(part)))
                .toList();
    }
}
