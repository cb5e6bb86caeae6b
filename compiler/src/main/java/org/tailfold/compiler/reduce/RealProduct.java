package org.tailfold.compiler.reduce;

import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Reducer;

/** A product, kept {@link Scaled} whatever the terms' type, so that no order of the terms overflows on the way. */
public record RealProduct(Type type) implements Reducer {
    @Override
    public String name() {
        return "prod";
    }

    @Override
    public List<Slot> state() {
        return List.of(Slot.real("mantissa", Type.F64, 1), Slot.integer("exponent", 0, Interval.ANY));
    }

    @Override
    public List<Expr> merge(List<Expr> a, List<Expr> b) {
        return slots(scaled(a).times(scaled(b)).normalised());
    }

    @Override
    public List<Expr> finish(List<Expr> state) {
        return List.of(scaled(state).value().to(type));
    }

    /** Each mantissa is below 2, so a run's is below 2^256, and a merge of two has room. */
    @Override
    public long longestRun() {
        return 256;
    }

    @Override
    public List<Expr> step(List<Expr> run, List<Expr> terms) {
        return slots(scaled(run).times(Scaled.of(terms.getFirst())));
    }

    private static Scaled scaled(List<Expr> state) {
        return new Scaled(state.get(0), state.get(1));
    }

    private static List<Expr> slots(Scaled product) {
        return List.of(product.mantissa(), product.exponent());
    }
}
