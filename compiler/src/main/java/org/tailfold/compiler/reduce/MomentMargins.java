package org.tailfold.compiler.reduce;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Margins;
import org.tailfold.compiler.expr.Reducer;

/**
 * Margins for moments: plain sums, measured from the core's mean. Every window holds the core, so that point is as
 * good a pivot as any of the window's own, and all three parts simply add. It needs a core with a term in it.
 *
 * <p>A margin is laid out as: the count, a sum for each variable, and the products.
 */
final class MomentMargins implements Margins {
    private final Moments moments;
    private final int variables;
    private final List<Expr> pivots;
    private final List<Expr> ofCore = new ArrayList<>();

    MomentMargins(Moments moments, List<Expr> core) {
        this.moments = moments;
        this.variables = moments.variables();
        this.pivots = moments.each(v -> Moments.pivot(core, v).plus(moments.centre(core, v)));
        // Under a large offset, the rounded mean is off by much of the spread.
        List<Expr> rests =
                moments.each(v -> Moments.pivot(core, v).minus(pivots.get(v)).plus(moments.centre(core, v)));
        Expr count = core.getFirst();
        ofCore.add(count);
        ofCore.addAll(moments.each(v -> rests.get(v).times(count)));
        ofCore.addAll(moments.eachProduct(
                (p, at) -> ofCore.get(1 + p.left()).fma(rests.get(p.right()), moments.product(core, at))));
    }

    @Override
    public Expr applies() {
        return ofCore.getFirst().to(Type.BOOL);
    }

    @Override
    public List<Reducer.Slot> slots() {
        List<Reducer.Slot> run = moments.run();
        List<Reducer.Slot> slots = new ArrayList<>(List.of(Reducer.Slot.integer("count", 0, new Interval(0, 1 << 20))));
        slots.addAll(run.subList(1 + variables, run.size()));
        return slots;
    }

    @Override
    public List<Expr> step(List<Expr> margin, List<Expr> terms) {
        List<Expr> away = moments.each(v -> terms.get(v).to(Type.F64).minus(pivots.get(v)));
        List<Expr> after = new ArrayList<>(List.of(margin.getFirst().plus(1)));
        after.addAll(moments.each(v -> margin.get(1 + v).plus(away.get(v))));
        after.addAll(moments.eachProduct(
                (p, at) -> away.get(p.left()).fma(away.get(p.right()), margin.get(1 + variables + at))));
        return after;
    }

    @Override
    public List<Expr> finish(List<Expr> left, List<Expr> right) {
        Expr count =
                ofCore.getFirst().plus(left.getFirst().plus(right.getFirst()).to(Type.F64));
        IntFunction<Expr> total =
                at -> Additions.add(ofCore.get(at), left.get(at)).plus(right.get(at));
        List<Expr> sums = moments.each(v -> total.apply(1 + v));
        // One division serves both the means and the divisor.
        Expr reciprocal = count.constant(1).over(count.times(count.minus(1)));
        Expr share = reciprocal.times(count.minus(1));
        List<Expr> products = moments.eachProduct((p, at) ->
                sums.get(p.left()).negate().fma(sums.get(p.right()).times(share), total.apply(1 + variables + at)));
        return List.of(moments.result(count, sums, products, product -> product.times(reciprocal.times(count))));
    }
}
