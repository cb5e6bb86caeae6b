package org.tailfold.compiler.codegen;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.reduce.Moments;
import org.tailfold.compiler.reduce.Partial;
import org.tailfold.compiler.reduce.RealSum;
import org.tailfold.compiler.reduce.WideSum;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Contraction;

/**
 * A matrix of {@code cov} or {@code corr} whose rows and columns each drop terms of their own, such as NaNs. A pair's count,
 * sums and squares are plain products of masks and of distances from each side's own mean. Those cancel where a pair's terms
 * lie close together and far from that mean. If any pair's do, all are worked out as written.
 */
final class PairwiseMoments {
    /** Fewer do not repay storing each pair's sums. */
    private static final int FEWEST_TERMS = 64;

    /** The mask is 1 or 0, and the distance is 0 where the mask is. */
    private record Side(Expr mean, Expr mask, Expr distance) {}

    private final Contraction contraction;
    private final SideArrays arrays;
    private final FoldNode fold;
    private final Moments moments;
    private final Graph graph;

    private PairwiseMoments(Contraction contraction, SideArrays arrays, FoldNode fold, Moments moments) {
        this.contraction = contraction;
        this.arrays = arrays;
        this.fold = fold;
        this.moments = moments;
        this.graph = contraction.stage().graph();
    }

    /** The results of a fold of two terms, neither of which follows both sides. */
    static Optional<List<Expr>> of(Contraction contraction, SideArrays arrays, FoldNode fold, Moments moments) {
        List<Expr> tests = tests(fold.filter()).toList();
        boolean applies = fold.count().isKnown()
                && fold.expectedCount() >= FEWEST_TERMS
                && tests.stream().noneMatch(contraction::usesBoth)
                && Stream.of(contraction.rows(), contraction.columns())
                        .allMatch(side -> fold.terms().stream().anyMatch(term -> term.uses(side.variable())))
                && arrays.fit(fold.results());
        return applies
                ? Optional.of(new PairwiseMoments(contraction, arrays, fold, moments).results(tests))
                : Optional.empty();
    }

    /** What a filter's terms must all pass, whether it says {@code not a and not b} or {@code not (a or b)}. */
    private static Stream<Expr> tests(Expr filter) {
        return Conditions.conjuncts(filter).stream()
                .flatMap(test -> test.is(Op.NOT) && test.operand(0).is(Op.OR)
                        ? test.operand(0).operands().stream().flatMap(either -> tests(either.not()))
                        : Stream.of(test));
    }

    private List<Expr> results(List<Expr> tests) {
        Expr first = fold.terms().getFirst();
        Expr second = fold.terms().getLast();
        List<Expr> ofFirst = List.of(first, filterOf(first, tests));
        List<Expr> ofSecond = List.of(second, filterOf(second, tests));
        Optional<Map<Expr, Expr>> mirror = contraction.mirror(ofFirst, ofSecond);
        Side x = side(first, ofFirst.getLast());
        Side y = mirror.map(swap -> Walk.replace(List.of(x.mean, x.mask, x.distance), swap))
                .map(all -> new Side(all.get(0), all.get(1), all.get(2)))
                .orElseGet(() -> side(second, ofSecond.getLast()));
        Expr count = sum(x.mask, y.mask);
        List<Expr> ofX = powers(x, y);
        List<Expr> ofY = mirror.map(swap -> Walk.replace(ofX, swap)).orElseGet(() -> powers(y, x));
        List<Expr> squares = List.of(ofX.getLast(), ofY.getLast());
        List<Expr> run = new ArrayList<>(
                List.of(count, x.mean, y.mean, ofX.getFirst(), ofY.getFirst(), sum(x.distance, y.distance)));
        run.addAll(squares);
        List<Expr> state = new Moments(Moments.Statistic.CORR, moments.type(), List.of()).widen(run);

        Expr holds = keepsDigits(state.get(6), squares.getFirst(), count)
                .and(keepsDigits(state.get(7), squares.getLast(), count));
        // Fewer than two terms give NaN, unless more are yet to be merged in.
        Expr fails = holds.or(count.less(2).and(graph.bool(!(fold.reducer() instanceof Partial))))
                .not();
        Expr isInDoubt = arrays.stored("doubt", arrays.anyPair(fails));
        Expr again = FoldNode.allOrNone(isInDoubt, fold.count());
        Expr index = graph.index(fold.index().asVariable().name(), again);
        List<Expr> asWritten = fold.over(index, again, index).results();
        List<Expr> quick =
                fold.reducer().finish(state.subList(0, moments.state().size()));
        return IntStream.range(0, quick.size())
                .mapToObj(at -> arrays.stored(moments.name(), isInDoubt.select(asWritten.get(at), quick.get(at))))
                .toList();
    }

    /** The tests of a term's own side, after those of neither. */
    private Expr filterOf(Expr term, List<Expr> tests) {
        Axis other = term.uses(contraction.rows().variable()) ? contraction.columns() : contraction.rows();
        return Conditions.all(
                graph,
                tests.stream()
                        .filter(test -> !test.uses(other.variable()))
                        .sorted(Comparator.comparing(contraction::usesEither))
                        .toList());
    }

    private Side side(Expr term, Expr filter) {
        Moments variance = new Moments(Moments.Statistic.VAR, moments.type(), List.of());
        List<Expr> own =
                new FoldNode(Partial.of(variance), fold.index(), fold.count(), filter, List.of(term)).results();
        Expr mean = arrays.stored("mean", own.get(1).plus(own.get(2)));
        return new Side(
                mean,
                filter.to(Type.F32).to(Type.F64),
                filter.select(term.to(Type.F64).minus(mean), mean.constant(0)));
    }

    /** The sums of one side's distances and of their squares, where the other side has a term. */
    private List<Expr> powers(Side own, Side other) {
        return List.of(sum(own.distance, other.mask), sum(own.distance.times(own.distance), other.mask));
    }

    /** Each has a stage of its own, since one tile for all would be small. */
    private Expr sum(Expr left, Expr right) {
        Reducer sum = moments.type() == Type.F32 ? new WideSum() : new RealSum(Type.F64);
        FoldNode products = new FoldNode(sum, fold.index(), fold.count(), graph.bool(true), List.of(left.times(right)));
        arrays.endStages();
        return arrays.stored("sum", products.results().getFirst());
    }

    /**
     * Each sum is off by a share e of its terms' magnitudes: (n + 8) 2^-53 for an f32's, and 1e-13 for an f64's. A correlation is
     * then off by 6 e, times the ratio of the squares to the centred squares. That stays under 3e-6, or 5e-12.
     */
    private Expr keepsDigits(Expr centred, Expr squares, Expr count) {
        Expr share = moments.type() == Type.F32 ? count.plus(8).times(count.constant(0x1p-32)) : count.constant(0.125);
        return squares.times(share).atMost(centred).and(squares.isFinite());
    }
}
