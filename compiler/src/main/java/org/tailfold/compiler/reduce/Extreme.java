package org.tailfold.compiler.reduce;

import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Reducer;

/** The least or the greatest term; NaN if any is. Over nothing, an integer one gives the far end of its range. */
public record Extreme(boolean greatest, Type type, Interval range) implements Reducer {
    public static Extreme of(boolean greatest, Expr term) {
        // The ends of the width, not of the term's range: a kernel's text must not change with a length.
        return new Extreme(greatest, term.type(), term.isNarrow() ? Interval.INT32 : Interval.ANY);
    }

    @Override
    public String name() {
        return greatest ? "max" : "min";
    }

    @Override
    public List<Slot> state() {
        return List.of(
                type == Type.INT
                        ? Slot.integer("best", greatest ? range.low() : range.high(), range)
                        : Slot.real("best", type, greatest ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY));
    }

    @Override
    public List<Expr> merge(List<Expr> a, List<Expr> b) {
        return List.of(greatest ? b.getFirst().max(a.getFirst()) : b.getFirst().min(a.getFirst()));
    }

    @Override
    public List<Expr> finish(List<Expr> state) {
        return state;
    }

    @Override
    public List<Expr> step(List<Expr> run, List<Expr> terms) {
        return merge(run, terms);
    }
}
