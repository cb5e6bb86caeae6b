package org.tailfold.compiler.reduce;

import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Reducer;

/**
 * A sum whose terms have lost a common factor, and may have left their type's range with it. The state is the terms'
 * signs, and their total. Without the factor there are two ways to have room:
 *
 * @param isScaled false for f64 terms that stand for f32 ones; true for terms that are a mantissa and an exponent
 */
public record FactoredSum(boolean isScaled) implements Reducer {
    private static final long POSITIVE = 1;
    private static final long NEGATIVE = 2;
    /** Or a zero. */
    private static final long BOTH_SIGNS = POSITIVE | NEGATIVE;

    private static final Interval EXPONENTS = new Interval(-1 << 24, 1 << 24);
    private static final RealSum COMPENSATED = new RealSum(Type.F64);

    /** The sum of the whole terms, as an f64, from this reducer's results and the factor. */
    public Expr times(List<Expr> results, Scaled factor) {
        Expr signs = results.get(0);
        Expr total = results.get(1);
        Expr sum = isScaled ? new Scaled(total, results.get(2)).times(factor).value() : total.times(factor.mantissa());
        // An infinite factor gives infinite terms, which cancel to NaN.
        Expr cancels =
                signs.equalTo(BOTH_SIGNS).and(factor.mantissa().isFinite().not());
        return signs.equalTo(0).select(sum.constant(0), cancels.select(sum.constant(Double.NaN), sum));
    }

    @Override
    public String name() {
        return "factored_sum";
    }

    @Override
    public List<Slot> state() {
        Slot signs = Slot.integer("signs", 0, new Interval(0, BOTH_SIGNS));
        Slot total = Slot.real("unfactored", Type.F64, 0);
        return isScaled
                ? List.of(
                        signs,
                        total,
                        Slot.real("lost", Type.F64, 0),
                        Slot.integer("exponent", EXPONENTS.low(), EXPONENTS))
                : List.of(signs, total);
    }

    @Override
    public List<Expr> merge(List<Expr> a, List<Expr> b) {
        Expr signs = a.get(0).or(b.get(0));
        if (!isScaled) {
            return List.of(signs, Additions.add(a.get(1), b.get(1)));
        }
        Expr exponent = a.get(3).max(b.get(3));
        List<Expr> total = COMPENSATED.merge(totalAt(a, exponent), totalAt(b, exponent));
        return List.of(signs, total.get(0), total.get(1), exponent);
    }

    private static List<Expr> totalAt(List<Expr> state, Expr exponent) {
        Expr scale = Scaled.powerOfTwo(Scaled.clamped(state.get(3).minus(exponent)));
        return state.subList(1, 3).stream()
                .map(part -> part.isConstant(0) ? part : part.times(scale))
                .toList();
    }

    @Override
    public List<Expr> finish(List<Expr> state) {
        return isScaled
                ? List.of(state.get(0), COMPENSATED.finish(state.subList(1, 3)).getFirst(), state.get(3))
                : state;
    }

    @Override
    public List<Expr> step(List<Expr> run, List<Expr> terms) {
        Expr term = terms.getFirst();
        Expr any = run.getFirst();
        Expr sign = term.less(0)
                .select(
                        any.constant(NEGATIVE),
                        term.equalTo(0).select(any.constant(BOTH_SIGNS), any.constant(POSITIVE)));
        if (!isScaled) {
            return merge(run, List.of(sign, term));
        }
        // A zero's exponent must not push the other terms out.
        Expr exponent = term.equalTo(0).select(any.constant(EXPONENTS.low()), terms.getLast());
        return merge(run, List.of(sign, term, term.constant(0), exponent));
    }
}
