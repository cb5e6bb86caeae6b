package org.tailfold.compiler.reduce;

import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;

/** Additions as reducers want them. */
public final class Additions {
    private Additions() {}

    /** Leaves out a constant zero, so that a fold that is written out starts with its first term. */
    public static Expr add(Expr total, Expr term) {
        if (total.isConstant(0) || term.isConstant(0)) {
            return total.isConstant(0) ? term : total;
        }
        return total.plus(term);
    }

    /** As {@link #add}, and contracts a product into the addition. */
    static Expr accumulate(Expr total, Expr term) {
        boolean contracts = term.type().isReal() && term.is(Op.MULTIPLY) && !total.isConstant(0);
        return contracts ? term.operand(0).fma(term.operand(1), total) : add(total, term);
    }

    /** What {@code sum}, the rounded {@code a + b}, lost. */
    static Expr roundingError(Expr a, Expr b, Expr sum) {
        if (a.isConstant(0) || b.isConstant(0)) {
            return sum.constant(0);
        }
        Expr partOfB = sum.minus(a);
        return a.minus(sum.minus(partOfB)).plus(b.minus(partOfB));
    }
}
