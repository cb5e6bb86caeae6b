package org.tailfold.compiler.polynomial;

import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Op;

/** Prints the worst errors in docs/accuracy.md. Arguments: F32 or F64, then the operations, if not all. */
public final class AccuracyCheck {
    private static final int F64_SAMPLES = 1_000_000;

    private AccuracyCheck() {}

    public static void main(String[] arguments) {
        Type type = Type.valueOf(arguments[0]);
        List<Op> named = Arrays.stream(arguments).skip(1).map(Op::valueOf).toList();
        for (Op op : named.isEmpty() ? Expansion.unaryOps(type) : named) {
            Expansion expansion = Expansion.of(op, type);
            long start = System.nanoTime();
            String worst = type == Type.F32 ? new EveryFloat(expansion).check() : sampled(expansion);
            System.out.printf("%-6s %s %s (%.0f s)%n", op, type, worst, (System.nanoTime() - start) * 1e-9);
        }
    }

    private static String sampled(Expansion expansion) {
        double worst = 0;
        double worstArgument = 0;
        for (double x : DoubleStream.concat(Samples.hard(Type.F64), Samples.random(Type.F64, F64_SAMPLES))
                .toArray()) {
            double error = expansion.error(x);
            if (Double.compare(error, worst) > 0) {
                worst = error;
                worstArgument = x;
            }
        }
        return "%.2f ulp at %s".formatted(worst, worstArgument);
    }
}
