package org.tailfold.compiler.reduce;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Margins;
import org.tailfold.compiler.expr.Reducer;

/**
 * Margins for moments: plain sums, measured from the core's mean. Every window holds the core, so that point is as
 * good a pivot as any of the window's own, and all three parts simply add. It needs a core with a term in it.
 *
 * <p>A margin is laid out as: a sum for each variable, the products, and the count unless all windows are full.
 */
final class MomentMargins implements Margins {
    private final Moments moments;
    private final int variables;
    private final @Nullable Expr fullCount;
    private final Expr coreCount;
    private final List<Expr> coreState;
    private final List<Expr> means;
    private final List<Expr> ofCore = new ArrayList<>();

    MomentMargins(Moments moments, List<Expr> core, @Nullable Expr fullCount) {
        this.moments = moments;
        this.variables = moments.variables();
        this.fullCount = fullCount;
        this.coreCount = core.getFirst();
        this.coreState = core;
        List<Expr> pivots = moments.pivots(core);
        this.means = moments.each(v -> pivots.get(v).plus(moments.centre(core, v)));
        // Under a large offset, the rounded mean is off by much of the spread.
        List<Expr> rests = moments.each(v -> moments.split().contains(v)
                ? coreCount.constant(0)
                : pivots.get(v).minus(means.get(v)).plus(moments.centre(core, v)));
        ofCore.addAll(moments.each(v -> rests.get(v).times(coreCount)));
        ofCore.addAll(moments.eachProduct(
                (p, at) -> ofCore.get(p.left()).fma(rests.get(p.right()), moments.product(core, at))));
    }

    @Override
    public Expr applies() {
        return fullCount != null ? coreCount.graph().bool(true) : coreCount.to(Type.BOOL);
    }

    @Override
    public List<Reducer.Slot> slots() {
        List<Reducer.Slot> run = moments.run();
        List<Reducer.Slot> slots = new ArrayList<>(run.subList(1 + moments.termCount(), run.size()));
        if (fullCount == null) {
            slots.add(Reducer.Slot.integer("count", 0, new Interval(0, 1 << 20)));
        }
        return slots;
    }

    @Override
    public List<Expr> core() {
        return fullCount != null
                ? ofCore
                : Stream.concat(ofCore.stream(), Stream.of(coreCount.graph().integer(0)))
                        .toList();
    }

    @Override
    public List<Expr> step(List<Expr> margin, List<Expr> terms) {
        List<Expr> away = moments.each(v -> fromMean(terms, v));
        List<Expr> after = new ArrayList<>(moments.each(v -> margin.get(v).plus(away.get(v))));
        after.addAll(moments.eachProduct(
                (p, at) -> away.get(p.left()).fma(away.get(p.right()), margin.get(variables + at))));
        if (fullCount == null) {
            after.add(margin.getLast().plus(1));
        }
        return after;
    }

    /** No f64 is near enough to the mean of a split variable, so that is reached by way of the pivot. */
    private Expr fromMean(List<Expr> terms, int v) {
        return moments.split().contains(v)
                ? moments.distance(moments.pivots(coreState), terms, v).minus(moments.centre(coreState, v))
                : terms.get(v).to(Type.F64).minus(means.get(v));
    }

    @Override
    public List<Expr> finish(List<Expr> left, List<Expr> right) {
        Expr count = fullCount != null
                ? fullCount.to(Type.F64)
                : coreCount.plus(left.getLast().plus(right.getLast()).to(Type.F64));
        IntFunction<Expr> total = at -> Additions.add(left.get(at), right.get(at));
        List<Expr> sums = moments.each(total);
        // One division serves both the means and the divisor.
        Expr reciprocal = count.constant(1).over(count.times(count.minus(1)));
        Expr share = reciprocal.times(count.minus(1));
        List<Expr> products = moments.eachProduct((p, at) ->
                sums.get(p.left()).fma(sums.get(p.right()).times(share.negate()), total.apply(variables + at)));
        return List.of(moments.result(count, sums, products, product -> product.times(reciprocal.times(count))));
    }
}
