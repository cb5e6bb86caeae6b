package org.tailfold.compiler.sweep;

import java.util.function.BiFunction;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.guarded.Sums;
import org.tailfold.compiler.reduce.Additions;
import org.tailfold.compiler.reduce.FineSum;
import org.tailfold.compiler.reduce.WideSum;
import org.tailfold.compiler.stage.Axis;

/**
 * What one sum comes to at a node of a panel, or interpolated from there. By Hölder's inequality, its terms' magnitudes add up to at
 * least squares^1.5 / fourths^0.5, and unlike them both are analytic.
 *
 * @param noise the most that rounding has moved the sum
 */
record NodeSums(Expr sum, Expr noise, Expr squares, Expr fourths) {
    /** The share by which rounding may have moved the squares and the fourth powers. */
    private static final double POWERS_ERROR = 0x1p-10;

    /** The change takes each part's name and value. */
    NodeSums map(BiFunction<String, Expr, Expr> change) {
        return new NodeSums(
                change.apply("sum", sum),
                change.apply("noise", noise),
                change.apply("squares", squares),
                change.apply("fourths", fourths));
    }

    /** The folds at a node. Their noise is in units of 2^-53, and is the terms' alone. An f32 sum has a panel's bound for that. */
    static NodeSums of(Disc term, Axis reduced, Type type) {
        Expr square = term.centre().times(term.centre());
        return new NodeSums(
                Sums.fold(adder(type), reduced, term.centre()),
                type == Type.F32 ? square.constant(0) : Sums.fold(new WideSum(), reduced, term.error()),
                Sums.fold(new WideSum(), reduced, square),
                Sums.fold(new WideSum(), reduced, square.times(square)));
    }

    private static FineSum adder(Type type) {
        return new FineSum(type == Type.F64);
    }

    /** With all the noise that an interpolant will have from this node. Powers that noise may have spoilt are NaN. */
    NodeSums settled(Panels.Bounds bounds, Nodes nodes, Type type) {
        Expr unit = sum.constant(1.01 * Sums.ROUNDOFF);
        Expr ofTerms = Additions.add(noise, bounds.error()).times(unit);
        Expr ofAdding =
                bounds.total().fma(sum.constant(adder(type).error()), sum.abs().times(nodes.roundings()));
        // Terms whose fourth powers underflow still count.
        Expr all = fourths.plus(sum.constant(0x1p-960));
        Expr isSound = ofTerms.atMost(all.apply(Op.SQRT).apply(Op.SQRT).times(sum.constant(POWERS_ERROR / 16)));
        return new NodeSums(sum, ofAdding.fma(unit, ofTerms), squares, isSound.select(all, sum.constant(Double.NaN)));
    }

    /** Folds over the nodes, with each one's Lagrange polynomial. The squares are rounded down, and the fourth powers up. */
    NodeSums interpolated(Axis node, Expr basis) {
        Expr doubt = basis.abs().times(basis.constant(POWERS_ERROR));
        return new NodeSums(
                Sums.fold(new WideSum(), node, basis.times(sum)),
                Sums.fold(new WideSum(), node, basis.abs().times(noise)),
                Sums.fold(new WideSum(), node, basis.minus(doubt).times(squares)),
                Sums.fold(new WideSum(), node, basis.plus(doubt).times(fourths)));
    }

    /** An interpolated sum if it meets the tolerance, and otherwise NaN. */
    Expr ifSure(Panels.Bounds bounds, Expr truncation, Expr tolerance) {
        Expr cut = truncation.times(bounds.total()).times(sum.constant(1.01));
        Expr error = cut.plus(noise);
        Expr cutOfSquares = cut.times(bounds.greatest());
        Expr least = squares.minus(cutOfSquares);
        Expr most = cutOfSquares.times(bounds.greatest()).fma(bounds.greatest(), fourths);
        Expr magnitudes = least.times(least.over(most).apply(Op.SQRT));
        Expr isSure = Sums.outweighs(sum.abs(), error, tolerance)
                .or(error.atMost(magnitudes.times(tolerance)).and(magnitudes.isFinite()));
        return isSure.and(sum.isFinite()).select(sum, sum.constant(Double.NaN));
    }
}
