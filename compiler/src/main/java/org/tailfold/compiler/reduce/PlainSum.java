package org.tailfold.compiler.reduce;

import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Reducer;

/** A sum in one f64, for terms that are far from overflow and need only the accuracy of an f32. */
public record PlainSum() implements Reducer {
    /** In any order, their roundings come to a 32nd of one of an f32. */
    public static final long MOST_TERMS = 1 << 24;

    @Override
    public String name() {
        return "sum";
    }

    @Override
    public List<Slot> state() {
        return List.of(Slot.real("total", Type.F64, 0));
    }

    @Override
    public List<Expr> merge(List<Expr> a, List<Expr> b) {
        return List.of(Additions.add(a.getFirst(), b.getFirst()));
    }

    @Override
    public List<Expr> finish(List<Expr> state) {
        return state;
    }

    @Override
    public List<Expr> step(List<Expr> run, List<Expr> terms) {
        return List.of(Additions.accumulate(run.getFirst(), terms.getFirst()));
    }
}
