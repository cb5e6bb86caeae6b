package org.tailfold.compiler.lower;

import java.util.List;
import java.util.function.Predicate;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.reduce.RealSum;

/** Integers in the order of the values that they stand for, with NaN last. */
final class OrderKeys {
    private OrderKeys() {}

    static Expr of(Expr value, boolean isDescending) {
        if (!value.type().isReal()) {
            return isDescending ? value.constant(-1).minus(value) : value;
        }
        Expr infinity = value.constant(Double.POSITIVE_INFINITY).bits();
        Expr nan = infinity.plus(1);
        if (!isDescending && hasNoSign(value)) {
            // A NaN may have one all the same.
            return value.bits()
                    .and(value.type() == Type.F32 ? Integer.MAX_VALUE : Long.MAX_VALUE)
                    .min(nan);
        }
        Expr key = flipped((isDescending ? value.negate() : value).bits(), value.type());
        return value.isNan().select(nan, key.min(nan));
    }

    /** For an index of ties: a zero of either sign has the same key. */
    static Expr ofTied(Expr value, boolean isDescending) {
        return of(
                value.type().isReal() && !hasNoSign(value) ? value.equalTo(0).select(value.constant(0), value) : value,
                isDescending);
    }

    static Expr valueOf(Expr key, Type type, boolean isDescending) {
        if (!type.isReal()) {
            return of(key, isDescending);
        }
        Expr real = flipped(key, type).fromBits(type);
        return real.isNan().select(real.constant(Double.NaN), isDescending ? real.negate() : real);
    }

    /** Whether a real is never negative, nor -0, as a distance is not. Its key then costs far less than it does. */
    private static boolean hasNoSign(Expr value) {
        Predicate<Expr> passesOn =
                node -> node.type().isReal() && (node.is(Op.ADD) || node.is(Op.SQRT) || node.is(Op.CONVERT));
        return Walk.nodes(List.of(value), passesOn).stream()
                .filter(passesOn.negate())
                .allMatch(node -> node.type().isReal()
                        && (node.is(Op.ABS)
                                || (node.is(Op.MULTIPLY) && node.operand(0) == node.operand(1))
                                || (Walk.isFold(node)
                                        && FoldNode.of(node).reducer() instanceof RealSum
                                        && hasNoSign(FoldNode.of(node).terms().getFirst()))));
    }

    /** A negative real's magnitude counts downwards. */
    private static Expr flipped(Expr bits, Type real) {
        return real == Type.F32
                ? bits.xor(bits.shiftRight(Integer.SIZE - 1).and(Integer.MAX_VALUE))
                : bits.xor(bits.shiftRight(Long.SIZE - 1).and(Long.MAX_VALUE));
    }
}
