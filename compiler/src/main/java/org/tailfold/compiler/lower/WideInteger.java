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
    private static final long HALF = 1L << 32;

    /** Null for a leaf, which fits in 64 bits. A SELECT's first operand is a leaf that holds the test. A POWER's last is a leaf, which stands in for a wide exponent
     * between it and the base, if there is one. */
    private final @Nullable Op op;

    private final List<WideInteger> operands;
    private final Expr wrapped;
    private final Expr overflows;
    private final double mostBits;
    private final boolean isUnsigned;
    private final Map<Expr, Expr> congruents = new HashMap<>();
    private @Nullable Expr estimate;

    private WideInteger(
            @Nullable Op op,
            List<WideInteger> operands,
            Expr wrapped,
            Expr overflows,
            double mostBits,
            boolean isUnsigned) {
        this.op = op;
        this.operands = operands;
        this.wrapped = wrapped;
        this.overflows = overflows;
        this.mostBits = overflows.isFalse()
                ? Math.log(Math.max(1, (double) wrapped.range().magnitude())) / Math.log(2)
                : mostBits;
        this.isUnsigned = overflows.isFalse() ? wrapped.range().low() >= 0 : isUnsigned;
    }

    static WideInteger of(Expr value) {
        return new WideInteger(null, List.of(), value, value.graph().bool(false), 0, false);
    }

    /** The uint64 with these bits, as the sum of its halves. */
    static WideInteger unsigned(Expr bits) {
        Expr overflows = bits.less(0);
        Expr high = bits.shiftRight(32).and(HALF - 1);
        List<WideInteger> factors = List.of(of(high), of(bits.constant(HALF)));
        WideInteger upper = new WideInteger(Op.MULTIPLY, factors, high.times(HALF), overflows, Long.SIZE, true);
        return new WideInteger(Op.ADD, List.of(upper, of(bits.and(HALF - 1))), bits, overflows, Long.SIZE, true);
    }

    static WideInteger select(Expr test, WideInteger ifTrue, WideInteger ifFalse) {
        return new WideInteger(
                Op.SELECT,
                List.of(of(test), ifTrue, ifFalse),
                test.select(ifTrue.wrapped, ifFalse.wrapped),
                test.select(ifTrue.overflows, ifFalse.overflows),
                Math.max(ifTrue.mostBits, ifFalse.mostBits),
                ifTrue.isUnsigned && ifFalse.isUnsigned);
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
        return new WideInteger(operation, List.of(this, other), result.value(), anyOverflows, bits, false);
    }

    /** This power, with the exponent for which its own stands in. */
    WideInteger withExponent(WideExponent exponent) {
        List<WideInteger> all = List.of(operands.getFirst(), exponent.value(), operands.getLast());
        return new WideInteger(Op.POWER, all, wrapped, overflows, mostBits, false);
    }

    /** The value modulo 2^64. */
    Expr wrapped() {
        return wrapped;
    }

    /** Whether any step of it passes 64 bits. */
    Expr overflows() {
        return overflows;
    }

    /** Whether it is sure to be a uint64, and so overflows just where it wraps to a negative number. */
    boolean isUnsigned() {
        return isUnsigned;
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

    /** Roughly its value, as an f64 that may be infinite. It is NaN if terms past i64 nearly cancel. */
    Expr estimate() {
        if (estimate == null) {
            Expr exact = wrapped.to(Type.F64);
            estimate = overflows.isFalse() ? exact : overflows.select(estimateOfStep(), exact);
        }
        return estimate;
    }

    private Expr estimateOfStep() {
        Expr a = left().estimate();
        Expr b = operands.getLast().estimate();
        return switch (Objects.requireNonNull(op)) {
            case ADD -> roughSum(a, b);
            case SUBTRACT -> roughSum(a, b.negate());
            case MULTIPLY -> a.times(b);
            case SELECT -> operands.getFirst().wrapped.select(a, b);
            default -> {
                Expr size = a.abs().apply(Op.POWER, b);
                Expr isOdd = operands.getLast().wrapped.and(1).to(Type.BOOL);
                yield a.less(0).and(isOdd).select(size.negate(), size);
            }
        };
    }

    /** An infinity may stand for as little as 2^1024, so it outweighs only what is far smaller. */
    private static Expr roughSum(Expr a, Expr b) {
        Expr larger = a.abs().max(b.abs()).min(a.constant(0x1p1000));
        Expr cancels =
                a.less(0).xor(b.less(0)).and(larger.less(a.abs().min(b.abs()).times(a.constant(1.5))));
        return cancels.select(a.constant(Double.NaN), a.plus(b));
    }

    /** An i64 with the same remainder by any i64 but 0 and -1. Where no step overflows, nothing is divided. */
    Expr congruent(Expr modulus) {
        Expr result = overflows.isFalse() ? wrapped : congruents.get(modulus);
        if (result == null) {
            Congruent steps = new Congruent(modulus);
            Expr a = left().congruent(modulus);
            Expr b = operands.getLast().congruent(modulus);
            result = switch (Objects.requireNonNull(op)) {
                case ADD -> steps.sum(a, b);
                case SUBTRACT -> steps.difference(a, b);
                case MULTIPLY -> steps.product(a, b);
                case SELECT -> operands.getFirst().wrapped.select(a, b);
                default ->
                    operands.size() == 2 ? steps.power(a, b) : steps.power(a, new WideExponent(operands.get(1)), b);
            };
            congruents.put(modulus, result);
        }
        return result;
    }

    private WideInteger left() {
        return operands.get(op == Op.SELECT ? 1 : 0);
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
        if (result != null) {
            return result;
        }
        if (overflows.isFalse()) {
            result = ofExact.apply(wrapped);
        } else {
            Expr a = left().evaluate(ofExact, rule, done);
            Expr b = operands.getLast().evaluate(ofExact, rule, done);
            result = op == Op.SELECT ? operands.getFirst().wrapped.select(a, b) : rule.apply(this, a, b);
        }
        done.put(this, result);
        return result;
    }
}
