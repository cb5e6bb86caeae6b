package org.tailfold.compiler.reduce;

import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Reducer;

/** A product, kept in f64 whatever the terms' type. */
public record RealProduct(Type type) implements Reducer {
    @Override
    public String name() {
        return "prod";
    }

    @Override
    public List<Slot> state() {
        return List.of(Slot.real("product", Type.F64, 1));
    }

    @Override
    public List<Expr> merge(List<Expr> a, List<Expr> b) {
        return List.of(a.getFirst().times(b.getFirst()));
    }

    @Override
    public List<Expr> finish(List<Expr> state) {
        return List.of(state.getFirst().to(type));
    }

    @Override
    public List<Expr> step(List<Expr> run, List<Expr> terms) {
        return merge(run, List.of(terms.getFirst().to(Type.F64)));
    }
}
