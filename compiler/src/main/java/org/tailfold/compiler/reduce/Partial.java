package org.tailfold.compiler.reduce;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.expr.Carry;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Margins;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.expr.Variable;

/** A reducer whose results are its state, for a {@link Merging} to finish. */
public record Partial(Reducer whole) implements Reducer {
    public static Reducer of(Reducer reducer) {
        return reducer instanceof Partial ? reducer : new Partial(reducer);
    }

    /** The reducer inside, if this is a partial one. */
    public static Reducer whole(Reducer reducer) {
        return reducer instanceof Partial partial ? partial.whole : reducer;
    }

    @Override
    public String name() {
        return whole.name();
    }

    @Override
    public List<Slot> state() {
        return whole.state();
    }

    @Override
    public List<Expr> merge(List<Expr> a, List<Expr> b) {
        return whole.merge(a, b);
    }

    @Override
    public List<Expr> finish(List<Expr> state) {
        return state;
    }

    @Override
    public List<Slot> run() {
        return whole.run();
    }

    @Override
    public boolean isSerial() {
        return whole.isSerial();
    }

    @Override
    public boolean isRecurrence() {
        return whole.isRecurrence();
    }

    @Override
    public long longestRun() {
        return whole.longestRun();
    }

    @Override
    public List<Expr> step(List<Expr> run, List<Expr> terms) {
        return whole.step(run, terms);
    }

    @Override
    public List<Expr> stepOnward(List<Expr> run, List<Expr> terms) {
        return whole.stepOnward(run, terms);
    }

    @Override
    public List<Expr> stepAgain(List<Expr> run, List<Expr> terms) {
        return whole.stepAgain(run, terms);
    }

    @Override
    public Reducer over(Variable index, List<Expr> terms) {
        return new Partial(whole.over(index, terms));
    }

    @Override
    public List<Expr> widen(List<Expr> run) {
        return whole.widen(run);
    }

    @Override
    public Carry carry(long mostTerms) {
        return whole.carry(mostTerms);
    }

    @Override
    public Margins margins(List<Expr> core, @Nullable Expr fullCount) {
        return RunMargins.of(this, core, fullCount);
    }
}
