package org.tailfold.compiler.codegen;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.reduce.IntegerSum;
import org.tailfold.compiler.reduce.Partial;
import org.tailfold.compiler.reduce.RealSum;
import org.tailfold.compiler.reduce.WideSum;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Contraction;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StrideAnalysis;

/**
 * Rewrites a contraction's sums as what f64 tensor cores do: the sum of a row's operand times a column's. They round as
 * f64 arithmetic does, so an f32 sum keeps its bound with room to spare, at any length and scale.
 */
public final class TensorProducts {
    /** The product of so many f32s stays within f64's range. */
    private static final int MOST_FACTORS = 6;

    private static final int LONGEST_SQUARE = 1 << 20;
    private static final int SAMPLE = 64;

    private final Contraction contraction;
    private final Graph graph;
    private final SideArrays arrays;
    private final boolean expandsSquares;

    private TensorProducts(Contraction contraction, long storageBytes, boolean expandsSquares) {
        this.contraction = contraction;
        this.graph = contraction.stage().graph();
        this.arrays = new SideArrays(contraction, storageBytes);
        this.expandsSquares = expandsSquares;
    }

    /** Whether tensor cores can take all its folds as they stand. */
    public static boolean areReady(Contraction contraction) {
        List<Expr> operands = contraction.operands();
        return contraction.folds().foldings().stream().allMatch(fold -> {
            Reducer sum = Partial.whole(fold.reducer());
            if (!(sum instanceof WideSum || sum.equals(new RealSum(Type.F64)))) {
                return false;
            }
            Expr term = fold.terms().getFirst();
            return fold.filter().isTrue()
                    && term.is(Op.MULTIPLY)
                    && operands.containsAll(term.operands())
                    && term.operands().stream().anyMatch(uses(contraction.rows()))
                    && term.operands().stream().anyMatch(uses(contraction.columns()));
        });
    }

    /** The stages that do a contraction's work, the last of which {@link #areReady}. Empty if it is so already, or cannot be. */
    public static Optional<List<Stage>> of(Contraction given, long storageBytes, boolean expandsSquares) {
        if (areReady(given)) {
            return Optional.empty();
        }
        Contraction contraction = ProductsInTurn.of(given);
        TensorProducts rewrite = new TensorProducts(contraction, storageBytes, expandsSquares);
        List<List<Expr>> results = new ArrayList<>();
        for (FoldNode fold : contraction.folds().foldings()) {
            List<Expr> own = rewrite.resultsOf(fold);
            if (own == null) {
                return Optional.empty();
            }
            results.add(own);
        }
        Stage rewritten = contraction.stage().replacing(contraction.folds().results(results::get));
        return rewritten.equals(given.stage()) ? Optional.empty() : Optional.of(rewrite.arrays.before(rewritten));
    }

    /** What shared memory holds of one side of a fold that is ready. An f32 is widened only as it is used. */
    public static Expr operandOf(FoldNode fold, Axis side) {
        Expr term = fold.terms().getFirst();
        Expr operand = term.operand(uses(side).test(term.operand(0)) ? 0 : 1);
        return operand.isWidened() ? operand.operand(0) : operand;
    }

    private static Predicate<Expr> uses(Axis axis) {
        return node -> node.uses(axis.variable());
    }

    private @Nullable List<Expr> resultsOf(FoldNode fold) {
        if (!(Partial.whole(fold.reducer()) instanceof RealSum sum) || contraction.usesEither(fold.filter())) {
            return null;
        }
        Expr term = fold.terms().getFirst();
        boolean isNarrow = sum.type() == Type.F32;
        return isNarrow ? resultsOfSum(fold, term) : resultsOfProduct(fold, term, isNarrow);
    }

    /**
     * A term of two products, as a complex one has, makes two sums. In f64 they lose less than the f32 term would have in
     * its own rounding.
     */
    private @Nullable List<Expr> resultsOfSum(FoldNode fold, Expr term) {
        if (!term.is(Op.SUBTRACT) && !term.is(Op.FMA)) {
            return resultsOfProduct(fold, term, true);
        }
        List<Expr> first = resultsOfProduct(
                fold, term.is(Op.FMA) ? term.operand(0).times(term.operand(1)) : term.operand(0), true);
        List<Expr> second = resultsOfProduct(fold, term.operands().getLast(), true);
        return first == null || second == null
                ? null
                : List.of(first.getFirst().apply(term.is(Op.FMA) ? Op.ADD : Op.SUBTRACT, second.getFirst()));
    }

    private @Nullable List<Expr> resultsOfProduct(FoldNode fold, Expr term, boolean isNarrow) {
        List<Expr> factors = new ArrayList<>();
        addFactors(contraction, term, factors);
        if (factors.stream().anyMatch(contraction::usesBoth)) {
            return isNarrow && expandsSquares && term == fold.terms().getFirst() ? expandedSquare(fold, factors) : null;
        }
        if (factors.size() > (isNarrow ? MOST_FACTORS : 2)) {
            return null;
        }
        Expr ofColumn = product(factors, uses(contraction.columns()));
        Expr ofRow = product(factors, uses(contraction.columns()).negate());
        return ofRow.uses(contraction.rows().variable())
                        && ofRow.uses(fold.index().asVariable())
                        && ofColumn.uses(fold.index().asVariable())
                ? sumOfProducts(
                        fold,
                        !isNarrow
                                ? fold.reducer()
                                : fold.reducer() instanceof Partial ? Partial.of(new WideSum()) : new WideSum(),
                        ofRow,
                        ofColumn)
                : null;
    }

    /** Down to those that follow one side, or are no product. */
    static void addFactors(Contraction contraction, Expr term, List<Expr> factors) {
        if (contraction.usesBoth(term) && term.is(Op.MULTIPLY)) {
            term.operands().forEach(factor -> addFactors(contraction, factor, factors));
        } else {
            factors.add(term);
        }
    }

    private Expr product(List<Expr> factors, Predicate<Expr> takes) {
        return factors.stream()
                .filter(takes)
                .map(factor -> factor.to(Type.F64))
                .reduce(Expr::times)
                .orElse(graph.integer(1).to(Type.F64));
    }

    /** A term that the filter drops is 0 on both sides, since either may be NaN. */
    private List<Expr> sumOfProducts(FoldNode fold, Reducer sum, Expr left, Expr right) {
        Expr term = filtered(fold, left).times(filtered(fold, right));
        return new FoldNode(sum, fold.index(), fold.count(), graph.bool(true), List.of(term)).results();
    }

    private static Expr filtered(FoldNode fold, Expr value) {
        Expr narrow = value.isWidened() ? value.operand(0) : value;
        return fold.filter().select(narrow, narrow.constant(0)).to(Type.F64);
    }

    /**
     * The sum of (x - y)^2 is |x|^2 + |y|^2 - 2 x.y, with both measured from a centre. For n terms that is off by
     * at most (n + 8) 2^-52 (|x|^2 + |y|^2), and |y|^2 is at most 2 |x|^2 and twice the sum. So a result of at least (n + 8)
     * 2^-29 |x|^2 is within 2^-21 of the sum. A smaller one, of points that nearly coincide, is summed as written. A row that
     * rounds as it is centred needs |x|^2 / 16, and such a column is summed as written.
     */
    private @Nullable List<Expr> expandedSquare(FoldNode fold, List<Expr> factors) {
        Expr difference = factors.getFirst();
        if (!factors.equals(List.of(difference, difference))
                || !difference.is(Op.SUBTRACT)
                || difference.operands().stream()
                        .anyMatch(side -> contraction.usesBoth(side)
                                || !side.uses(fold.index().asVariable()))
                || !fold.count().isKnown()
                || fold.count().value().bits() > LONGEST_SQUARE) {
            return null;
        }
        int rowSide = difference.operand(0).uses(contraction.rows().variable()) ? 0 : 1;
        Expr ofColumn = difference.operand(1 - rowSide);
        // An axis of the batch that the rows do not follow only gives them more columns.
        List<Axis> batch = contraction.batch().stream()
                .filter(axis -> difference.operand(rowSide).uses(axis.variable())
                        || fold.filter().uses(axis.variable()))
                .toList();
        if (!arrays.fit(difference.operands(), batch)) {
            return null;
        }
        Expr centre = centre(ofColumn, batch);
        Expr x = difference.operand(rowSide).minus(centre).to(Type.F64);
        Expr y = ofColumn.minus(centre).to(Type.F64);
        Expr ofX = sumOfProducts(fold, new WideSum(), x, x).getFirst();
        Expr ofY = sumOfProducts(fold, new WideSum(), y, y).getFirst();
        Expr share = isExact(fold, difference.operand(rowSide), centre)
                .select(fold.count().plus(8).to(Type.F64).times(ofX.constant(0x1p-29)), ofX.constant(1 / 16.0));
        Expr least = arrays.stored("least", ofX.times(share).to(Type.F32));
        // An infinite norm marks a column that cannot serve, which spares the tile a load for each.
        Expr norm = arrays.stored(
                "norm", isExact(fold, ofColumn, centre).select(ofY, ofY.constant(Double.POSITIVE_INFINITY)));
        Expr quick = sumOfProducts(fold, new WideSum(), x, y)
                .getFirst()
                .fma(x.constant(-2), norm)
                .plus(arrays.stored("norm", ofX));
        // A NaN among the points gives NaN either way. An infinite point might give a NaN here alone.
        Expr holds = quick.to(Type.F32)
                .less(least)
                .not()
                .and(isInfinite(least).not())
                .and(isInfinite(norm).not());
        Expr index = graph.index(fold.index().asVariable().name(), fold.count());
        FoldNode asWritten = fold.over(index, holds.speculate(graph.integer(0), fold.count()), index);
        // A whole sum will be an f32, so it is converted once. A mean may be finite where its sum is not.
        Type type = fold.reducer().equals(new RealSum(Type.F32)) ? Type.F32 : Type.F64;
        return List.of(
                holds.speculate(quick.to(type), asWritten.results().getFirst().to(type))
                        .to(Type.F64));
    }

    private static Expr isInfinite(Expr value) {
        return value.equalTo(value.constant(Double.POSITIVE_INFINITY));
    }

    /** Whether a point is measured from the centre with no rounding. An infinite one is not, and a NaN is. */
    private Expr isExact(FoldNode fold, Expr value, Expr centre) {
        Expr error = value.minus(centre).to(Type.F64).minus(value.to(Type.F64).minus(centre.to(Type.F64)));
        Expr fails = error.equalTo(0).not().and(value.isNan().not());
        Reducer count = new IntegerSum(new Interval(0, 1), new Interval(0, LONGEST_SQUARE));
        return new FoldNode(count, fold.index(), fold.count(), fold.filter().and(fails), List.of(graph.integer(1)))
                .results()
                .getFirst()
                .equalTo(0);
    }

    /** Where some columns lie close together, one of them: a subtraction within a factor of 2 is exact. Elsewhere 0. */
    private Expr centre(Expr ofColumn, List<Axis> batch) {
        Axis columns = contraction.columns();
        Axis sample = Axis.of(graph, columns.name(), Math.min(columns.length(), SAMPLE));
        Map<Expr, Expr> spread = new HashMap<>();
        Map<Expr, Expr> halfway = new HashMap<>();
        for (Axis axis : StrideAnalysis.withLast(contraction.batch(), columns)) {
            if (!batch.contains(axis)) {
                spread.put(axis.index(), sample.index().times(axis.count()).over(sample.count()));
                halfway.put(axis.index(), axis.count().over(2));
            }
        }
        Expr value = Walk.replace(ofColumn, spread);
        Expr middle = Walk.replace(ofColumn, halfway);
        Expr isNear = value.minus(middle).abs().less(middle.abs().times(middle.constant(1 / 64.0)));
        Reducer count = new IntegerSum(new Interval(0, 1), new Interval(0, SAMPLE));
        Expr near = graph.fold(count, sample.variable(), sample.count(), isNear, List.of(graph.integer(1)))
                .getFirst();
        return arrays.stored("centre", sample.count().less(near.times(2)).select(middle, middle.constant(0)));
    }
}
