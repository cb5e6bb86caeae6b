package org.tailfold.compiler.lower;

import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;

/** Integers in the order of the values that they stand for, with NaN last. */
final class OrderKeys {
    private OrderKeys() {}

    static Expr of(Expr value, boolean isDescending) {
        if (!value.type().isReal()) {
            return isDescending ? value.constant(-1).minus(value) : value;
        }
        Expr infinity = value.constant(Double.POSITIVE_INFINITY).bits();
        Expr nan = infinity.plus(1);
        Expr key = flipped((isDescending ? value.negate() : value).bits(), value.type());
        return value.isNan().select(nan, key.min(nan));
    }

    /** For an index of ties: a zero of either sign has the same key. */
    static Expr ofTied(Expr value, boolean isDescending) {
        return of(value.type().isReal() ? value.equalTo(0).select(value.constant(0), value) : value, isDescending);
    }

    static Expr valueOf(Expr key, Type type, boolean isDescending) {
        if (!type.isReal()) {
            return of(key, isDescending);
        }
        Expr real = flipped(key, type).fromBits(type);
        return real.isNan().select(real.constant(Double.NaN), isDescending ? real.negate() : real);
    }

    /** A negative real's magnitude counts downwards. */
    private static Expr flipped(Expr bits, Type real) {
        return real == Type.F32
                ? bits.xor(bits.shiftRight(Integer.SIZE - 1).and(Integer.MAX_VALUE))
                : bits.xor(bits.shiftRight(Long.SIZE - 1).and(Long.MAX_VALUE));
    }
}
