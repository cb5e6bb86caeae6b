package org.tailfold.compiler.codegen;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.reduce.RealSum;
import org.tailfold.compiler.reduce.WideSum;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Contraction;
import org.tailfold.compiler.stage.Stage;

/**
 * A force in many dimensions, the f32 sum of {@code K[i, j] * (x[i, d] - y[j, d])}, as {@code x * sum(K) - sum(K * y)} for f64
 * tensor cores. For n terms that is off by at most (n + 8) 2^-52 (2 |x| M + T), where M adds up |K|, and T the terms'
 * magnitudes. So it is within 2^-20 T if some of those magnitudes add up to (n + 8) 2^-31 |x| M. A sample shows that
 * beforehand. If it fails for any output, all are summed as written, and no product is taken.
 */
public final class WeightedDifferences {
    /** The weight stays within f64's range. */
    private static final int MOST_FACTORS = 5;

    private static final int FEWEST_SAMPLES = 32;

    /** A sample of n^2 over this is 64 times what equal weights would need. */
    private static final long SAMPLE_DIVISOR = 1 << 25;

    /** At most one term in so many. */
    private static final int SAMPLE_GAP = 8;

    private final Contraction contraction;
    private final FoldNode fold;
    private final Graph graph;
    private final SideArrays arrays;

    private WeightedDifferences(Contraction contraction, long storageBytes) {
        this.contraction = contraction;
        this.fold = contraction.folds().foldings().getFirst();
        this.graph = contraction.stage().graph();
        this.arrays = new SideArrays(contraction, storageBytes);
    }

    /** The stages that do its work. Empty for any other contraction. */
    public static Optional<List<Stage>> of(Contraction contraction, long storageBytes) {
        Accumulation folds = contraction.folds();
        FoldNode fold = folds.foldings().getFirst();
        boolean suits = !contraction.isReducedAgain()
                && folds.foldings().size() == 1
                && fold.reducer().equals(new RealSum(Type.F32))
                && fold.filter().isTrue()
                && fold.count().isKnown()
                && samples(folds.axis().length()) * SAMPLE_GAP
                        <= (double) folds.axis().length()
                && fold.terms().stream().noneMatch(Expr::hasFold);
        return suits ? new WeightedDifferences(contraction, storageBytes).stages() : Optional.empty();
    }

    private static double samples(long terms) {
        return Math.max(FEWEST_SAMPLES, Math.ceil((double) terms * (double) terms / SAMPLE_DIVISOR));
    }

    private Optional<List<Stage>> stages() {
        List<Expr> factors = new ArrayList<>();
        TensorProducts.addFactors(contraction, fold.terms().getFirst(), factors);
        Expr difference =
                factors.stream().filter(contraction::usesBoth).findFirst().orElse(null);
        if (difference == null || !difference.is(Op.SUBTRACT) || !arrays.fit(fold.results())) {
            return Optional.empty();
        }
        factors.remove(difference);
        Variable index = fold.index().asVariable();
        int moving = difference.operand(0).uses(index) ? 0 : 1;
        Expr x = difference.operand(1 - moving);
        Expr y = difference.operand(moving);
        Axis shared = y.uses(contraction.rows().variable()) ? contraction.rows() : contraction.columns();
        if (x.uses(index)
                || contraction.usesBoth(y)
                || factors.isEmpty()
                || factors.size() > MOST_FACTORS
                || factors.stream().anyMatch(factor -> factor.uses(shared.variable()))) {
            return Optional.empty();
        }
        Expr weight = factors.stream()
                .map(factor -> factor.to(Type.F64))
                .reduce(Expr::times)
                .orElseThrow();
        Expr total = arrays.stored("weight", sum(weight, fold.count()));
        Expr least = arrays.stored("magnitude", sum(weight.abs(), fold.count()))
                .times(x.to(Type.F64).abs())
                .times(fold.count().plus(8).to(Type.F64).times(weight.constant(0x1p-31)));
        arrays.endStages();
        Expr sample = sample();
        Expr fails = arrays.stored(
                "fails", least.atMost(sample).and(sample.isFinite()).not());
        Expr isInDoubt = arrays.stored("doubt", arrays.anyPair(fails));
        Expr products = arrays.stored(
                "sum", sum(weight.times(y.to(Type.F64)), FoldNode.allOrNone(isInDoubt.not(), fold.count())));
        Expr quick = x.to(Type.F64).fma(total, products.negate());
        Expr again = FoldNode.allOrNone(isInDoubt, fold.count());
        Expr own = graph.index(index.name(), again);
        Expr result = isInDoubt.select(
                fold.over(own, again, own).results().getFirst(),
                moving == 1 ? quick : quick.constant(0).minus(quick));
        Stage stage = contraction.stage();
        return Optional.of(arrays.before(stage.withFolds(_ -> List.of(result)).over(stage.axes(), own)));
    }

    private Expr sum(Expr term, Expr count) {
        Expr own = graph.index(fold.index().asVariable().name(), count);
        return fold.with(new WideSum())
                .withInputs(List.of(fold.filter(), term))
                .over(own, count, own)
                .results()
                .getFirst();
    }

    /** The magnitudes of some evenly spread terms. */
    private Expr sample() {
        long terms = contraction.folds().axis().length();
        Axis sample = Axis.of(graph, "sample", (long) samples(terms));
        return fold.withInputs(List.of(fold.filter(), fold.terms().getFirst().abs()))
                .over(
                        sample.index(),
                        sample.count(),
                        sample.index().times(graph.argument("gap", terms / sample.length())))
                .results()
                .getFirst();
    }
}
