package org.tailfold.compiler.reduce;

import java.util.List;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Reducer;

/**
 * The key that has some rank among the terms, or its position in the fold; of ties, the first comes first. Terms: an
 * integer key, and the rank, which does not use the fold's index. If no term has that rank, the result means nothing.
 *
 * <p>No one pass with a small state gives a rank, so this has no step: each way to find one writes its own loops.
 */
public record Rank(boolean givesPosition, Interval range) implements Reducer {
    /** Keeps a promise about a result's range, on which the code that reads it may rest. */
    public static Expr within(Expr value, Interval range) {
        Graph graph = value.graph();
        return value.max(graph.argument("least", range.low())).min(graph.argument("greatest", range.high()));
    }

    @Override
    public String name() {
        return givesPosition ? "argrank" : "rank";
    }

    @Override
    public List<Slot> state() {
        return List.of(Slot.integer("ranked", range.low(), range));
    }

    @Override
    public boolean isSerial() {
        return true;
    }

    @Override
    public List<Expr> step(List<Expr> run, List<Expr> terms) {
        throw new UnsupportedOperationException("a rank takes several passes");
    }

    @Override
    public List<Expr> merge(List<Expr> a, List<Expr> b) {
        throw new UnsupportedOperationException("a rank takes several passes");
    }

    @Override
    public List<Expr> finish(List<Expr> state) {
        return state;
    }
}
