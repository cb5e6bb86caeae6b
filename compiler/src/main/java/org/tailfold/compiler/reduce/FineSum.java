package org.tailfold.compiler.reduce;

import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Reducer;

/**
 * A sum of f64s for a method that bounds its own error. It is not taken again where it overflows.
 *
 * @param isCompensated whether each addition's error is kept, and not only each run's
 */
public record FineSum(boolean isCompensated, long longestRun) implements Reducer {
    private static final RealSum PLAIN = new RealSum(Type.F64);

    public FineSum(boolean isCompensated) {
        this(isCompensated, isCompensated ? 1 << 16 : PLAIN.longestRun());
    }

    /** In units of 2^-53 of its terms' magnitudes, beside the result's own rounding. */
    public double error() {
        return isCompensated ? 0x1p-10 : (double) longestRun() + 4;
    }

    @Override
    public String name() {
        return PLAIN.name();
    }

    @Override
    public List<Slot> state() {
        return PLAIN.state();
    }

    @Override
    public List<Expr> merge(List<Expr> a, List<Expr> b) {
        return PLAIN.merge(a, b);
    }

    @Override
    public List<Expr> finish(List<Expr> state) {
        return PLAIN.finish(state);
    }

    @Override
    public List<Slot> run() {
        return isCompensated ? state() : PLAIN.run();
    }

    @Override
    public List<Expr> step(List<Expr> run, List<Expr> terms) {
        return isCompensated
                ? merge(run, List.of(terms.getFirst(), terms.getFirst().constant(0)))
                : PLAIN.step(run, terms);
    }

    @Override
    public List<Expr> widen(List<Expr> run) {
        return isCompensated ? run : PLAIN.widen(run);
    }
}
