package org.tailfold.compiler.sweep;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.math.Reals;
import org.tailfold.compiler.polynomial.Composites;
import org.tailfold.compiler.polynomial.Powers;

/**
 * A node as the function that it stands for. Lowering writes some functions with tests and tricks of rounding, which are
 * not analytic though the function is.
 *
 * @param function an {@link Op}, a {@link Composite}, or null for a load, a fold or a variable
 */
record Call(@Nullable Object function, List<Expr> operands) {
    /** An expansion holds at most so many nodes above its argument. */
    private static final int LONGEST_EXPANSION = 80;

    /** The functions that have no operation of their own. */
    enum Composite {
        SINC,
        ASINH,
        ACOSH,
        ATANH;

        Expr apply(Expr x) {
            return switch (this) {
                case SINC -> Composites.sinc(x);
                case ASINH -> Composites.asinh(x);
                case ACOSH -> Composites.acosh(x);
                case ATANH -> Composites.atanh(x);
            };
        }
    }

    /** For a node that uses the variable. */
    static Call of(Expr node, Variable swept) {
        if (node.is(Op.SPECULATE)) {
            return new Call(Op.CONVERT, List.of(node.operand(2)));
        }
        boolean mayBeExpansion = node.type().isReal()
                && Stream.of(Op.SELECT, Op.ABS, Op.DIVIDE, Op.FROM_BITS).anyMatch(node::is);
        if (mayBeExpansion) {
            List<Expr> inside = Walk.nodes(node.operands(), part -> part.uses(swept) && part.head() instanceof Op)
                    .reversed();
            for (Expr argument : inside.subList(0, Math.min(inside.size(), LONGEST_EXPANSION))) {
                Call call = argument.type() == node.type() && argument.uses(swept) ? expanded(node, argument) : null;
                if (call != null) {
                    return call;
                }
            }
        }
        return node.head() instanceof Op op ? new Call(op, node.operands()) : new Call(null, List.of());
    }

    /** Null unless the node is an expansion at that argument. Its value at 2 tells a power's exponent. */
    private static @Nullable Call expanded(Expr node, Expr argument) {
        Expr atTwo = Walk.replace(node, Map.of(argument, argument.constant(2)));
        if (!atTwo.isConstant()) {
            return null;
        }
        double exponent = Math.rint(2 * Reals.log2(atTwo.value().asDouble())) / 2;
        if (exponent != -1 && Powers.written(argument, exponent).equals(Optional.of(node))) {
            return new Call(Op.POWER, List.of(argument, argument.constant(exponent)));
        }
        return Arrays.stream(Composite.values())
                .filter(function -> function.apply(argument) == node)
                .findFirst()
                .map(function -> new Call(function, List.of(argument)))
                .orElse(null);
    }
}
