package org.tailfold.compiler.polynomial;

import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;

/** What differs between f32 and f64. Integers made from an f32 stay within 32 bits. */
final class Reals {
    private Reals() {}

    static boolean isSingle(Expr x) {
        return x.type() == Type.F32;
    }

    /** The constant for x's type. */
    static Expr constant(Expr x, double f32, double f64) {
        return x.constant(isSingle(x) ? f32 : f64);
    }

    static int fractionBits(Expr x) {
        return isSingle(x) ? 23 : 52;
    }

    static int exponentBias(Expr x) {
        return isSingle(x) ? Float.MAX_EXPONENT : Double.MAX_EXPONENT;
    }

    /** Adding this rounds a small number to a whole one, and leaves that in the sum's low bits. */
    static double rounder(Expr x) {
        return Math.scalb(1.5, fractionBits(x));
    }

    /** 2 to the power whose biased exponent is in a real's low bits. */
    static Expr powerOfTwo(Expr shifted) {
        return bitsShiftedLeft(shifted, fractionBits(shifted)).fromBits(shifted.type());
    }

    /** Negates x where the lowest bit of the other is set. */
    static Expr negateIfOdd(Expr x, Expr shifted) {
        Expr sign = bitsShiftedLeft(shifted, isSingle(x) ? 31 : 63);
        // A GPU shifts and adds in one instruction; a shift and an XOR are two.
        return x.bits().apply(isSingle(x) ? Op.ADD32 : Op.XOR, sign).fromBits(x.type());
    }

    /** Sets the sign bit of a value where x has it set. */
    static Expr withSignOf(Expr value, Expr x) {
        Expr sign = x.bits().and(isSingle(x) ? Integer.MIN_VALUE : Long.MIN_VALUE);
        return value.bits().or(sign).fromBits(x.type());
    }

    /** The lesser of the two; NaN stays. */
    static Expr capped(Expr x, Expr most) {
        return most.less(x).select(most, x);
    }

    private static Expr bitsShiftedLeft(Expr x, int places) {
        return x.bits()
                .apply(isSingle(x) ? Op.SHIFT_LEFT32 : Op.SHIFT_LEFT, x.graph().integer(places));
    }
}
