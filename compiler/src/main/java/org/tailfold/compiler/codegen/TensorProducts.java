package org.tailfold.compiler.codegen;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.reduce.Partial;
import org.tailfold.compiler.reduce.RealSum;
import org.tailfold.compiler.reduce.WideSum;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Contraction;
import org.tailfold.compiler.stage.Stage;

/**
 * Rewrites a contraction's sums as what f64 tensor cores do: the sum of a row's operand times a column's. They round as
 * f64 arithmetic does, so an f32 sum keeps its bound with room to spare, at any length and scale.
 */
public final class TensorProducts {
    /** The product of so many f32s stays within f64's range. */
    private static final int MOST_FACTORS = 6;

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
    public static Optional<List<Stage>> of(Contraction contraction, long storageBytes, boolean expandsSquares) {
        if (areReady(contraction)) {
            return Optional.empty();
        }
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
        return rewritten.equals(contraction.stage()) ? Optional.empty() : Optional.of(rewrite.arrays.before(rewritten));
    }

    private static Predicate<Expr> uses(Axis axis) {
        return node -> node.uses(axis.variable());
    }

    private boolean isOfPairs(Expr node) {
        return uses(contraction.rows()).and(uses(contraction.columns())).test(node);
    }

    private @Nullable List<Expr> resultsOf(FoldNode fold) {
        if (!(Partial.whole(fold.reducer()) instanceof RealSum sum)
                || uses(contraction.rows()).or(uses(contraction.columns())).test(fold.filter())) {
            return null;
        }
        List<Expr> factors = new ArrayList<>();
        addFactors(fold.terms().getFirst(), factors);
        boolean isNarrow = sum.type() == Type.F32;
        if (factors.stream().anyMatch(this::isOfPairs)) {
            return isNarrow && expandsSquares ? expandedSquare(fold, factors) : null;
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

    private void addFactors(Expr term, List<Expr> factors) {
        if (isOfPairs(term) && term.is(Op.MULTIPLY)) {
            term.operands().forEach(factor -> addFactors(factor, factors));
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
        Expr zero = left.constant(0);
        Expr term = fold.filter().select(left, zero).times(fold.filter().select(right, zero));
        return new FoldNode(sum, fold.index(), fold.count(), graph.bool(true), List.of(term)).results();
    }

    /**
     * The sum of (x - y)^2 is |x|^2 + |y|^2 - 2 x.y, with both measured from the columns' mean. For n terms that is off by
     * at most (n + 8) 2^-52 (|x|^2 + |y|^2), and |y|^2 is at most 2 |x|^2 and twice the sum. So a result of at least (n + 8)
     * 2^-29 |x|^2 is within 2^-21 of the sum. A smaller one, of points that nearly coincide, is summed as written.
     */
    private @Nullable List<Expr> expandedSquare(FoldNode fold, List<Expr> factors) {
        Expr difference = factors.getFirst();
        if (!factors.equals(List.of(difference, difference))
                || !difference.is(Op.SUBTRACT)
                || difference.operands().stream()
                        .anyMatch(side ->
                                isOfPairs(side) || !side.uses(fold.index().asVariable()))
                || !fold.count().isKnown()
                || fold.count().value().bits() > 1 << 20
                || !arrays.fit(difference.operands())) {
            return null;
        }
        int rowSide = difference.operand(0).uses(contraction.rows().variable()) ? 0 : 1;
        Expr ofColumn = difference.operand(1 - rowSide);
        Expr centre = centre(ofColumn).to(Type.F64);
        Expr x = difference.operand(rowSide).to(Type.F64).minus(centre);
        Expr y = ofColumn.to(Type.F64).minus(centre);
        Expr ofX =
                arrays.stored("norm", sumOfProducts(fold, new WideSum(), x, x).getFirst());
        Expr ofY =
                arrays.stored("norm", sumOfProducts(fold, new WideSum(), y, y).getFirst());
        Expr norms = ofX.plus(ofY);
        Expr quick = sumOfProducts(fold, new WideSum(), x, y).getFirst().fma(norms.constant(-2), norms);
        Expr least = ofX.times(fold.count().plus(8).to(Type.F64).times(norms.constant(0x1p-29)));
        // A NaN among the points gives NaN either way. An infinite point may give a NaN here alone.
        Expr infinity = norms.constant(Double.POSITIVE_INFINITY);
        Expr holds = quick.less(least)
                .not()
                .and(ofX.equalTo(infinity).not())
                .and(ofY.equalTo(infinity).not());
        Expr index = graph.index(fold.index().asVariable().name(), fold.count());
        FoldNode asWritten = fold.over(index, holds.speculate(graph.integer(0), fold.count()), index);
        return List.of(holds.speculate(quick, asWritten.results().getFirst()));
    }

    /** Any finite value would be right. The mean of a few columns is near enough to the rest. */
    private Expr centre(Expr ofColumn) {
        Axis columns = contraction.columns();
        Axis sample = Axis.of(graph, columns.name(), Math.min(columns.length(), 64));
        Expr value = Walk.replace(
                ofColumn,
                Map.of(columns.index(), sample.index().times(columns.count().over(sample.count()))));
        Expr total = graph.fold(
                        new WideSum(), sample.variable(), sample.count(), value.isFinite(), List.of(value.to(Type.F64)))
                .getFirst();
        return arrays.stored("centre", total.over(sample.count().to(Type.F64)).to(Type.F32));
    }
}
