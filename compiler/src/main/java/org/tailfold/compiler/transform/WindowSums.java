package org.tailfold.compiler.transform;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.guarded.Sums;
import org.tailfold.compiler.guarded.Window;
import org.tailfold.compiler.reduce.Additions;
import org.tailfold.compiler.reduce.WideSum;

/** A fold over a {@link Window}, as correlations of weights with signals, and what makes its results of them. */
sealed interface WindowSums permits WindowSums.Plain, WindowMoments {
    /**
     * One correlation, in f64 and in the fold's own indices.
     *
     * @param signal given the way to measure a value from one of its own in the same block
     */
    record Part(Expr weight, Function<UnaryOperator<Expr>, Expr> signal) {}

    /** What a part came to. */
    record Sum(Expr value, Correlations.Bound bound) {}

    /** The second test is costlier than the first. */
    record Results(List<Expr> values, Expr isSure, Expr isProven) {}

    List<Part> parts();

    /** Whether plain transforms in f64 are exact enough, and have the range. */
    boolean isNarrow();

    Results results(List<Sum> sums);

    static Optional<WindowSums> of(FoldNode fold, Window window) {
        if (!Sums.isSum(fold)) {
            return WindowMoments.of(fold, window);
        }
        List<Product> products = Product.in(fold, window::isWhole);
        boolean suits = products.stream().anyMatch(product -> product.parts().anyMatch(window::isSignal));
        return suits ? Optional.of(new Plain(fold, window, products)) : Optional.empty();
    }

    /** A sum. It is sure if it is far above its error, or if a sample of its terms' magnitudes is. */
    record Plain(FoldNode fold, Window window, List<Product> products) implements WindowSums {
        private static final int FEWEST_SAMPLES = 16;

        /** Split correlations leave less room, so they take one term in so many. */
        private static final int SAMPLE_GAP = 64;

        @Override
        public List<Part> parts() {
            Graph graph = fold.index().graph();
            return products.stream()
                    .map(product -> new Part(
                            product.those(window::isWeight).value(graph),
                            _ -> product.those(window::isSignal).value(graph)))
                    .toList();
        }

        @Override
        public boolean isNarrow() {
            return fold.terms().getFirst().type() == Type.F32
                    && products.stream()
                            .allMatch(product -> product.those(window::isWeight).isNarrow()
                                    && product.those(window::isSignal).isNarrow());
        }

        @Override
        public Results results(List<Sum> sums) {
            Graph graph = fold.index().graph();
            Expr total = Sums.real(graph, 0);
            Expr error = total;
            for (int at = 0; at < sums.size(); at++) {
                Product product = products.get(at);
                Sum sum = sums.get(at);
                Expr factor = product.those(window::isOutside).signedAs(product).value(graph);
                Expr own = sum.bound.error();
                if (sums.size() > 1) {
                    // Products that cancel keep the roundings that were made in each.
                    boolean isRounded = product.those(window::isWeight).factors() > 1
                            || product.those(window::isSignal).factors() > 1;
                    own = (isRounded ? sum.bound.size() : sum.value.abs())
                            .fma(own.constant((product.factors() + 4) * Sums.ROUNDOFF), own);
                }
                total = Additions.add(total, sum.value.times(factor));
                error = Additions.add(error, own.times(factor.abs()));
            }
            Expr tolerance = Sums.tolerance(fold);
            return new Results(
                    Sums.results(fold, total),
                    Sums.outweighs(total.abs(), error, tolerance).and(total.isFinite()),
                    error.atMost(sample(total.isFinite()).times(tolerance)).and(total.isFinite()));
        }

        /** Its terms are not evenly spread, so that a period in the signal cannot hide them all. */
        private Expr sample(Expr isNeeded) {
            Graph graph = isNeeded.graph();
            long terms = window.taps().length();
            long samples = Math.min(terms, Math.max(FEWEST_SAMPLES, isNarrow() ? 0 : terms / SAMPLE_GAP));
            Expr count = isNeeded.select(graph.argument("samples", samples), graph.integer(0));
            Expr sample = graph.index("sample", count);
            long gap = terms / samples;
            Expr within = sample.times(sample).and(Long.highestOneBit(gap) - 1);
            Expr tap = sample.times(graph.argument("gap", gap)).plus(within);
            List<Expr> inputs = Walk.replace(
                    fold.inputs(), Map.of(fold.index(), window.taps().clamped(tap)));
            return graph.fold(
                            new WideSum(),
                            sample.asVariable(),
                            count,
                            inputs.getFirst(),
                            List.of(inputs.getLast().to(Type.F64).abs()))
                    .getFirst();
        }
    }
}
