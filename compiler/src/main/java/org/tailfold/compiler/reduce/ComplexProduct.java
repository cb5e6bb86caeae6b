package org.tailfold.compiler.reduce;

import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Reducer;

/**
 * A product of complex numbers, each given as two terms. As in {@link RealProduct}, the exponent is kept apart; the two
 * parts share it. A term that is not finite makes both NaN.
 */
public record ComplexProduct(Type type) implements Reducer {
    @Override
    public String name() {
        return "prod";
    }

    @Override
    public List<Slot> state() {
        return List.of(
                Slot.real("real", Type.F64, 1),
                Slot.real("imaginary", Type.F64, 0),
                Slot.integer("exponent", 0, Interval.ANY));
    }

    @Override
    public List<Expr> merge(List<Expr> a, List<Expr> b) {
        List<Expr> product = times(a, b);
        return normalised(product.get(0), product.get(1), product.get(2));
    }

    @Override
    public List<Expr> finish(List<Expr> state) {
        return state.subList(0, 2).stream()
                .map(part -> Scaled.of(part)
                        .times(new Scaled(part.constant(1), state.get(2)))
                        .value()
                        .to(type))
                .toList();
    }

    /** Each scaled term is below 3 in size, so a merge of two runs has room. */
    @Override
    public long longestRun() {
        return 256;
    }

    @Override
    public List<Expr> step(List<Expr> run, List<Expr> terms) {
        Expr zero = run.getFirst().graph().integer(0);
        return times(run, normalised(terms.get(0).to(Type.F64), terms.get(1).to(Type.F64), zero));
    }

    private static List<Expr> times(List<Expr> a, List<Expr> b) {
        return List.of(
                a.get(0).fma(b.get(0), a.get(1).times(b.get(1)).negate()),
                a.get(0).fma(b.get(1), a.get(1).times(b.get(0))),
                a.get(2).plus(b.get(2)));
    }

    /** With its larger part from 1 to below 2, unless it is 0. */
    private static List<Expr> normalised(Expr real, Expr imaginary, Expr exponent) {
        Expr size = real.abs().less(imaginary.abs()).select(imaginary, real);
        Expr own = Scaled.of(size).exponent();
        // In two steps, since no one f64 lifts a subnormal that far.
        Expr half = own.shiftRight(1);
        Expr first = Scaled.powerOfTwo(half.negate());
        Expr second = real.isFinite()
                .and(imaginary.isFinite())
                .select(Scaled.powerOfTwo(half.minus(own)), size.constant(Double.NaN));
        return List.of(real.times(first).times(second), imaginary.times(first).times(second), exponent.plus(own));
    }
}
