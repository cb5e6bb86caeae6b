package org.tailfold.compiler.guarded;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.reduce.Extreme;
import org.tailfold.compiler.reduce.Moments;
import org.tailfold.compiler.reduce.WeightedMoments;
import org.tailfold.compiler.stage.Axis;

/**
 * A weighted covariance of which only one side moves with the lag. Once the other side is centred, it is one sum of products.
 * Its bound needs the moving side's spread only roughly: the row's whole span gives a ceiling, and a sample of pairs a floor.
 *
 * @param sample numbers the pairs
 */
record LaggedCovariance(Window window, Axis sample) {
    private static final int MOST_PAIRS = 32;

    /** With fewer, the sample costs what it saves. */
    private static final int FEWEST_TAPS = 4 * MOST_PAIRS;

    static LaggedCovariance of(Window window) {
        Graph graph = window.taps().index().graph();
        long taps = window.taps().length();
        return new LaggedCovariance(window, Axis.of(graph, "sample", Math.ceilDiv(taps - reach(taps), stride(taps))));
    }

    static boolean suits(FoldNode fold, Window window) {
        return fold.reducer() instanceof WeightedMoments moments
                && moments.plain().statistic() == Moments.Statistic.COV
                && fold.terms().stream().filter(window::isSignal).count() == 1
                && (Costs.areForced() || window.taps().length() >= FEWEST_TAPS);
    }

    /** From a pair's first tap to its second. It is long, for smooth signals, and odd, so that no two pairs share a tap. */
    private static long reach(long taps) {
        return 3 * taps / 8 | 1;
    }

    private static long stride(long taps) {
        return 2 * Math.ceilDiv(taps - reach(taps), 2 * MOST_PAIRS);
    }

    /**
     * The results fold over the taps, and their test over the sample. The weight and the fixed side are 0 for a term that is
     * left out, and both sides are distances from pivots.
     *
     * @param once stores what the lags share
     */
    PivotedSums sums(WeightedMoments reducer, Expr weight, Expr moving, Expr fixed, UnaryOperator<Expr> once) {
        Function<Expr, Expr> total = term -> once.apply(Sums.fold(PivotedSums.SUM, window.taps(), term));
        Expr all = total.apply(weight);
        Expr squares = total.apply(weight.times(weight));
        Expr divisor = all.minus(squares.over(all));
        Expr sum = total.apply(weight.times(fixed));
        Expr square = total.apply(weight.times(fixed).times(fixed));
        Expr mean = sum.over(all);
        Expr product = total.apply(weight.times(fixed.minus(mean)).times(moving));

        Axis span = Axis.of(weight.graph(), "position", window.span());
        Expr each = window.signalAt(moving, span.index());
        Expr energy = once.apply(Sums.fold(PivotedSums.SUM, span, each.times(each)));
        Expr ceiling = energy.times(once.apply(Sums.fold(Extreme.of(true, weight), window.taps(), weight)));
        Expr centred = sum.negate().fma(mean, square);
        Expr floor = floor(weight, moving);
        // The error grows with the root of the product of both sides' squares.
        Expr share = all.constant(PivotedSums.share(reducer));
        Expr isNear = square.times(share)
                .atMost(centred)
                .and(ceiling.times(share.times(share).times(square.over(centred)))
                        .atMost(floor));
        Expr isOrdinary = PivotedSums.isOrdinary(energy)
                .and(PivotedSums.isOrdinary(square))
                .and(PivotedSums.isOrdinary(floor));
        Expr isFlat = once.apply(Sums.fold(PivotedSums.SUM, span, each.abs()))
                .equalTo(0)
                .or(total.apply(fixed.abs()).equalTo(0));
        Expr isSure = PivotedSums.isOrdinary(squares)
                .and(all.times(share).atMost(divisor))
                .and(ceiling.isFinite().and(square.isFinite()))
                .and(isFlat.or(isOrdinary.and(isNear)));
        List<Expr> means = List.of(all.constant(0), all.constant(0));
        return new PivotedSums(
                reducer.finish(reducer.state(all, means, (_, _) -> product, divisor)), isSure, all.equalTo(0));
    }

    /** The centred squares of all terms are at least those of any pairs that share none. */
    private Expr floor(Expr weight, Expr moving) {
        Graph graph = weight.graph();
        Axis taps = window.taps();
        Expr first = sample.index().times(graph.argument("stride", stride(taps.length())));
        Expr second = first.plus(graph.argument("reach", reach(taps.length())));
        List<Expr> a = Walk.replace(List.of(weight, moving), Map.of(taps.index(), first));
        List<Expr> b = Walk.replace(List.of(weight, moving), Map.of(taps.index(), second));
        Expr gap = a.getLast().minus(b.getLast());
        Expr half = a.getFirst().min(b.getFirst()).times(gap.constant(0.5));
        return Sums.fold(PivotedSums.SUM, sample, half.times(gap).times(gap));
    }
}
