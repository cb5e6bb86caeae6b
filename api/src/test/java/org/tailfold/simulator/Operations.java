package org.tailfold.simulator;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.expr.Evaluation;
import org.tailfold.compiler.expr.Op;

/** An operation for many threads. The commonest have loops of their own; {@link Evaluation} gives all others. */
final class Operations {
    /** Works on the bits of {@link Value}s. An operation with fewer operands ignores the last. */
    interface Loop {
        void run(int[] threads, long[] to, long[] a, long[] b, long[] c);
    }

    private Operations() {}

    static Loop of(Op op, Type type, List<Type> operands) {
        if (op == Op.SELECT || op == Op.SPECULATE) {
            return (threads, to, a, b, c) -> {
                for (int t : threads) {
                    to[t] = a[t] != 0 ? b[t] : c[t];
                }
            };
        }
        Loop own = operands.getFirst().isReal() ? ofReals(op, type) : ofIntegers(op);
        return own != null ? own : evaluated(op, type, operands);
    }

    private static Loop evaluated(Op op, Type type, List<Type> operands) {
        Type first = operands.getFirst();
        Type second = operands.get(Math.min(1, operands.size() - 1));
        Type third = operands.getLast();
        int count = operands.size();
        return (threads, to, a, b, c) -> {
            for (int t : threads) {
                Value x = new Value(first, a[t]);
                List<Value> values = switch (count) {
                    case 1 -> List.of(x);
                    case 2 -> List.of(x, new Value(second, b[t]));
                    default -> List.of(x, new Value(second, b[t]), new Value(third, c[t]));
                };
                to[t] = Evaluation.apply(op, type, values).bits();
            }
        };
    }

    private static @Nullable Loop ofIntegers(Op op) {
        return switch (op) {
            case ADD ->
                (threads, to, a, b, c) -> {
                    for (int t : threads) {
                        to[t] = a[t] + b[t];
                    }
                };
            case SUBTRACT ->
                (threads, to, a, b, c) -> {
                    for (int t : threads) {
                        to[t] = a[t] - b[t];
                    }
                };
            case MULTIPLY ->
                (threads, to, a, b, c) -> {
                    for (int t : threads) {
                        to[t] = a[t] * b[t];
                    }
                };
            case MIN ->
                (threads, to, a, b, c) -> {
                    for (int t : threads) {
                        to[t] = Math.min(a[t], b[t]);
                    }
                };
            case MAX ->
                (threads, to, a, b, c) -> {
                    for (int t : threads) {
                        to[t] = Math.max(a[t], b[t]);
                    }
                };
            case QUOTIENT ->
                (threads, to, a, b, c) -> {
                    for (int t : threads) {
                        to[t] = a[t] / b[t];
                    }
                };
            case REMAINDER ->
                (threads, to, a, b, c) -> {
                    for (int t : threads) {
                        to[t] = a[t] % b[t];
                    }
                };
            case AND ->
                (threads, to, a, b, c) -> {
                    for (int t : threads) {
                        to[t] = a[t] & b[t];
                    }
                };
            case OR ->
                (threads, to, a, b, c) -> {
                    for (int t : threads) {
                        to[t] = a[t] | b[t];
                    }
                };
            case XOR ->
                (threads, to, a, b, c) -> {
                    for (int t : threads) {
                        to[t] = a[t] ^ b[t];
                    }
                };
            case NOT ->
                (threads, to, a, b, c) -> {
                    for (int t : threads) {
                        to[t] = a[t] ^ 1;
                    }
                };
            case SHIFT_LEFT ->
                (threads, to, a, b, c) -> {
                    for (int t : threads) {
                        to[t] = a[t] << b[t];
                    }
                };
            case SHIFT_RIGHT ->
                (threads, to, a, b, c) -> {
                    for (int t : threads) {
                        to[t] = a[t] >> b[t];
                    }
                };
            case LESS ->
                (threads, to, a, b, c) -> {
                    for (int t : threads) {
                        to[t] = a[t] < b[t] ? 1 : 0;
                    }
                };
            case EQUAL ->
                (threads, to, a, b, c) -> {
                    for (int t : threads) {
                        to[t] = a[t] == b[t] ? 1 : 0;
                    }
                };
            default -> null;
        };
    }

    private static @Nullable Loop ofReals(Op op, Type type) {
        boolean isF32 = type == Type.F32;
        return switch (op) {
            case ADD ->
                (threads, to, a, b, c) -> {
                    for (int t : threads) {
                        to[t] = bits(real(a[t]) + real(b[t]), isF32);
                    }
                };
            case SUBTRACT ->
                (threads, to, a, b, c) -> {
                    for (int t : threads) {
                        to[t] = bits(real(a[t]) - real(b[t]), isF32);
                    }
                };
            case MULTIPLY ->
                (threads, to, a, b, c) -> {
                    for (int t : threads) {
                        to[t] = bits(real(a[t]) * real(b[t]), isF32);
                    }
                };
            case FMA ->
                (threads, to, a, b, c) -> {
                    for (int t : threads) {
                        to[t] = fma(real(a[t]), real(b[t]), real(c[t]), isF32);
                    }
                };
            case ABS ->
                (threads, to, a, b, c) -> {
                    for (int t : threads) {
                        to[t] = a[t] & Long.MAX_VALUE;
                    }
                };
            case LESS ->
                (threads, to, a, b, c) -> {
                    for (int t : threads) {
                        to[t] = real(a[t]) < real(b[t]) ? 1 : 0;
                    }
                };
            case EQUAL ->
                (threads, to, a, b, c) -> {
                    for (int t : threads) {
                        to[t] = real(a[t]) == real(b[t]) ? 1 : 0;
                    }
                };
            case CONVERT ->
                !type.isReal()
                        ? null
                        : (threads, to, a, b, c) -> {
                            for (int t : threads) {
                                to[t] = bits(real(a[t]), isF32);
                            }
                        };
            default -> null;
        };
    }

    private static double real(long bits) {
        return Double.longBitsToDouble(bits);
    }

    private static long bits(double value, boolean isF32) {
        return Double.doubleToRawLongBits(isF32 ? (float) value : value);
    }

    private static long fma(double a, double b, double c, boolean isF32) {
        return Double.doubleToRawLongBits(isF32 ? Math.fma((float) a, (float) b, (float) c) : Math.fma(a, b, c));
    }
}
