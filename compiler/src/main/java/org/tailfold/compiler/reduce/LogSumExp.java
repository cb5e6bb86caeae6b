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
        Expr rises = a.get(0).less(b.get(0));
        // In f32, the errors of many rescalings of the total would add up.
        Expr gap = a.get(0).to(Type.F64).minus(b.get(0).to(Type.F64)).abs();
        // Equal infinities have no difference; a NaN passes through the scale into the weight.
        Expr scale =
                a.get(0).equalTo(b.get(0)).select(gap.constant(0), gap.negate()).apply(Op.EXP);
        Expr weight = rises.select(a.get(1), b.get(1)).fma(scale, rises.select(b.get(1), a.get(1)));
        return List.of(rises.select(b.get(0), a.get(0)), weight);
    }

    @Override
    public List<Expr> finish(List<Expr> state) {
        return List.of(
                state.get(0).to(Type.F64).plus(state.get(1).apply(Op.LOG)).to(type));
    }

    /** Its top starts finite, so that a step needs no test for equal infinities. */
    @Override
    public List<Slot> run() {
        return List.of(
                Slot.real("top", type, type == Type.F32 ? -Float.MAX_VALUE : -Double.MAX_VALUE),
                Slot.real("weight", type, 0));
    }

    @Override
    public long longestRun() {
        return 32;
    }

    @Override
    public List<Expr> step(List<Expr> run, List<Expr> terms) {
        Expr top = run.get(0), weight = run.get(1), term = terms.getFirst();
        Expr scale = top.minus(term).abs().negate().apply(Op.EXP);
        return List.of(top.max(term), top.less(term).select(weight.fma(scale, top.constant(1)), weight.plus(scale)));
    }

    @Override
    public List<Expr> widen(List<Expr> run) {
        Expr top = run.get(0);
        // A second +inf leaves a NaN in the weight alone, and a term that is NaN leaves one in both.
        Expr isInfinite = top.equalTo(top.constant(Double.POSITIVE_INFINITY));
        return List.of(top, isInfinite.select(top.constant(1), run.get(1)).to(Type.F64));
    }
}
