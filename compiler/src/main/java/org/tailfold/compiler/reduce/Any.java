package org.tailfold.compiler.reduce;

import java.util.List;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Reducer;

/**
 * 1 if any term is, else 0.
 *
 * @param isScalar whether all its results, at any indices, only go into one such reducer, which one term then decides
 */
public record Any(boolean isScalar) implements Reducer {
    @Override
    public String name() {
        return "any";
    }

    @Override
    public List<Slot> state() {
        return List.of(Slot.integer("best", 0, new Interval(0, 1)));
    }

    @Override
    public List<Expr> merge(List<Expr> a, List<Expr> b) {
        return List.of(b.getFirst().max(a.getFirst()));
    }

    @Override
    public List<Expr> finish(List<Expr> state) {
        return state;
    }

    @Override
    public List<Expr> step(List<Expr> run, List<Expr> terms) {
        return merge(run, terms);
    }
}
