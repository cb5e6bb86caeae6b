package org.tailfold.compiler.expr;

import java.util.List;
import org.tailfold.compiler.data.Type;

/** The range of an integer operation, from its operands' ranges. */
public final class Ranges {
    private Ranges() {}

    public static Interval of(Op op, List<Expr> operands) {
        if (op == Op.CONVERT) {
            return RealRange.of(operands.getFirst()).truncated();
        }
        return op == Op.BITS
                ? (operands.getFirst().type() == Type.F32 ? Interval.INT32 : Interval.ANY)
                : of(op, operands.stream().map(Expr::range).toArray(Interval[]::new));
    }

    public static Interval of(Op op, Interval... operands) {
        Interval a = operands[0];
        Interval b = operands[operands.length - 1];
        return switch (op) {
            case ADD -> a.plus(b);
            case SUBTRACT -> a.minus(b);
            case MULTIPLY -> a.times(b);
            case ABS -> a.low() == Long.MIN_VALUE ? Interval.ANY : new Interval(0, a.magnitude());
            case MIN -> a.corners(b, Math::min);
            case MAX -> a.corners(b, Math::max);
            case QUOTIENT ->
                b.low() > 0
                        ? a.corners(b, Math::divideExact)
                        : a.union(Interval.of(0).minus(a));
            case REMAINDER -> {
                long most = b.low() == Long.MIN_VALUE ? Long.MAX_VALUE : Math.max(b.magnitude() - 1, 0);
                yield new Interval(Math.clamp(a.low(), -most, 0), Math.clamp(a.high(), 0, most));
            }
            case AND -> a.low() >= 0 || b.low() >= 0 ? new Interval(0, Math.min(mask(a), mask(b))) : sameBits(a, b);
            case OR, XOR -> sameBits(a, b);
            case SHIFT_LEFT ->
                b.isWithin(new Interval(0, 62)) ? a.times(new Interval(1L << b.low(), 1L << b.high())) : Interval.ANY;
            case SHIFT_RIGHT -> a.corners(b, (value, bits) -> value >> bits);
            case ADD32, SUBTRACT32, SHIFT_LEFT32 -> Interval.INT32;
            case BIT_COUNT -> new Interval(0, Integer.SIZE);
            case EXPECT -> a;
            case SELECT, SPECULATE -> operands[1].union(b);
            case POWER -> power(a, b);
            case POWER_MODULO -> new Interval(-b.magnitude(), b.magnitude());
            case IS_PRIME -> new Interval(0, 1);
            case TOTIENT -> new Interval(1, Math.max(a.magnitude(), 1));
            case GCD ->
                a.low() == Long.MIN_VALUE || b.low() == Long.MIN_VALUE
                        ? Interval.ANY
                        : new Interval(0, Math.max(a.magnitude(), b.magnitude()));
            default -> Interval.ANY;
        };
    }

    private static long mask(Interval operand) {
        return operand.low() >= 0 ? operand.high() : Long.MAX_VALUE;
    }

    private static Interval sameBits(Interval a, Interval b) {
        Interval both = a.union(b);
        long used = Math.max(both.high(), ~both.low());
        long ones = used <= 0 ? 0 : -1L >>> Long.numberOfLeadingZeros(used);
        return new Interval(both.low() < 0 ? ~ones : 0, ones);
    }

    private static Interval power(Interval base, Interval exponent) {
        double most = Math.pow((double) Math.max(base.magnitude(), 1), (double) Math.max(exponent.high(), 0));
        if (most >= 0x1p62) {
            return Interval.ANY;
        }
        long bound = (long) (most * (1 + 1e-12)) + 1;
        return new Interval(base.low() < 0 ? -bound : 0, bound);
    }
}
