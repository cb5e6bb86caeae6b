package org.tailfold.compiler.stage;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.reduce.Partial;
import org.tailfold.compiler.reduce.RealSum;

/**
 * Folds whose terms have a costly part that does not vary along one output axis, such as {@code K[i, j]} in {@code
 * sum(j: K[i, j] * b[j, e])}. It is worked out once for the whole axis.
 *
 * @param plain the stage as it is without that
 * @param factors the largest parts of the terms that vary with the reduced index, and not along the axis
 */
public record SharedFactor(Node plain, Axis axis, List<Expr> factors) implements Node {
    /** Instructions. A tile shares a cheaper factor as well as registers would. */
    private static final int COSTLY = 8;

    private static final int FEWEST_TERMS = 32;
    private static final int MOST_POINTS = 16;
    private static final int MOST_SLOTS = 32;
    /** Beside an inner contraction's tile, few states fit in registers. */
    private static final int MOST_POINTS_OVER_FOLDS = 4;
    /** Instructions, for all points. A longer step would spill, and take long to compile. */
    private static final int LONGEST_STEP = 512;

    static Optional<SharedFactor> of(Node plain, Accumulation folds) {
        if (FoldNode.expected(folds.count()) < FEWEST_TERMS) {
            return Optional.empty();
        }
        return plain.stage().axes().stream()
                .filter(axis -> axis.length() > 1
                        && axis.count().isKnown()
                        && !folds.count().uses(axis.variable()))
                .map(axis -> new SharedFactor(plain, axis, factors(folds, axis)))
                .filter(node -> node.fitsInRegisters()
                        ? node.paysInRegisters()
                        : !node.pairFolds().isEmpty())
                .max(Comparator.comparingDouble(node -> Walk.cost(node.factors)));
    }

    /** The folds in this one's terms that it shares along one of these axes, and so needs no array of. */
    public static List<Expr> within(Expr fold, List<Axis> axes) {
        FoldNode folding = FoldNode.of(fold);
        if (folding.inputs().stream().noneMatch(Expr::hasFold)) {
            return List.of();
        }
        Stage stage = new Stage("", axes, folding.index(), List.of(), fold);
        return Node.of(stage) instanceof SharedFactor shared ? shared.pairFolds() : List.of();
    }

    private static List<Expr> factors(Accumulation folds, Axis axis) {
        return Walk.usualNodes(folds.inputs(), node -> node.uses(axis.variable()) && !Walk.isFold(node)).stream()
                .filter(node -> node.uses(folds.variable()) && !node.uses(axis.variable()))
                .toList();
    }

    /** Whether one thread can take the whole axis. Otherwise the {@link #pairFolds} go through memory, in bands. */
    public boolean fitsInRegisters() {
        int most = factors.stream().anyMatch(Expr::hasFold) ? MOST_POINTS_OVER_FOLDS : MOST_POINTS;
        return axis.length() <= most && axis.length() * folds().stateSlots().size() <= MOST_SLOTS;
    }

    private boolean paysInRegisters() {
        if (plain instanceof Contraction tile && tile.batch().contains(axis)) {
            // The tile already shares all but the work on its pairs.
            return Walk.cost(
                            factors,
                            node -> node.uses(tile.rows().variable())
                                    && node.uses(tile.columns().variable()))
                    >= 2 * COSTLY;
        }
        double own = Walk.cost(folds().step(), node -> node.uses(axis.variable()));
        return own * (double) axis.length() <= LONGEST_STEP
                && (Walk.cost(factors, node -> !(plain instanceof Contraction) || isOfPairs(node))
                                >= Math.max(COSTLY, own / 2)
                        || (!(plain instanceof Contraction)
                                && Walk.loads(factors).stream().anyMatch(this::isOfPairs)));
    }

    /** The contractions in the factors, such as the scores of attention. */
    public List<Expr> pairFolds() {
        Accumulation folds = folds();
        if (!folds.count().isKnown()
                || stage().axes().stream().anyMatch(each -> !each.count().isKnown())) {
            return List.of();
        }
        List<Axis> pairs = StrideAnalysis.withLast(Axis.without(stage().axes(), axis), folds.axis());
        return Walk.outermostFolds(factors).stream()
                .filter(fold -> isOfPairs(fold) && Contraction.spansTwoOf(fold, pairs))
                .toList();
    }

    private boolean isOfPairs(Expr node) {
        return node.uses(folds().variable()) && stage().axes().stream().anyMatch(other -> node.uses(other.variable()));
    }

    @Override
    public Stage stage() {
        return plain.stage();
    }

    public Accumulation folds() {
        return stage().accumulation().orElseThrow();
    }

    /** The instructions for each output's term, of those that pass a test. */
    double cost(Predicate<Expr> counts) {
        return Walk.cost(folds().step(), counts) - Walk.cost(factors, counts) * (1 - 1.0 / (double) axis.length());
    }

    /**
     * The stage without the axis, and with folds and writes for each of its points.
     *
     * @param isSlow whether the device would spend a whole division on a quotient
     */
    public Stage writtenOut(Predicate<Expr> isSlow) {
        Map<Expr, Expr> cheaper = folds().results(at -> {
            FoldNode fold = folds().foldings().get(at);
            return Partial.whole(fold.reducer()) instanceof RealSum
                    ? fold.withInputs(List.of(
                                    fold.filter(), byReciprocals(fold.terms().getFirst(), isSlow)))
                            .results()
                    : fold.results();
        });
        List<Map<Expr, Expr>> points = LongStream.range(0, axis.length())
                .mapToObj(at -> Map.of(axis.index(), stage().graph().integer(at)))
                .toList();
        return stage().replacing(cheaper).atEach(points).over(Axis.without(stage().axes(), axis), stage().reduced());
    }

    /** One division serves all points. Only products lie between it and the sum, so the extra rounding stays one. */
    private Expr byReciprocals(Expr term, Predicate<Expr> isSlow) {
        if (!term.uses(axis.variable()) || !term.type().isReal()) {
            return term;
        }
        if (term.is(Op.DIVIDE) && !term.operand(1).uses(axis.variable()) && isSlow.test(term)) {
            Expr reciprocal = term.constant(1).over(term.operand(1));
            Expr least = term.constant(term.type() == Type.F32 ? Float.MIN_NORMAL : Double.MIN_NORMAL);
            return least.atMost(reciprocal.abs())
                    .and(reciprocal.isFinite())
                    .speculate(term.operand(0).times(reciprocal), term);
        }
        return term.is(Op.MULTIPLY) || term.is(Op.NEGATE) || term.is(Op.SELECT)
                ? term.graph()
                        .rebuild(
                                term,
                                term.operands().stream()
                                        .map(part -> byReciprocals(part, isSlow))
                                        .toList())
                : term;
    }
}
