package org.tailfold.compiler.guarded;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.Linear;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;

/** Extends a value past its index's range with zeros. */
public final class Padding {
    private Padding() {}

    /** The value with a position in place of an index, or 0 from an end on. Reads keep their strides, and are guarded instead. */
    public static Expr at(Expr value, Expr index, Expr position, Expr end) {
        Expr isInside = position.less(end);
        Map<Expr, Expr> clamped = Map.of(index, position.min(end.minus(1)));
        Map<Expr, Expr> all = new HashMap<>(clamped);
        for (Expr node : Walk.nodes(List.of(value), part -> !part.isKnown() && !Walk.isFold(part))) {
            if (node.head() instanceof Head.Load && node.uses(index.asVariable())) {
                LoadNode load = LoadNode.of(node);
                if (load.subscripts().stream()
                        .allMatch(at -> Linear.slope(at, index.asVariable()).isPresent())) {
                    List<Expr> subscripts = Walk.replace(load.subscripts(), Map.of(index, position));
                    Expr guard = isInside.and(
                            Walk.replace(load.guard(), isPlain(load.guard()) ? Map.of(index, position) : clamped));
                    all.put(node, index.graph().load(load.buffer(), guard, subscripts));
                }
            }
        }
        return isInside.select(Walk.replace(value, all), value.constant(0));
    }

    /** Whether a guard is safe to work out anywhere. */
    private static boolean isPlain(Expr guard) {
        return Walk.nodes(List.of(guard)).stream()
                .allMatch(node -> node.operands().isEmpty()
                        || node.isKnown()
                        || Stream.of(Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.LESS, Op.NOT, Op.AND)
                                .anyMatch(node::is));
    }
}
