package org.tailfold.compiler.polynomial;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;

/**
 * Evaluates the fast arm of an f32 expansion for a strip of arguments, a node at a time, in loops that the JIT
 * vectorizes. Integers are 32 bits wide, and a bool is 0 or -1.
 */
final class StripEvaluator {
    static final int LENGTH = 2048;

    private static final class Strip {
        final float[] reals = new float[LENGTH];
        final int[] integers = new int[LENGTH];
    }

    private record Step(Op op, boolean real, Strip out, Strip a, Strip b, Strip c) {}

    private final Map<Expr, Strip> strips = new HashMap<>();
    private final List<Step> steps;
    private final Strip argument;
    private final Strip test;
    private final Strip result;

    StripEvaluator(Expansion expansion) {
        Expr isFast = expansion.test();
        Expr fast = expansion.fast();
        steps = Walk.nodes(List.of(isFast, fast)).stream()
                .filter(node -> node.head() instanceof Op)
                .map(this::step)
                .toList();
        argument = strip(expansion.x());
        test = strip(isFast);
        result = strip(fast);
    }

    float[] arguments() {
        return argument.reals;
    }

    boolean isFast(int lane) {
        return test.integers[lane] != 0;
    }

    boolean isAnyFast() {
        int any = 0;
        for (int lane : test.integers) {
            any |= lane;
        }
        return any != 0;
    }

    float result(int lane) {
        return result.reals[lane];
    }

    void run() {
        for (Step step : steps) {
            Strip out = step.out();
            switch (step.op()) {
                case BITS -> bits(step.a().reals, out.integers);
                case FROM_BITS -> fromBits(step.a().integers, out.reals);
                case CONVERT -> convert(step.a().integers, out.reals);
                case SELECT -> select(step.a().integers, step.b().reals, step.c().reals, out.reals);
                case FMA -> fma(step.a().reals, step.b().reals, step.c().reals, out.reals);
                case LESS, LESS_OR_EQUAL -> compare(step.op(), step.a().reals, step.b().reals, out.integers);
                default -> {
                    if (step.real()) {
                        real(step.op(), step.a().reals, step.b().reals, out.reals);
                    } else {
                        integer(step.op(), step.a().integers, step.b().integers, out.integers);
                    }
                }
            }
        }
    }

    private Step step(Expr node) {
        List<Expr> operands = node.operands();
        return new Step(
                (Op) node.head(),
                operands.getFirst().type().isReal(),
                strip(node),
                strip(operands.getFirst()),
                strip(operands.get(Math.min(1, operands.size() - 1))),
                strip(operands.getLast()));
    }

    private Strip strip(Expr node) {
        return strips.computeIfAbsent(node, _ -> {
            Strip strip = new Strip();
            if (node.isKnown()) {
                Arrays.fill(strip.reals, (float) node.value().asDouble());
                Arrays.fill(strip.integers, (int) node.value().bits() * (node.type() == Type.BOOL ? -1 : 1));
            }
            return strip;
        });
    }

    private static void bits(float[] a, int[] out) {
        for (int i = 0; i < LENGTH; i++) {
            out[i] = Float.floatToRawIntBits(a[i]);
        }
    }

    private static void fromBits(int[] a, float[] out) {
        for (int i = 0; i < LENGTH; i++) {
            out[i] = Float.intBitsToFloat(a[i]);
        }
    }

    private static void convert(int[] a, float[] out) {
        for (int i = 0; i < LENGTH; i++) {
            out[i] = (float) a[i];
        }
    }

    private static void select(int[] test, float[] a, float[] b, float[] out) {
        for (int i = 0; i < LENGTH; i++) {
            out[i] = Float.intBitsToFloat(
                    (Float.floatToRawIntBits(a[i]) & test[i]) | (Float.floatToRawIntBits(b[i]) & ~test[i]));
        }
    }

    private static void fma(float[] a, float[] b, float[] c, float[] out) {
        for (int i = 0; i < LENGTH; i++) {
            out[i] = Math.fma(a[i], b[i], c[i]);
        }
    }

    private static void compare(Op op, float[] a, float[] b, int[] out) {
        switch (op) {
            case LESS -> {
                for (int i = 0; i < LENGTH; i++) {
                    out[i] = a[i] < b[i] ? -1 : 0;
                }
            }
            case LESS_OR_EQUAL -> {
                for (int i = 0; i < LENGTH; i++) {
                    out[i] = a[i] <= b[i] ? -1 : 0;
                }
            }
            default -> throw new IllegalArgumentException(op + " has no loop");
        }
    }

    private static void real(Op op, float[] a, float[] b, float[] out) {
        switch (op) {
            case ADD -> {
                for (int i = 0; i < LENGTH; i++) {
                    out[i] = a[i] + b[i];
                }
            }
            case SUBTRACT -> {
                for (int i = 0; i < LENGTH; i++) {
                    out[i] = a[i] - b[i];
                }
            }
            case MULTIPLY -> {
                for (int i = 0; i < LENGTH; i++) {
                    out[i] = a[i] * b[i];
                }
            }
            case DIVIDE -> {
                for (int i = 0; i < LENGTH; i++) {
                    out[i] = a[i] / b[i];
                }
            }
            case NEGATE -> {
                for (int i = 0; i < LENGTH; i++) {
                    out[i] = -a[i];
                }
            }
            case ABS -> {
                for (int i = 0; i < LENGTH; i++) {
                    out[i] = Math.abs(a[i]);
                }
            }
            default -> throw new IllegalArgumentException(op + " has no loop");
        }
    }

    private static void integer(Op op, int[] a, int[] b, int[] out) {
        switch (op) {
            case ADD32 -> {
                for (int i = 0; i < LENGTH; i++) {
                    out[i] = a[i] + b[i];
                }
            }
            case SUBTRACT32 -> {
                for (int i = 0; i < LENGTH; i++) {
                    out[i] = a[i] - b[i];
                }
            }
            case SHIFT_LEFT32 -> {
                for (int i = 0; i < LENGTH; i++) {
                    out[i] = a[i] << b[i];
                }
            }
            case AND -> {
                for (int i = 0; i < LENGTH; i++) {
                    out[i] = a[i] & b[i];
                }
            }
            case OR -> {
                for (int i = 0; i < LENGTH; i++) {
                    out[i] = a[i] | b[i];
                }
            }
            case EQUAL -> {
                for (int i = 0; i < LENGTH; i++) {
                    out[i] = a[i] == b[i] ? -1 : 0;
                }
            }
            default -> throw new IllegalArgumentException(op + " has no loop");
        }
    }
}
