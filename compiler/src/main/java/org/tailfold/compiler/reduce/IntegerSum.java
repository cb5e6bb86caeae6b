package org.tailfold.compiler.reduce;

import java.util.List;
import java.util.Optional;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Reducer;

/**
 * A sum that is proved to fit in i64.
 *
 * @param terms the range of one term
 * @param total the range of the sum of any of the terms
 */
public record IntegerSum(Interval terms, Interval total) implements Reducer {
    private static final long LONGEST_RUN = 256;

    /** Empty if that many such terms may overflow. */
    public static Optional<IntegerSum> of(Interval terms, long mostTerms) {
        Interval total = terms.times(new Interval(0, mostTerms));
        return total.isAny() ? Optional.empty() : Optional.of(new IntegerSum(terms, total));
    }

    @Override
    public String name() {
        return "sum";
    }

    @Override
    public List<Slot> state() {
        return List.of(Slot.integer("total", 0, total));
    }

    @Override
    public List<Expr> merge(List<Expr> a, List<Expr> b) {
        return List.of(a.getFirst().plus(b.getFirst()));
    }

    @Override
    public List<Expr> finish(List<Expr> state) {
        return state;
    }

    @Override
    public List<Slot> run() {
        return List.of(Slot.integer("run", 0, runRange()));
    }

    @Override
    public long longestRun() {
        return LONGEST_RUN;
    }

    @Override
    public List<Expr> step(List<Expr> run, List<Expr> values) {
        return List.of(run.getFirst().plus(values.getFirst()));
    }

    private Interval runRange() {
        Interval run = terms.times(new Interval(0, LONGEST_RUN));
        return run.isWithin(total) ? run : total;
    }
}
