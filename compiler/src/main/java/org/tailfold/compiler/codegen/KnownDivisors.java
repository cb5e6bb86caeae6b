package org.tailfold.compiler.codegen;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.reduce.LogSumExp;
import org.tailfold.compiler.reduce.Partial;
import org.tailfold.compiler.reduce.RealSum;
import org.tailfold.compiler.stage.Stage;

/**
 * Turns a division by a scalar, on the way to a sum, into two products. The reciprocal is kept in two parts, so the result
 * is the rounded quotient but for about one in a million, and those just above the subnormals, which are an ulp from it.
 */
final class KnownDivisors {
    /** No result jumps when such an operation's operand moves by an ulp. */
    private static final Set<Op> SMOOTH =
            Set.of(Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.DIVIDE, Op.FMA, Op.NEGATE, Op.EXP, Op.CONVERT, Op.SELECT);

    /** Both parts of the reciprocal are normal for a divisor within this factor of 1. */
    private static final double FARTHEST = 0x1p60;

    private KnownDivisors() {}

    static Stage multiplied(Stage stage) {
        Map<Expr, Expr> done = new HashMap<>();
        return stage.withFolds(fold -> {
            Reducer whole = Partial.whole(fold.reducer());
            return whole instanceof RealSum || whole instanceof LogSumExp
                    ? fold.withInputs(List.of(
                                    fold.filter(),
                                    in(fold.terms().getFirst(), fold.index().asVariable(), done)))
                            .results()
                    : fold.results();
        });
    }

    private static Expr in(Expr node, Variable index, Map<Expr, Expr> done) {
        if (!node.type().isReal() || !node.uses(index) || !(node.head() instanceof Op op) || !SMOOTH.contains(op)) {
            return node;
        }
        Expr result = done.get(node);
        if (result == null) {
            List<Expr> operands = node.operands().stream()
                    .map(operand -> in(operand, index, done))
                    .toList();
            result = op == Op.DIVIDE && suits(operands.getLast())
                    ? quotient(operands.getFirst(), operands.getLast())
                    : node.graph().rebuild(node, operands);
            done.put(node, result);
        }
        return result;
    }

    private static boolean suits(Expr divisor) {
        return divisor.isKnown()
                && divisor.constant(1 / FARTHEST)
                        .less(divisor.abs())
                        .and(divisor.abs().less(divisor.constant(FARTHEST)))
                        .isTrue();
    }

    private static Expr quotient(Expr dividend, Expr divisor) {
        Expr one = divisor.constant(1);
        if (divisor.isConstant() && isPowerOfTwo(divisor.value().asDouble())) {
            return dividend.times(one.over(divisor));
        }
        // It falls short, so that both parts have one sign, and an infinite dividend makes no NaN.
        Expr high = one.over(divisor)
                .times(one.constant(1 - 2 * (divisor.type() == Type.F32 ? Math.ulp(1f) : Math.ulp(1.0))));
        Expr low = high.negate().fma(divisor, one).over(divisor);
        return dividend.fma(high, dividend.times(low));
    }

    private static boolean isPowerOfTwo(double value) {
        return Math.abs(value) == Math.scalb(1.0, Math.getExponent(value));
    }
}
