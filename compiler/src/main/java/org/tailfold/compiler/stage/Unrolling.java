package org.tailfold.compiler.stage;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.reduce.Headroom;
import org.tailfold.compiler.reduce.Least;
import org.tailfold.compiler.reduce.Merging;
import org.tailfold.compiler.reduce.Partial;
import org.tailfold.compiler.reduce.RealSum;
import org.tailfold.compiler.reduce.SortingNetwork;

/** Writes out folds of a known count. */
public final class Unrolling {
    private Unrolling() {}

    /** The value of a fold whose terms hold no fold, and are few enough for one run. */
    public static Expr of(Expr node) {
        if (Population.isRank(node)) {
            return byNetwork(node);
        }
        FoldNode fold = FoldNode.of(node);
        RealSum sum = Headroom.plainSum(fold.reducer()).orElse(null);
        if (sum == null) {
            return plainly(node);
        }
        int result = FoldNode.resultOf(node);
        boolean merges = Partial.whole(fold.reducer()) instanceof Merging;
        Expr term = fold.terms().getFirst();
        boolean mayOverflow = merges
                ? Headroom.isChoice(term)
                : Headroom.atRisk(fold).isPresent()
                        && (fold.count().value().bits() > 2 || fold.reducer() instanceof Partial);
        if (!mayOverflow) {
            return plainly(node);
        }
        List<Expr> usual = (merges ? withArm(fold, 1) : fold)
                .results().stream().map(Unrolling::plainly).toList();
        // Inner sums may overflow both ways, so their sizes are tested.
        Expr size = !merges
                ? usual.getFirst()
                : LongStream.range(0, fold.count().value().bits())
                        .mapToObj(at -> Walk.replace(
                                Headroom.sizeIn(term),
                                Map.of(fold.index(), fold.count().constant(at))))
                        .reduce(Expr::plus)
                        .orElse(usual.getFirst());
        Expr rare = writtenOut(Headroom.spared(merges ? withArm(fold, 2) : fold).get(result));
        return Headroom.isClear(size, sum.type()).speculate(usual.get(result), rare);
    }

    /** Terms that fail the filter come last. */
    private static Expr byNetwork(Expr rankFold) {
        Population terms = Population.of(rankFold);
        List<Expr> row = terms.row(Population.givesPosition(rankFold));
        List<Expr> last = terms.graph().initial(Least.of(1, row).state());
        List<Expr> passing = Accumulation.select(terms.filter(), row, last);
        List<List<Expr>> rows = LongStream.range(0, terms.length())
                .mapToObj(at -> Walk.replace(
                        passing, Map.of(terms.index(), terms.graph().integer(at))))
                .toList();
        return SortingNetwork.at(
                Population.rankIn(rankFold),
                SortingNetwork.sorted(rows).stream().map(List::getLast).toList());
    }

    /** A fold of the states of written-out sums, as they usually are or as they are after an overflow. */
    private static FoldNode withArm(FoldNode fold, int arm) {
        return new FoldNode(
                fold.reducer(),
                fold.index(),
                fold.count(),
                fold.filter(),
                fold.terms().stream()
                        .map(term -> term.is(Op.SPECULATE) ? term.operand(arm) : term)
                        .toList());
    }

    private static Expr writtenOut(Expr value) {
        return Walk.rewrite(List.of(value), node -> Walk.isFold(node) ? plainly(node) : node)
                .getFirst();
    }

    private static Expr plainly(Expr node) {
        Expr narrow = withNarrowMerges(node);
        Accumulation fold = new Accumulation(List.of(narrow));
        List<Expr> run = fold.emptyRun();
        for (long position = 0; position < fold.count().value().bits(); position++) {
            run = fold.step(run, fold.inputsAt(fold.count().constant(position)));
        }
        return Objects.requireNonNull(fold.results(fold.widen(run)).get(narrow));
    }

    /** A fold of folds over a box, with the two indices' roles swapped. Any other fold is returned as it is. */
    public static Expr interchanged(Expr node) {
        FoldNode outer = FoldNode.of(node);
        Expr first = outer.terms().isEmpty() ? node : outer.terms().getFirst();
        if (!(outer.reducer() instanceof Merging merging) || !outer.filter().isTrue() || !Walk.isFold(first)) {
            return node;
        }
        FoldNode inner = FoldNode.of(first);
        if (!inner.reducer().equals(Partial.of(merging.whole()))
                || !inner.results().equals(outer.terms())
                || inner.count().range().high() != outer.count().range().high()
                || !inner.count().isKnown()
                || !outer.count().isKnown()) {
            return node;
        }
        // The counts are equal, so the indices need only trade places in the terms.
        List<Expr> inputs =
                Walk.replace(inner.inputs(), Map.of(inner.index(), outer.index(), outer.index(), inner.index()));
        return new FoldNode(
                        merging,
                        outer.index(),
                        outer.count(),
                        outer.filter(),
                        inner.withInputs(inputs).results())
                .results()
                .get(FoldNode.resultOf(node));
    }

    /** Short runs of an f32 sum add up in f32, if no term then meets more roundings than it would in one long run. */
    private static Expr withNarrowMerges(Expr node) {
        FoldNode fold = FoldNode.of(node);
        Reducer sum = new RealSum(Type.F32);
        Reducer whole = Partial.whole(fold.reducer());
        if (!whole.equals(Merging.of(sum)) || !fold.terms().getFirst().isWidened()) {
            return node;
        }
        Expr run = fold.terms().getFirst().operand(0);
        return additions(run) + fold.count().value().bits() < sum.longestRun()
                ? new FoldNode(sum, fold.index(), fold.count(), fold.filter(), List.of(run))
                        .results()
                        .getFirst()
                : node;
    }

    /** The most on any way from a value down to a leaf. */
    private static int additions(Expr root) {
        Map<Expr, Integer> depths = new HashMap<>();
        for (Expr node : Walk.nodes(List.of(root))) {
            int below = node.operands().stream()
                    .mapToInt(operand -> depths.getOrDefault(operand, 0))
                    .max()
                    .orElse(0);
            boolean adds = node.type() == Type.F32 && (node.is(Op.ADD) || node.is(Op.SUBTRACT) || node.is(Op.FMA));
            depths.put(node, below + (adds ? 1 : 0));
        }
        return depths.getOrDefault(root, 0);
    }
}
