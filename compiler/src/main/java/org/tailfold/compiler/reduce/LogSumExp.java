package org.tailfold.compiler.reduce;

import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Reducer;

/** The state is the greatest term, and the sum of the terms' exponentials relative to it. */
public record LogSumExp(Type type) implements Reducer {
    @Override
    public String name() {
        return "logsumexp";
    }

    @Override
    public List<Slot> state() {
        return List.of(Slot.real("top", type, Double.NEGATIVE_INFINITY), Slot.real("weight", Type.F64, 0));
    }

    @Override
    public List<Expr> merge(List<Expr> a, List<Expr> b) {
        // In f32, the errors of many rescalings of the total would add up.
        return rescaled(a, b, Type.F64);
    }

    @Override
    public List<Expr> finish(List<Expr> state) {
        return List.of(
                state.get(0).to(Type.F64).plus(state.get(1).apply(Op.LOG)).to(type));
    }

    @Override
    public List<Slot> run() {
        return List.of(state().getFirst(), Slot.real("weight", type, 0));
    }

    @Override
    public long longestRun() {
        return 32;
    }

    @Override
    public List<Expr> step(List<Expr> run, List<Expr> terms) {
        return rescaled(run, List.of(terms.getFirst(), terms.getFirst().constant(1)), type);
    }

    @Override
    public List<Expr> widen(List<Expr> run) {
        return List.of(run.get(0), run.get(1).to(Type.F64));
    }

    private static List<Expr> rescaled(List<Expr> a, List<Expr> b, Type precision) {
        Expr rises = a.get(0).less(b.get(0));
        Expr gap = a.get(0).to(precision).minus(b.get(0).to(precision)).abs();
        // Equal infinities have no difference; a NaN passes through the scale into the weight.
        Expr scale =
                a.get(0).equalTo(b.get(0)).select(gap.constant(0), gap.negate()).apply(Op.EXP);
        Expr weight = rises.select(a.get(1), b.get(1)).fma(scale, rises.select(b.get(1), a.get(1)));
        return List.of(rises.select(b.get(0), a.get(0)), weight);
    }
}
