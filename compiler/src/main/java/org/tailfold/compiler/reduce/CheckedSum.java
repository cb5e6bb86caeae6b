package org.tailfold.compiler.reduce;

import java.util.List;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Reducer;

/**
 * An integer sum in 128 bits, so that only the final value need fit. A run adds the terms' halves apart, which needs
 * no carry. Results: the low 64 bits, and whether they are not the whole sum.
 */
public record CheckedSum() implements Reducer {
    private static final long LOW_HALF = 0xffff_ffffL;

    @Override
    public String name() {
        return "sum";
    }

    /** The sum is {@code high * 2^64 + middle * 2^32 + low}, where the two lesser parts are unsigned 32-bit. */
    @Override
    public List<Slot> state() {
        Interval half = new Interval(0, LOW_HALF);
        return List.of(
                Slot.integer("low", 0, half), Slot.integer("middle", 0, half), Slot.integer("high", 0, Interval.ANY));
    }

    @Override
    public List<Expr> merge(List<Expr> a, List<Expr> b) {
        return carried(
                a.get(0).plus(b.get(0)), a.get(1).plus(b.get(1)), a.get(2).plus(b.get(2)));
    }

    @Override
    public List<Expr> finish(List<Expr> state) {
        Expr sum = state.get(1).shiftLeft(32).or(state.get(0));
        return List.of(sum, state.get(2).equalTo(sum.shiftRight(63)).not());
    }

    @Override
    public List<Slot> run() {
        return List.of(Slot.integer("lows", 0, Interval.ANY), Slot.integer("highs", 0, Interval.ANY));
    }

    @Override
    public long longestRun() {
        return 1 << 30;
    }

    @Override
    public List<Expr> step(List<Expr> run, List<Expr> terms) {
        Expr term = terms.getFirst();
        return List.of(run.get(0).plus(term.and(LOW_HALF)), run.get(1).plus(term.shiftRight(32)));
    }

    @Override
    public List<Expr> widen(List<Expr> run) {
        return carried(run.get(0), run.get(1), run.get(0).constant(0));
    }

    private static List<Expr> carried(Expr low, Expr middle, Expr high) {
        Expr fullMiddle = middle.plus(low.shiftRight(32));
        return List.of(low.and(LOW_HALF), fullMiddle.and(LOW_HALF), high.plus(fullMiddle.shiftRight(32)));
    }
}
