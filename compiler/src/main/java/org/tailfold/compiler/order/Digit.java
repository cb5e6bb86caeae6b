package org.tailfold.compiler.order;

import java.util.ArrayList;
import java.util.List;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;

/**
 * Some bits of a key. Both fields are arguments, so that a sort's passes can share a kernel.
 *
 * @param least what the top digit is measured from, which puts negative keys first; otherwise 0
 */
public record Digit(Expr shift, Expr least) {
    public static final int BITS = 8;
    public static final int VALUES = 1 << BITS;

    /** Those that tell a key's values apart, the lowest first. */
    public static List<Digit> of(Expr key) {
        Interval range = key.range();
        List<Digit> digits = new ArrayList<>();
        boolean isTop = false;
        for (int shift = 0; !isTop; shift += BITS) {
            long least = range.low() >> shift;
            isTop = new Interval(least, range.high() >> shift).size() <= VALUES;
            digits.add(new Digit(
                    key.graph().argument("shift", shift),
                    key.graph().argument("least", isTop ? least & (VALUES - 1) : 0)));
        }
        return digits;
    }

    public Expr in(Expr key) {
        return key.apply(Op.SHIFT_RIGHT, shift).apply(Op.SUBTRACT32, least).and(VALUES - 1);
    }

    /** A key as wide as another, with this digit's greatest value. */
    public Expr greatest(Expr key) {
        long bits = (least.value().bits() - 1 & VALUES - 1) << shift.value().bits();
        return key.graph().argument("greatest", key.isNarrow() ? (int) bits : bits);
    }
}
