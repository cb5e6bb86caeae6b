package org.tailfold.compiler.stage;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Variable;

/** An index that takes the positions below a count. */
public record Axis(Expr index, Expr count) {
    /** A new index over a length that kernels take as an argument. */
    public static Axis of(Graph graph, String name, long length) {
        Expr count = graph.argument(name + "_count", length);
        return new Axis(graph.index(name, count), count);
    }

    public static List<Long> shape(List<Axis> axes) {
        return axes.stream().map(Axis::length).toList();
    }

    public static List<Expr> indices(List<Axis> axes) {
        return axes.stream().map(Axis::index).toList();
    }

    public static List<Axis> without(List<Axis> axes, Axis... dropped) {
        return axes.stream().filter(axis -> !List.of(dropped).contains(axis)).toList();
    }

    /** Held at {@code Long.MAX_VALUE}. */
    public static long points(List<Axis> axes) {
        return axes.stream().mapToLong(Axis::length).reduce(1, Layout::saturatedProduct);
    }

    /** Whether all their points may be taken. An index whose count comes from the data may fill little of its range. */
    public static boolean areBox(List<Axis> axes) {
        return axes.stream()
                .allMatch(axis -> FoldNode.expected(axis.count) == (double) axis.length() && !axis.count.hasFold());
    }

    public Variable variable() {
        return index.asVariable();
    }

    public String name() {
        return variable().name();
    }

    /** The count, or the most that it can be. */
    public long length() {
        return Math.max(0, count.range().high());
    }

    /** The nearest position on this axis. */
    public Expr clamped(Expr position) {
        return position.min(count.minus(1)).max(0);
    }

    /** Each index's value at a point with this number, the last axis varying fastest. */
    public static Map<Expr, Expr> indicesOf(List<Axis> axes, Expr point) {
        SequencedMap<Expr, Expr> values = new LinkedHashMap<>();
        Expr rest = point;
        for (Axis axis : axes.reversed()) {
            values.putFirst(axis.index, axis.equals(axes.getFirst()) ? rest : rest.remainder(axis.count));
            rest = rest.over(axis.count);
        }
        return values;
    }
}
