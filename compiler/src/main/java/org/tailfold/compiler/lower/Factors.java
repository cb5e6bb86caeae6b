package org.tailfold.compiler.lower;

import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;

/**
 * A term as a product of two parts: the factors that use none of a reducer's indices, and the rest.
 *
 * @param outside null if there are no such factors; an f64 if they are real
 */
record Factors(@Nullable Expr outside, Expr inside) {
    /** Shared products, such as a chain of squares, would take exponential time to open fully. */
    private static final int DEEPEST = 8;

    static Factors of(Expr term, Loops loops) {
        return of(term, loops, DEEPEST);
    }

    private static Factors of(Expr term, Loops loops, int depth) {
        if (!loops.areUsedBy(term)) {
            return new Factors(widened(term), term.constant(1));
        }
        if (depth > 0 && term.is(Op.MULTIPLY)) {
            Factors a = of(term.operand(0), loops, depth - 1);
            Factors b = of(term.operand(1), loops, depth - 1);
            Expr outside = a.outside == null ? b.outside : b.outside == null ? a.outside : a.outside.times(b.outside);
            return new Factors(outside, a.inside.times(b.inside));
        }
        if (depth > 0 && term.is(Op.DIVIDE) && !loops.areUsedBy(term.operand(1))) {
            Expr divisor = widened(term.operand(1));
            Factors top = of(term.operand(0), loops, depth - 1);
            return new Factors((top.outside == null ? divisor.constant(1) : top.outside).over(divisor), top.inside);
        }
        return new Factors(null, term);
    }

    /** By themselves, f32 factors can leave the range of f32 although no term does. */
    private static Expr widened(Expr factor) {
        return factor.type() == Type.F32 ? factor.to(Type.F64) : factor;
    }
}
