package org.tailfold.compiler.guarded;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.reduce.FineSum;
import org.tailfold.compiler.reduce.WeightedMoments;

/**
 * Weighted moments from plain sums of the values' distances from <em>pivots</em>. That is as accurate as merging term by term
 * if the pivots lie within some ten deviations of the means, which the sums themselves show.
 *
 * @param results the reducer's
 * @param isSure whether they keep its bound
 * @param isUndefined whether they are NaN as written too
 */
record PivotedSums(List<Expr> results, Expr isSure, Expr isUndefined) {
    static final FineSum SUM = new FineSum(false, 32);

    /** A centred product errs by four sums' errors, each with the roundings of its terms. */
    private static final double ERROR = 4 * (SUM.error() + 5) * Sums.ROUNDOFF;

    /** A correlation has the errors of two such products, and a covariance those of one and of the divisor. */
    private static final int SHARES = 3;

    /** Underflow costs a sum of this size nothing. */
    private static final double LEAST = 1e-280;

    /**
     * The weight and the distances are 0 for a term that is left out.
     *
     * @param total adds up an f64 over the terms
     */
    static PivotedSums of(WeightedMoments reducer, Expr weight, List<Expr> away, UnaryOperator<Expr> total) {
        Expr all = total.apply(weight);
        Expr squares = total.apply(weight.times(weight));
        Expr inverse = all.constant(1).over(all);
        Expr divisor = all.minus(squares.times(inverse));
        List<Expr> sums =
                away.stream().map(each -> total.apply(weight.times(each))).toList();
        List<Expr> means = sums.stream().map(sum -> sum.times(inverse)).toList();
        BiFunction<Integer, Integer, Expr> product =
                (a, b) -> total.apply(weight.times(away.get(b)).times(away.get(a)));
        BiFunction<Integer, Integer, Expr> centred =
                (a, b) -> sums.get(a).negate().fma(means.get(b), product.apply(a, b));

        double share = share(reducer);
        Expr isSure = isOrdinary(squares).and(all.times(all.constant(share)).atMost(divisor));
        Expr isUndefined = all.equalTo(0);
        for (int at = 0; at < away.size(); at++) {
            Expr square = product.apply(at, at);
            Expr isNear =
                    isOrdinary(square).and(square.times(all.constant(share)).atMost(centred.apply(at, at)));
            // Equal values lie at their pivot.
            isSure = isSure.and(isNear.or(sums.get(at).equalTo(0).and(square.isFinite())));
            // Overflow leaves a sum of squares infinite, so a NaN is a term's own.
            isUndefined = isUndefined.or(square.equalTo(square).not());
        }
        return new PivotedSums(reducer.finish(reducer.state(all, means, centred, divisor)), isSure, isUndefined);
    }

    /** The least share of a sum of squares that must be left once it is centred. */
    static double share(WeightedMoments reducer) {
        return ERROR * SHARES / Sums.tolerance(reducer);
    }

    static Expr isOrdinary(Expr sum) {
        return sum.constant(LEAST).less(sum).and(sum.isFinite());
    }
}
