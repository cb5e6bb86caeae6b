package org.tailfold.compiler.polynomial;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.expr.Evaluation;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;

/** An operation's expansion over the variables x and y, evaluated with {@link Evaluation}. */
record Expansion(Op op, Expr x, Expr y, Expr root) {
    static final List<Op> ROUNDINGS = List.of(Op.FLOOR, Op.CEIL, Op.ROUND);

    static Expansion of(Op op, Type type) {
        Graph graph = new Graph();
        Expr x = graph.variable("x", type, Interval.ANY);
        Expr y = graph.variable("y", type, Interval.ANY);
        Expr root = (op == Op.HYPOT || op == Op.ATAN2
                        ? Polynomials.approximate(op, x, y)
                        : Polynomials.approximate(op, x))
                .orElseThrow();
        return new Expansion(op, x, y, root);
    }

    /** The operations of one operand that have an expansion. */
    static List<Op> unaryOps(Type type) {
        Expr x = new Graph().variable("x", type, Interval.ANY);
        return Arrays.stream(Op.values())
                .filter(op -> Polynomials.approximate(op, x).isPresent())
                .toList();
    }

    Type type() {
        return x.type();
    }

    Expr test() {
        return root.is(Op.SPECULATE) ? root.operand(0) : x.graph().bool(true);
    }

    Expr fast() {
        return root.is(Op.SPECULATE) ? root.operand(1) : root;
    }

    double at(double argument) {
        return at(argument, 0);
    }

    double at(double first, double second) {
        return evaluate(root, first, second).asDouble();
    }

    boolean isFast(double argument) {
        return evaluate(test(), argument, 0).isTrue();
    }

    /** In ulp. The slow path is the platform's, and counts as 0. */
    double error(double argument) {
        double rounded = Value.real(type(), argument).asDouble();
        if (!isFast(rounded)) {
            return 0;
        }
        double platform = Reference.platform(op, rounded);
        if (ROUNDINGS.contains(op)) {
            return Double.compare(at(rounded), platform) == 0 ? 0 : Double.POSITIVE_INFINITY;
        }
        boolean isEnough = type() == Type.F32 || platform == 0 || !Double.isFinite(platform + rounded);
        return ulps(type(), at(rounded), isEnough ? Wide.of(platform) : Reference.of(op, rounded));
    }

    /** Infinite for a wrong NaN, infinity or sign, a zero's too. */
    static double ulps(Type type, double actual, Wide exact) {
        double nearest = Value.real(type, exact.high()).asDouble();
        if (!Double.isFinite(nearest) || !Double.isFinite(actual) || exact.high() == 0) {
            return Double.compare(actual, nearest) == 0 ? 0 : Double.POSITIVE_INFINITY;
        }
        if (Math.copySign(1, actual) != Math.copySign(1, nearest)) {
            return Double.POSITIVE_INFINITY;
        }
        // Just under a power of two, the smaller spacing counts.
        double below = Math.nextDown(Math.abs(exact.high()));
        double ulp = type == Type.F32
                ? Math.max(Math.scalb(1.0, Math.getExponent(below) - 23), Float.MIN_VALUE)
                : Math.ulp(below);
        return Math.abs((actual - exact.high()) / ulp - exact.low() / ulp);
    }

    private Value evaluate(Expr wanted, double first, double second) {
        Map<Expr, Value> values = new HashMap<>(Map.of(x, Value.real(type(), first), y, Value.real(type(), second)));
        return evaluate(wanted, values);
    }

    private static Value evaluate(Expr node, Map<Expr, Value> values) {
        Value value = node.isKnown() ? node.value() : values.get(node);
        if (value == null) {
            List<Value> operands = node.operands().stream()
                    .map(operand -> evaluate(operand, values))
                    .toList();
            value = Evaluation.apply((Op) node.head(), node.type(), operands);
            values.put(node, value);
        }
        return value;
    }
}
