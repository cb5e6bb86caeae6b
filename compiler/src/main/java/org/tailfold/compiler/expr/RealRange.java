package org.tailfold.compiler.expr;

import java.util.DoubleSummaryStatistics;
import java.util.function.IntFunction;
import java.util.stream.DoubleStream;
import org.tailfold.compiler.data.Type;

/** The values that a real can take beside NaN, on any device and in any math mode. It bounds {@code int(sqrt(n))}. */
public record RealRange(double low, double high, boolean mayBeNan) {
    private static final RealRange ANY = new RealRange(Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY, true);

    /** Shared operands are visited again, so this also limits the work. */
    private static final int DEEPEST = 8;

    /** Far more than any operation's error: as a share of its result, or for a function, of 1. */
    private static final double SLACK = 0x1p-16;

    /** Outside these an f32 may underflow or overflow. */
    private static final double TINY = 1e-30;

    private static final double HUGE = 1e30;

    public static RealRange of(Expr real) {
        return of(real, DEEPEST, true);
    }

    /** For any values of the real scalars, so that the plan is not tied to them. */
    public static RealRange forAnyScalars(Expr real) {
        return of(real, DEEPEST, false);
    }

    /** Whether every value lies between two bounds, and none is NaN. */
    public boolean isWithin(double least, double most) {
        return !mayBeNan && least <= low && high <= most;
    }

    /** What truncation gives, which is {@link Interval#ANY} unless every value fits. */
    public Interval truncated() {
        return mayBeNan || low < -0x1p62 || high > 0x1p62 ? Interval.ANY : new Interval((long) low, (long) high);
    }

    private static RealRange of(Expr node, int depth, boolean usesScalars) {
        if (node.type() == Type.INT) {
            return new RealRange(
                    (double) node.range().low(), (double) node.range().high(), false);
        }
        if (node.isKnown() && (usesScalars || !node.followsScalar())) {
            double value = node.value().asDouble();
            return Double.isNaN(value) ? ANY : new RealRange(value, value, false);
        }
        if (depth == 0 || !(node.head() instanceof Op op)) {
            return ANY;
        }
        IntFunction<RealRange> operand = at -> of(node.operand(at), depth - 1, usesScalars);
        return switch (op) {
            case CONVERT -> operand.apply(0).rounded();
            case NEGATE, FLOOR, CEIL, ROUND -> operand.apply(0).through(op);
            case ABS -> operand.apply(0).magnitudes();
            case MIN, MAX -> operand.apply(0).extreme(op, operand.apply(1));
            case ADD, SUBTRACT -> operand.apply(0).corners(op, operand.apply(1));
            case MULTIPLY -> {
                RealRange first = operand.apply(0);
                yield node.operand(0) == node.operand(1)
                        ? first.magnitudes().corners(op, first.magnitudes())
                        : first.corners(op, operand.apply(1));
            }
            case FMA -> operand.apply(0).corners(Op.MULTIPLY, operand.apply(1)).corners(Op.ADD, operand.apply(2));
            case DIVIDE -> {
                RealRange divisor = operand.apply(1);
                yield divisor.magnitudes().low > TINY ? operand.apply(0).corners(op, divisor) : ANY;
            }
            case POWER -> {
                RealRange base = operand.apply(0);
                RealRange exponent = operand.apply(1);
                yield base.low > 0 || (base.low == 0 && exponent.low > 0) ? base.corners(op, exponent) : ANY;
            }
            case SQRT -> operand.apply(0).fromZero().through(op).rounded();
            case SIN, COS -> new RealRange(-1, 1, true).rounded();
            case EXP -> operand.apply(0).through(op).rounded();
            case LOG, LOG2, LOG10 -> operand.apply(0).fromZero().through(op).corners(Op.ADD, around(SLACK));
            case SELECT, SPECULATE -> {
                RealRange chosen = operand.apply(1).within(node.operand(0), node.operand(1));
                RealRange other = operand.apply(2);
                yield new RealRange(
                        Math.min(chosen.low, other.low),
                        Math.max(chosen.high, other.high),
                        other.mayBeNan || (chosen.mayBeNan && !compares(node.operand(0), node.operand(1))));
            }
            default -> ANY;
        };
    }

    private static RealRange around(double radius) {
        return new RealRange(-radius, radius, false);
    }

    /** Given a test that may bound the value's magnitude by a constant. */
    private RealRange within(Expr test, Expr value) {
        boolean bounds = test.is(Op.LESS_OR_EQUAL)
                && test.operand(0).is(Op.ABS)
                && test.operand(0).operand(0) == value
                && test.operand(1).isConstant()
                && test.operand(1).value().asDouble() >= 0;
        if (!bounds) {
            return this;
        }
        double most = test.operand(1).value().asDouble();
        return new RealRange(Math.clamp(low, -most, most), Math.clamp(high, -most, most), false);
    }

    /** Whether the test fails for a NaN. */
    private static boolean compares(Expr test, Expr value) {
        return Conditions.conjuncts(test).stream()
                .anyMatch(part -> (part.is(Op.LESS) || part.is(Op.LESS_OR_EQUAL))
                        && part.operands().contains(value));
    }

    private RealRange magnitudes() {
        return new RealRange(Math.max(0, Math.max(low, -high)), Math.max(-low, high), mayBeNan);
    }

    /** For a function that is NaN below 0. */
    private RealRange fromZero() {
        return new RealRange(Math.max(low, 0), Math.max(high, 0), mayBeNan || low < 0);
    }

    /** For a monotonic function. */
    private RealRange through(Op op) {
        double first = op.ofReals(low, low);
        double last = op.ofReals(high, high);
        return new RealRange(Math.min(first, last), Math.max(first, last), mayBeNan);
    }

    private RealRange extreme(Op op, RealRange other) {
        return new RealRange(op.ofReals(low, other.low), op.ofReals(high, other.high), mayBeNan || other.mayBeNan);
    }

    /** For an operation that is monotonic in each operand. Infinite operands may give NaN. */
    private RealRange corners(Op op, RealRange other) {
        DoubleSummaryStatistics all = DoubleStream.of(
                        op.ofReals(low, other.low),
                        op.ofReals(low, other.high),
                        op.ofReals(high, other.low),
                        op.ofReals(high, other.high))
                .summaryStatistics();
        return Double.isNaN(all.getMin())
                ? ANY
                : new RealRange(all.getMin(), all.getMax(), !isFinite() || !other.isFinite()).rounded();
    }

    private boolean isFinite() {
        return !mayBeNan && Double.isFinite(low) && Double.isFinite(high);
    }

    private RealRange rounded() {
        return new RealRange(-above(-low), above(high), mayBeNan);
    }

    /** No rounding changes a sign. */
    private static double above(double value) {
        if (value > 0) {
            return value > HUGE ? Double.POSITIVE_INFINITY : Math.max(value * (1 + SLACK), TINY);
        }
        return value > -TINY ? 0 : Math.max(value * (1 - SLACK), -HUGE);
    }
}
