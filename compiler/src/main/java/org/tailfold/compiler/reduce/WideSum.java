package org.tailfold.compiler.reduce;

import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Reducer;

/** An f32 {@link RealSum} whose terms have been worked out in f64. It has the same state, and needs no shorter runs. */
public record WideSum() implements Reducer {
    private static final RealSum NARROW = new RealSum(Type.F32);

    @Override
    public String name() {
        return NARROW.name();
    }

    @Override
    public List<Slot> state() {
        return NARROW.state();
    }

    @Override
    public List<Expr> merge(List<Expr> a, List<Expr> b) {
        return NARROW.merge(a, b);
    }

    @Override
    public List<Expr> finish(List<Expr> state) {
        return state;
    }

    /** So many roundings of 2^-53 come to two of an f32. */
    @Override
    public long longestRun() {
        return 1 << 30;
    }

    @Override
    public List<Expr> step(List<Expr> run, List<Expr> terms) {
        return List.of(Additions.accumulate(run.getFirst(), terms.getFirst()));
    }
}
