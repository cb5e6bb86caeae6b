package org.tailfold.compiler.lower;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;

/** An integer made by {@code + - * ^}, which may pass 64 bits. It can be seen only through its residues. */
final class WideInteger {
    /** Null for a leaf, which fits in 64 bits. */
    private final @Nullable Op op;

    private final List<WideInteger> operands;
    private final Expr wrapped;
    private final Expr overflows;
    private final double mostBits;

    private WideInteger(@Nullable Op op, List<WideInteger> operands, Expr wrapped, Expr overflows, double mostBits) {
        this.op = op;
        this.operands = operands;
        this.wrapped = wrapped;
        this.overflows = overflows;
        this.mostBits = overflows.isFalse()
                ? Math.log(Math.max(1, (double) wrapped.range().magnitude())) / Math.log(2)
                : mostBits;
    }

    static WideInteger of(Expr value) {
        return new WideInteger(null, List.of(), value, value.graph().bool(false), 0);
    }

    /** An exponent must be a leaf. */
    WideInteger apply(Op operation, WideInteger other, IntegerArithmetic integers) {
        Checked result = switch (operation) {
            case ADD -> integers.add(wrapped, other.wrapped);
            case SUBTRACT -> integers.subtract(wrapped, other.wrapped);
            case MULTIPLY -> integers.multiply(wrapped, other.wrapped);
            default -> integers.power(wrapped, other.wrapped);
        };
        double bits = operation == Op.POWER
                ? mostBits * (double) other.wrapped.range().high()
                : operation == Op.MULTIPLY ? mostBits + other.mostBits : Math.max(mostBits, other.mostBits) + 1;
        Expr anyOverflows = overflows.or(other.overflows).or(result.faults().any(wrapped.graph()));
        return new WideInteger(operation, List.of(this, other), result.value(), anyOverflows, bits);
    }

    /** The value modulo 2^64. */
    Expr wrapped() {
        return wrapped;
    }

    /** Whether any step of it passes 64 bits. */
    Expr overflows() {
        return overflows;
    }

    /** A bound on the logarithm of its magnitude, wherever it is worked out. */
    double mostBits() {
        return mostBits;
    }

    /** Such a bound at one point, as an f64. */
    Expr bits() {
        return evaluate(
                value -> value.to(Type.F64).abs().max(1).apply(Op.LOG2),
                (node, a, b) -> node.op == Op.POWER
                        ? a.times(node.operands.getLast().wrapped.to(Type.F64))
                        : node.op == Op.MULTIPLY ? a.plus(b) : a.max(b).plus(1),
                new HashMap<>());
    }

    /** A residue, of either sign, modulo an integer below 2^31. */
    Expr residue(Expr modulus) {
        return evaluate(
                value -> value.remainder(modulus),
                (node, a, b) -> node.op == Op.POWER
                        ? a.apply(Op.POWER_MODULO, node.operands.getLast().wrapped, modulus)
                        : a.apply(Objects.requireNonNull(node.op), b).remainder(modulus),
                new HashMap<>());
    }

    /** A part of a sum, and whether it is subtracted. */
    record Summand(WideInteger value, boolean isNegated) {}

    /** Opens sums and differences, to a depth that keeps shared ones from multiplying. */
    List<Summand> summands(boolean isNegated, int depth) {
        if (depth == 0 || (op != Op.ADD && op != Op.SUBTRACT)) {
            return List.of(new Summand(this, isNegated));
        }
        return Stream.concat(
                        operands.getFirst().summands(isNegated, depth - 1).stream(),
                        operands.getLast().summands(isNegated != (op == Op.SUBTRACT), depth - 1).stream())
                .toList();
    }

    private interface Rule {
        Expr apply(WideInteger node, Expr a, Expr b);
    }

    private Expr evaluate(UnaryOperator<Expr> ofExact, Rule rule, Map<WideInteger, Expr> done) {
        Expr result = done.get(this);
        if (result == null) {
            result = overflows.isFalse()
                    ? ofExact.apply(wrapped)
                    : rule.apply(
                            this,
                            operands.getFirst().evaluate(ofExact, rule, done),
                            operands.getLast().evaluate(ofExact, rule, done));
            done.put(this, result);
        }
        return result;
    }
}
