package org.tailfold.compiler.lower;

import java.util.List;
import java.util.Map;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.formula.Faults;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.reduce.Rank;
import org.tailfold.compiler.stage.Population;

/** Medians, quantiles and ranks, as the {@link Rank} folds of one reducer's terms. */
public final class OrderStatistics {
    private final FaultSites sites;
    private final Loops loops;
    private final Expr filter;
    private final Term.Reduce reduce;
    private final Expr count;

    OrderStatistics(FaultSites sites, Loops loops, Expr filter, Term.Reduce reduce) {
        this.sites = sites;
        this.loops = loops;
        this.filter = filter;
        this.reduce = reduce;
        this.count = loops.count(filter);
    }

    public Checked term(Expr body, Expr rank, boolean isDescending) {
        Population keys = keys(body, isDescending);
        return new Checked(OrderKeys.valueOf(ranked(keys, rank), body.type(), isDescending), missing(rank));
    }

    public Checked place(Expr body, Expr place, Expr rank, boolean isDescending) {
        FoldNode terms = loops.flattened(filter, List.of(OrderKeys.ofTied(body, isDescending), place));
        Population keys = Population.of(terms);
        Expr position = keys.ranked(clamped(keys, rank), true);
        return new Checked(Walk.replace(terms.terms().getLast(), Map.of(keys.index(), position)), missing(rank));
    }

    public Checked median(Expr body) {
        Population keys = keys(body, false);
        Expr below = real(body, ranked(keys, count.minus(1).shiftRight(1)));
        if (count.isKnown() && count.value().bits() % 2 == 1) {
            return Checked.safe(unlessSpoilt(body, below));
        }
        Expr above = real(body, ranked(keys, count.shiftRight(1)));
        Expr half = below.constant(0.5);
        Expr sum = below.plus(above);
        return Checked.safe(unlessSpoilt(
                body, sum.isFinite().select(sum.times(half), below.fma(half, above.times(half)))));
    }

    /** Interpolates from the nearer of two terms, so that neither is overshot. */
    public Checked quantile(Expr body, Expr share) {
        Population keys = keys(body, false);
        Expr one = share.constant(1);
        Expr isValid = share.constant(0).atMost(share).and(share.atMost(one));
        Expr last = count.minus(1).max(0);
        Expr spot = last.to(Type.F64).times(isValid.select(share, one));
        Expr rank = spot.to(Type.INT).max(0).min(last);
        Expr part = spot.minus(rank.to(Type.F64));
        Expr below = real(body, ranked(keys, rank)).to(Type.F64);
        Expr above = real(body, ranked(keys, rank.plus(1).min(last))).to(Type.F64);
        Expr gap = above.minus(below);
        Expr rest = one.minus(part);
        Expr near = part.less(share.constant(0.5))
                .select(gap.fma(part, below), gap.negate().fma(rest, above));
        Expr between = gap.isFinite().select(near, below.fma(rest, above.times(part)));
        Expr value = part.equalTo(0).select(below, between).to(reduce.type());
        return new Checked(unlessSpoilt(body, value), sites.when(isValid.not(), () -> Faults.notAShare(reduce)));
    }

    private Population keys(Expr body, boolean isDescending) {
        return Population.of(loops.flattened(filter, List.of(OrderKeys.of(body, isDescending))));
    }

    private static Expr ranked(Population keys, Expr rank) {
        return keys.ranked(clamped(keys, rank), false);
    }

    private static Expr clamped(Population keys, Expr rank) {
        return rank.min(keys.graph().argument("last", keys.length() - 1)).max(0);
    }

    private Expr real(Expr body, Expr key) {
        return OrderKeys.valueOf(key, body.type(), false).to(reduce.type());
    }

    private Expr unlessSpoilt(Expr body, Expr value) {
        Expr hasNan = loops.any(filter.and(body.isNan()));
        return count.less(1).or(hasNan).select(value.constant(Double.NaN), value);
    }

    private FaultTests missing(Expr rank) {
        return sites.when(Conditions.isBelow(rank, count).not(), rank, value -> Faults.noSuchRank(reduce, value));
    }
}
