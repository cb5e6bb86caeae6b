package org.tailfold.compiler.group;

import java.util.ArrayList;
import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;

/**
 * Reals as a few integer digits, which add up exactly and so in any order. The digits start at the greatest exponent
 * among a sum's terms, its <em>top</em>, and go so far down that what all terms lose together is well within the bound.
 *
 * @param digitBits few enough that the digits of all terms add up in 64 bits
 */
record FixedPoint(Type type, int digitBits, int digits) {
    /** The exponent of subnormals, and the top of no terms. */
    static final int LEAST_EXPONENT = 1;

    private static final int WIDEST_DIGIT = 36;

    /** All terms together lose under 2^-24 (f32) or 2^-45 (f64) of the greatest, and the greatest loses nothing. */
    static FixedPoint of(Type type, long terms) {
        int termBits = Long.SIZE - Long.numberOfLeadingZeros(terms - 1);
        int digitBits = Math.min(WIDEST_DIGIT, Long.SIZE - 1 - termBits);
        int needed = Math.max(termBits + 1 + (type == Type.F32 ? 24 : 45), fractionBits(type) + 1);
        return new FixedPoint(type, digitBits, Math.max(2, Math.ceilDiv(needed, digitBits)));
    }

    private static int fractionBits(Type type) {
        return type == Type.F32 ? 23 : 52;
    }

    /** The exponent of infinities and NaNs. */
    private int special() {
        return type == Type.F32 ? 0xff : 0x7ff;
    }

    /** As it is stored, with its bias. */
    Expr exponent(Expr term) {
        return storedExponent(term).max(LEAST_EXPONENT);
    }

    private Expr storedExponent(Expr term) {
        return term.bits().shiftRight(fractionBits(type)).and(special());
    }

    /** The highest first. In a sum that is not finite, the first two count the terms that lead to each infinity. */
    List<Expr> digits(Expr term, Expr top) {
        int fractionBits = fractionBits(type);
        Expr fraction = term.bits().and((1L << fractionBits) - 1);
        Expr mantissa = storedExponent(term).equalTo(0).select(fraction, fraction.plus(1L << fractionBits));
        Expr width = top.graph().argument("digit_bits", digitBits);
        Expr mask = top.graph().argument("digit_mask", (1L << digitBits) - 1);
        Expr infinity = term.constant(Double.POSITIVE_INFINITY);
        List<Expr> specials =
                List.of(term.less(infinity).not(), infinity.negate().less(term).not());
        List<Expr> all = new ArrayList<>();
        for (int at = 0; at < digits; at++) {
            Expr up = width.times(at + 1L)
                    .minus(fractionBits + 1L)
                    .plus(exponent(term).minus(top));
            Expr size = mantissa.apply(Op.SHIFT_RIGHT, up.negate().max(0).min(fractionBits + 1L))
                    .apply(Op.SHIFT_LEFT, up.max(0).min(WIDEST_DIGIT))
                    .and(mask);
            all.add(top.equalTo(special())
                    .select(
                            at < specials.size() ? specials.get(at).to(Type.INT) : size.constant(0),
                            term.bits().less(0).select(size.negate(), size)));
        }
        return all;
    }

    /** The sum, in f64, given the total of each digit. */
    Expr sum(List<Expr> totals, Expr top) {
        Expr unit = top.graph().argument("digit_unit", Value.real(Type.F64, Math.scalb(1.0, -digitBits)));
        Expr scaled = unit.constant(0);
        for (Expr total : totals.reversed()) {
            scaled = scaled.plus(total.to(Type.F64)).times(unit);
        }
        Expr power = top.plus(1023L - special() / 2).shiftLeft(52).fromBits(Type.F64);
        Expr zero = unit.constant(0);
        Expr infinity = unit.constant(Double.POSITIVE_INFINITY);
        return top.equalTo(special())
                .select(
                        totals.get(0)
                                .equalTo(0)
                                .select(zero, infinity)
                                .minus(totals.get(1).equalTo(0).select(zero, infinity)),
                        scaled.times(2).times(power));
    }
}
