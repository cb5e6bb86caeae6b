package org.tailfold.compiler.transform;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.guarded.Sums;
import org.tailfold.compiler.guarded.Window;
import org.tailfold.compiler.reduce.WeightedMoments;
import org.tailfold.compiler.schedule.Part;

/**
 * A weighted variance, covariance or correlation, from the weighted sums of the values and their products. The values are
 * measured from one of their own in each block. It is sure if the errors are a small share of the centred squares.
 *
 * @param kept the tests that follow the signal
 */
record WindowMoments(FoldNode fold, WeightedMoments reducer, Expr weight, Expr kept, List<Expr> values)
        implements WindowSums {
    /** Four errors add up, and this leaves room for the rest of the bound. */
    private static final int SHARES = 5;

    static Optional<WindowSums> of(FoldNode fold, Window window) {
        if (!(fold.reducer() instanceof WeightedMoments reducer)
                || !reducer.plain().split().isEmpty()) {
            return Optional.empty();
        }
        List<Expr> values = fold.terms().subList(0, fold.terms().size() - 1);
        Product tests = new Product(
                false, List.of(fold.terms().getLast()), List.of(), List.copyOf(Conditions.conjuncts(fold.filter())));
        if (!values.stream().allMatch(window::isSignal)
                || !window.isWeight(fold.terms().getLast())
                || !tests.parts().allMatch(part -> window.isWeight(part) || window.isSignal(part))) {
            return Optional.empty();
        }
        Graph graph = fold.index().graph();
        return Optional.of(new WindowMoments(
                fold,
                reducer,
                tests.those(window::isWeight).value(graph),
                Conditions.all(graph, tests.those(window::isSignal).tests()),
                values));
    }

    /** The weights and their squares; each value; and the products, in the order of {@link #product}. */
    @Override
    public List<Part> parts() {
        Expr one = kept.to(Type.F64);
        List<Part> parts =
                new ArrayList<>(List.of(new Part(weight, _ -> one), new Part(product(weight, weight), _ -> one)));
        for (Expr value : values) {
            parts.add(new Part(weight, measure -> distance(value, measure)));
        }
        for (int second = 0; second < values.size(); second++) {
            for (Expr first : values.subList(0, second + 1)) {
                Expr other = values.get(second);
                parts.add(new Part(weight, measure -> product(distance(first, measure), distance(other, measure))));
            }
        }
        return parts;
    }

    private Expr distance(Expr value, UnaryOperator<Expr> measure) {
        Expr wide = value.to(Type.F64);
        Expr pivot = measure.apply(kept.and(wide.isFinite()).select(wide, wide.constant(0)));
        return kept.select(wide.minus(pivot), wide.constant(0));
    }

    private Expr product(Expr a, Expr b) {
        return isNarrow() ? a.times(b) : new Product(false, List.of(a, b), List.of(), List.of()).value(a.graph());
    }

    @Override
    public boolean isNarrow() {
        return reducer.plain().type() == Type.F32
                && fold.terms().stream().allMatch(term -> term.type() == Type.F32 || term.isWidened());
    }

    @Override
    public Results results(List<Sum> sums) {
        Sum total = sums.getFirst();
        Sum squares = sums.get(1);
        Expr tolerance = weight.constant(Sums.tolerance(reducer) / SHARES);
        Expr inverse = weight.constant(1).over(total.value());
        Expr share = squares.value().times(inverse);
        Expr divisor = total.value().minus(share);
        Expr ofDivisor =
                loss(total).fma(share.times(inverse).plus(1), loss(squares).times(inverse));
        // That also bounds the total's own error, since the divisor is the smaller.
        Expr isSure = ofDivisor.less(divisor.times(tolerance));
        List<Expr> means = sums.subList(2, 2 + values.size()).stream()
                .map(sum -> sum.value().times(inverse))
                .toList();
        BiFunction<Integer, Integer, Expr> centred = (a, b) -> sums.get(2 + a)
                .value()
                .negate()
                .fma(means.get(b), product(sums, a, b).value());
        for (int b = 0; b < values.size(); b++) {
            for (int a = 0; a <= b; a++) {
                Expr error = loss(product(sums, a, b))
                        .plus(means.get(a).abs().times(loss(sums.get(2 + b))))
                        .plus(means.get(b).abs().times(loss(sums.get(2 + a))))
                        .plus(means.get(a).times(means.get(b)).abs().times(loss(total)))
                        .plus(loss(sums.get(2 + a)).times(inverse).times(loss(sums.get(2 + b))));
                Expr scale = a == b
                        ? centred.apply(a, a)
                        : centred.apply(a, a)
                                .apply(Op.SQRT)
                                .times(centred.apply(b, b).apply(Op.SQRT));
                isSure = isSure.and(error.atMost(scale.times(tolerance))).and(scale.isFinite());
            }
        }
        List<Expr> results = reducer.finish(reducer.state(total.value(), means, centred, divisor));
        return new Results(results, isSure, isSure.graph().bool(false));
    }

    private Sum product(List<Sum> sums, int a, int b) {
        return sums.get(2 + values.size() + a + b * (b + 1) / 2);
    }

    /** With the roundings of its terms, and of the steps that use it. The tests on the squares cover a product's terms too. */
    private static Expr loss(Sum sum) {
        return sum.value()
                .abs()
                .fma(sum.value().constant(8 * Sums.ROUNDOFF), sum.bound().error());
    }
}
