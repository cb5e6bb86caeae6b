package org.tailfold.compiler.expr;

import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.math.Congruences;
import org.tailfold.compiler.math.Primes;
import org.tailfold.compiler.math.Totient;

/** What each operation gives. Constants are folded with it, and the CPU's scalar code calls the same functions. */
public final class Evaluation {
    private Evaluation() {}

    public static Value apply(Op op, Type type, List<Value> operands) {
        Value a = operands.getFirst();
        Value b = operands.get(Math.min(1, operands.size() - 1));
        boolean real = a.type().isReal();
        return switch (op) {
            case EXPECT -> a;
            case SELECT, SPECULATE -> a.isTrue() ? b : operands.get(2);
            case NOT -> Value.of(!a.isTrue());
            case LESS -> Value.of(real ? a.asDouble() < b.asDouble() : a.bits() < b.bits());
            case LESS_OR_EQUAL -> Value.of(a.asDouble() <= b.asDouble());
            case EQUAL -> Value.of(real ? a.asDouble() == b.asDouble() : a.bits() == b.bits());
            case CONVERT -> convert(a, type);
            case BITS -> Value.of(a.type() == Type.F32 ? Float.floatToRawIntBits((float) a.asDouble()) : a.bits());
            case FROM_BITS ->
                Value.real(
                        type,
                        type == Type.F32 ? Float.intBitsToFloat((int) a.bits()) : Double.longBitsToDouble(a.bits()));
            case POWER_MODULO ->
                Value.of(powerModulo(a.bits(), b.bits(), operands.get(2).bits()));
            case CONGRUENT_SUM, CONGRUENT_PRODUCT, CONGRUENT_POWER ->
                Value.of(congruent(op, a.bits(), b.bits(), operands.get(2).bits()));
            case FMA -> fma(type, a.asDouble(), b.asDouble(), operands.get(2).asDouble());
            default ->
                real
                        ? Value.real(type, op.ofReals(a.asDouble(), b.asDouble()))
                        : new Value(type, integer(op, a.bits(), b.bits()));
        };
    }

    private static Value convert(Value value, Type type) {
        if (type == Type.INT) {
            return Value.of((long) value.asDouble());
        }
        // Through f64, a large integer would be rounded twice.
        return Value.real(type, value.type() == Type.INT && type == Type.F32 ? (float) value.bits() : value.asDouble());
    }

    private static Value fma(Type type, double a, double b, double c) {
        return Value.real(type, type == Type.F32 ? Math.fma((float) a, (float) b, (float) c) : Math.fma(a, b, c));
    }

    private static long congruent(Op op, long a, long b, long modulus) {
        if (modulus == 0) {
            return 0;
        }
        return op == Op.CONGRUENT_SUM
                ? Congruences.sum(a, b, modulus)
                : op == Op.CONGRUENT_PRODUCT ? Congruences.product(a, b, modulus) : Congruences.power(a, b, modulus);
    }

    private static long integer(Op op, long a, long b) {
        return switch (op) {
            case ADD -> a + b;
            case SUBTRACT -> a - b;
            case MULTIPLY -> a * b;
            case ABS -> Math.abs(a);
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case QUOTIENT -> b == 0 ? 0 : a / b;
            case REMAINDER -> b == 0 ? 0 : a % b;
            case AND -> a & b;
            case OR -> a | b;
            case XOR -> a ^ b;
            case SHIFT_LEFT -> a << b;
            case SHIFT_RIGHT -> a >> b;
            case ADD32 -> (int) (a + b);
            case SUBTRACT32 -> (int) (a - b);
            case SHIFT_LEFT32 -> (int) (a << b);
            case BIT_COUNT -> Integer.bitCount((int) a);
            case POWER -> power(a, b);
            case GCD -> gcd(a, b);
            case IS_PRIME -> Primes.test(a);
            case TOTIENT -> Totient.of(a);
            default -> throw new IllegalArgumentException(op + " takes no integers");
        };
    }

    public static long power(long base, long exponent) {
        long result = 1;
        long square = base;
        for (long left = exponent; left > 0; left >>= 1) {
            result *= (left & 1) == 1 ? square : 1;
            square *= square;
        }
        return result;
    }

    public static long gcd(long a, long b) {
        long larger = Math.abs(a);
        long smaller = Math.abs(b);
        while (smaller != 0) {
            long rest = Long.remainderUnsigned(larger, smaller);
            larger = smaller;
            smaller = rest;
        }
        return larger;
    }

    public static long powerModulo(long base, long exponent, long modulus) {
        long result = 1;
        long square = base;
        for (long left = exponent; left > 0; left >>= 1) {
            result = (left & 1) == 1 ? result * square % modulus : result;
            square = square * square % modulus;
        }
        return result;
    }
}
