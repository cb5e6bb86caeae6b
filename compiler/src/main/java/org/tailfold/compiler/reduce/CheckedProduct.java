package org.tailfold.compiler.reduce;

import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Reducer;

/**
 * An integer product that wraps, beside an estimate that shows whether it did. The estimate is kept finite, so that a
 * later zero still gives zero. Results: the product, and whether it overflowed.
 */
public record CheckedProduct() implements Reducer {
    private static final double SURELY_TOO_LARGE = 0x1p100;

    /** Whether a wrapped integer differs from the true one, given an estimate of that: if so, by 2^64 or more. */
    public static Expr hasWrapped(Expr wrapped, Expr estimate) {
        return estimate.minus(wrapped.to(Type.F64))
                .abs()
                .less(estimate.constant(0x1p62))
                .not();
    }

    @Override
    public String name() {
        return "prod";
    }

    @Override
    public List<Slot> state() {
        return List.of(Slot.integer("product", 1, Interval.ANY), Slot.real("estimate", Type.F64, 1));
    }

    @Override
    public List<Expr> merge(List<Expr> a, List<Expr> b) {
        Expr estimate = a.get(1).times(b.get(1));
        Expr cap = estimate.constant(SURELY_TOO_LARGE);
        return List.of(a.get(0).times(b.get(0)), estimate.abs().less(cap).select(estimate, cap));
    }

    @Override
    public List<Expr> finish(List<Expr> state) {
        return List.of(state.get(0), hasWrapped(state.get(0), state.get(1)));
    }

    @Override
    public List<Expr> step(List<Expr> run, List<Expr> terms) {
        return merge(run, List.of(terms.getFirst(), terms.getFirst().to(Type.F64)));
    }
}
