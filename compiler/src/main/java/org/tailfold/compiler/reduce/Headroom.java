package org.tailfold.compiler.reduce;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.RealRange;
import org.tailfold.compiler.expr.Reducer;

/**
 * Keeps a sum finite where only some of its terms add up past their type's range, as in 3e38 + 3e38 - 3e38. Plans hold
 * plain sums, and each takes one of these forms as its loops are written. Other folds stay as they are.
 */
public final class Headroom {
    private Headroom() {}

    /** The fold's results, with a scaled copy kept of each run. That costs an operation or two for each term. */
    public static List<Expr> spared(FoldNode fold) {
        RealSum sum = atRisk(fold).orElse(null);
        if (sum == null) {
            return fold.results();
        }
        if (sum.type() == Type.F32) {
            return fold.with(like(fold.reducer(), sum.with(RealSum.Overflow.SPARED)))
                    .results();
        }
        Reducer roomy = new RoomySum();
        FoldNode changed = fold;
        if (merges(fold)) {
            List<Expr> state = RoomySum.ofPlain(fold.terms());
            roomy = Merging.of(roomy);
            changed = fold.withInputs(List.of(fold.filter(), state.getFirst(), state.getLast()));
        }
        return finished(fold.reducer(), changed.with(Partial.of(roomy)).results());
    }

    /**
     * The fold's results, taken again with a spare run if they are infinite. That costs nothing for each term, but one
     * thread then takes them all, so it suits a thread that did so before.
     */
    public static List<Expr> replayed(FoldNode fold) {
        RealSum sum = atRisk(fold).orElse(null);
        if (sum == null || merges(fold)) {
            return spared(fold);
        }
        List<Expr> usual = fold.with(like(fold.reducer(), sum.with(RealSum.Overflow.MARKED)))
                .results();
        Expr holds = isClear(usual.getFirst(), sum.type());
        Expr index = fold.index().graph().index(fold.index().asVariable().name(), fold.count());
        List<Expr> rare = spared(fold.over(index, holds.speculate(index.constant(0), fold.count()), index));
        return IntStream.range(0, usual.size())
                .mapToObj(at -> holds.speculate(usual.get(at), rare.get(at)))
                .toList();
    }

    /** The results of a reducer whose state is in two pieces. */
    public static List<Expr> ofBoth(Reducer reducer, List<Expr> a, List<Expr> b) {
        return plainSum(reducer).filter(sum -> sum.type() == Type.F64).isPresent()
                ? finished(reducer, new RoomySum().merge(RoomySum.ofPlain(a), RoomySum.ofPlain(b)))
                : reducer.finish(reducer.merge(a, b));
    }

    /** The sum in a fold, if its terms may overflow on their way to a finite result. An f32 sum's states are f64. */
    public static Optional<RealSum> atRisk(FoldNode fold) {
        return plainSum(fold.reducer())
                .filter(sum -> merges(fold)
                        ? sum.type() == Type.F64
                        : !isSafe(fold.terms().getFirst()));
    }

    public static Optional<RealSum> plainSum(Reducer reducer) {
        Reducer inPartial = Partial.whole(reducer);
        return (inPartial instanceof Merging merging ? merging.whole() : inPartial) instanceof RealSum sum
                        && sum.overflow() == RealSum.Overflow.PLAIN
                ? Optional.of(sum)
                : Optional.empty();
    }

    /** Whether a total shows no overflow. A NaN comes from the terms, since a run that has overflowed stays infinite. */
    public static Expr isClear(Expr total, Type type) {
        Expr narrow = total.to(type);
        return narrow.abs().equalTo(narrow.constant(Double.POSITIVE_INFINITY)).not();
    }

    /** Whether a node chooses by that test. */
    public static boolean isChoice(Expr node) {
        if (!node.is(Op.SPECULATE) || !node.operand(0).is(Op.NOT)) {
            return false;
        }
        Expr test = node.operand(0).operand(0);
        return test.is(Op.EQUAL) && test.operand(0).is(Op.ABS);
    }

    /** The magnitude that such a choice tests. */
    public static Expr sizeIn(Expr choice) {
        return choice.operand(0).operand(0).operand(0);
    }

    /** What a plain f64 sum gives, whole or partial, from a roomy one's state. */
    private static List<Expr> finished(Reducer plain, List<Expr> roomy) {
        return plain instanceof Partial ? RoomySum.toPlain(roomy) : new RoomySum().finish(roomy);
    }

    private static boolean merges(FoldNode fold) {
        return Partial.whole(fold.reducer()) instanceof Merging;
    }

    private static Reducer like(Reducer old, Reducer sum) {
        return old instanceof Partial ? Partial.of(sum) : sum;
    }

    /** Small terms never overflow, and terms of one sign do so in every order or in none. */
    private static boolean isSafe(Expr term) {
        RealRange range = RealRange.forAnyScalars(term);
        return term.isWidened()
                || (term.is(Op.MULTIPLY) && term.operand(0) == term.operand(1))
                || range.low() >= 0
                || range.high() <= 0
                || (Double.isFinite(range.low()) && Double.isFinite(range.high()));
    }
}
