package org.tailfold.compiler.lower;

import java.util.List;
import java.util.Map;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Faults;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.lower.WideTerms.Wide;
import org.tailfold.compiler.reduce.Any;

/**
 * Integer equality, exact past 64 bits. Sides that differ modulo 2^64 are unequal, and sides that agree and never
 * overflowed are equal. That leaves a rare case, which a loop settles: a difference that enough consecutive moduli
 * divide is smaller than their least common multiple, and so is 0.
 */
final class Equalities {
    private static final int MOST_BITS = 1 << 20;

    /** Up to here, the loop's length comes from the ranges, which spares each point its logarithms. */
    private static final int FEW_BITS = 1 << 14;

    /** The least common multiple of n neighbours below 2^31 is at least their product over (n - 1)!: past 2^14n, for n to 2^17. */
    private static final int BITS_PER_MODULUS = 14;

    private final Context context;
    private final WideTerms wide;

    Equalities(Context context, WideTerms wide) {
        this.context = context;
        this.wide = wide;
    }

    static boolean covers(Term term) {
        return term instanceof Term.Apply apply
                && (apply.builtin() == Builtin.EQUAL || apply.builtin() == Builtin.NOT_EQUAL)
                && apply.operands().getFirst().type() == Type.INT;
    }

    /** The left side less the right. */
    Wide difference(Term.Apply comparison, Map<Index, Expr> scope) {
        return wide.combined(
                Op.SUBTRACT,
                wide.lower(comparison.operands().getFirst(), scope),
                wide.lower(comparison.operands().getLast(), scope),
                comparison);
    }

    Checked compare(Term.Apply comparison, Map<Index, Expr> scope) {
        Wide left = wide.lower(comparison.operands().getFirst(), scope);
        Wide right = wide.lower(comparison.operands().getLast(), scope);
        Checked equal = equal(left, right, comparison);
        Expr value = comparison.builtin() == Builtin.EQUAL
                ? equal.value()
                : equal.value().not();
        return new Checked(value, left.faults().and(right.faults()).and(equal.faults()));
    }

    private Checked equal(Wide left, Wide right, Term comparison) {
        WideInteger a = left.value();
        WideInteger b = right.value();
        Expr seemsEqual = a.wrapped().equalTo(b.wrapped());
        Expr overflows = a.overflows().or(b.overflows());
        if (overflows.isFalse() || (a.isUnsigned() && b.isUnsigned())) {
            return Checked.safe(seemsEqual);
        }
        if ((a.isUnsigned() && b.overflows().isFalse())
                || (b.isUnsigned() && a.overflows().isFalse())) {
            return Checked.safe(seemsEqual.and(overflows.not()));
        }
        WideInteger difference =
                wide.combined(Op.SUBTRACT, left, right, comparison).value();
        return confirmed(seemsEqual, overflows, difference, comparison.span());
    }

    private Checked confirmed(Expr seemsEqual, Expr overflows, WideInteger difference, Span span) {
        Graph graph = context.graph();
        Expr bits = graph.argument("bits", (long) Math.min(difference.mostBits(), FEW_BITS));
        FaultTests faults = FaultTests.NONE;
        if (difference.mostBits() > FEW_BITS) {
            Expr estimate = difference.bits();
            Expr fits = estimate.less(MOST_BITS + 2L);
            bits = fits.select(estimate, estimate.constant(0))
                    .to(Type.INT)
                    .max(0)
                    .min(MOST_BITS + 2L);
            // Where the ranges rule the error out, a join may skip points.
            if (difference.mostBits() > MOST_BITS) {
                faults = context.sites().when(fits.not(), () -> Faults.tooWide(MOST_BITS, span));
            }
        }
        Expr count = seemsEqual
                .and(overflows)
                .not()
                .speculate(graph.integer(0), bits.over(BITS_PER_MODULUS).plus(2));
        Expr step = graph.index("modulus", count);
        Expr differs =
                difference.residue(graph.integer(Integer.MAX_VALUE).minus(step)).to(Type.BOOL);
        Expr anyDiffers = graph.fold(
                        new Any(false), step.asVariable(), count, graph.bool(true), List.of(differs.to(Type.INT)))
                .getFirst();
        return new Checked(seemsEqual.and(anyDiffers.equalTo(0)), faults);
    }
}
