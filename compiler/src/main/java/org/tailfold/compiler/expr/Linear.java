package org.tailfold.compiler.expr;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.tailfold.compiler.data.Type;

/**
 * An integer as a sum of multiples of other nodes. Writing all such sums one way makes equal subscripts the same
 * node, and lets {@code (t + k) - t} cancel. It is exact, since wrapping arithmetic is a ring.
 */
public record Linear(Graph graph, TreeMap<Expr, Long> multiples, long constant) {
    private static final int DEEPEST = 12;
    private static final Comparator<Expr> KNOWN_LAST =
            Comparator.comparing(Expr::isKnown).thenComparingInt(Expr::number);

    public static Linear of(Expr expr) {
        return of(expr, DEEPEST);
    }

    private static Linear of(Expr expr, int depth) {
        Linear zero = new Linear(expr.graph(), new TreeMap<>(KNOWN_LAST), 0);
        if (expr.isConstant()) {
            return new Linear(expr.graph(), zero.multiples, expr.value().bits());
        }
        // A long sum stays one opaque node, so that building it takes linear time.
        if (depth > 0 && (expr.is(Op.ADD) || expr.is(Op.SUBTRACT))) {
            Linear sum = of(expr.operand(0), depth - 1).plus(of(expr.operand(1), depth / 2), expr.is(Op.ADD) ? 1 : -1);
            if (sum.multiples.size() <= DEEPEST / 2 + 2) {
                return sum;
            }
        } else if (expr.is(Op.MULTIPLY) && expr.operand(1).isConstant()) {
            return zero.plus(of(expr.operand(0), 0), expr.operand(1).value().bits());
        }
        zero.multiples.put(expr, 1L);
        return zero;
    }

    /** This plus a multiple of another. */
    public Linear plus(Linear other, long factor) {
        TreeMap<Expr, Long> sum = new TreeMap<>(multiples);
        other.multiples.forEach((node, multiple) -> sum.merge(node, multiple * factor, Long::sum));
        sum.values().removeIf(multiple -> multiple == 0);
        return new Linear(graph, sum, constant + other.constant * factor);
    }

    public Linear times(long factor) {
        return part(_ -> false).plus(this, factor);
    }

    /** The multiples of the nodes that pass a test, without the constant. */
    public Linear part(Predicate<Expr> test) {
        TreeMap<Expr, Long> kept = new TreeMap<>(multiples);
        kept.keySet().removeIf(test.negate());
        return new Linear(graph, kept, 0);
    }

    /** The known nodes form one operand, so that a kernel takes them as one argument. */
    public Expr toExpr() {
        Expr varying = part(node -> !node.isKnown()).chain();
        Expr known = part(Expr::isKnown).chain();
        return sum(sum(varying, known), graph.integer(constant));
    }

    private Expr chain() {
        Expr chain = graph.integer(0);
        for (Map.Entry<Expr, Long> entry : multiples.entrySet()) {
            Expr node = entry.getKey();
            long multiple = entry.getValue();
            if (multiple == -1 && !chain.isConstant(0)) {
                chain = written(Op.SUBTRACT, chain, node);
            } else {
                chain = sum(chain, multiple == 1 ? node : written(Op.MULTIPLY, node, graph.integer(multiple)));
            }
        }
        return chain;
    }

    private Expr sum(Expr a, Expr b) {
        if (a.isConstant(0) || b.isConstant(0)) {
            return a.isConstant(0) ? b : a;
        }
        return written(Op.ADD, a, b);
    }

    private Expr written(Op op, Expr a, Expr b) {
        return graph.asWritten(op, Type.INT, List.of(a, b));
    }

    /** How much an integer grows when a variable grows by 1, if that is the same everywhere. */
    public static Optional<Expr> slope(Expr expr, Variable variable) {
        return slope(expr, variable, new HashMap<>());
    }

    private static Optional<Expr> slope(Expr expr, Variable variable, Map<Expr, Optional<Expr>> done) {
        if (!expr.uses(variable) || expr.head() == variable) {
            return Optional.of(expr.graph().integer(expr.uses(variable) ? 1 : 0));
        }
        Optional<Expr> slope = done.get(expr);
        if (slope != null) {
            return slope;
        }
        slope = Optional.empty();
        if (expr.head() instanceof Op op && (op == Op.ADD || op == Op.SUBTRACT)) {
            slope = slope(expr.operand(0), variable, done)
                    .flatMap(a -> slope(expr.operand(1), variable, done).map(b -> a.apply(op, b)));
        } else if (expr.is(Op.MULTIPLY)
                && expr.operand(0).uses(variable) != expr.operand(1).uses(variable)) {
            int varying = expr.operand(0).uses(variable) ? 0 : 1;
            slope = slope(expr.operand(varying), variable, done).map(expr.operand(1 - varying)::times);
        }
        done.put(expr, slope);
        return slope;
    }

    /** Whether an integer is sure to be a multiple of a power of two. */
    public static boolean isMultiple(Expr expr, int of) {
        if (expr.isKnown()) {
            return expr.value().bits() % of == 0;
        }
        Linear sum = of(expr);
        return sum.constant % of == 0
                && sum.multiples.entrySet().stream().allMatch(entry -> {
                    Expr node = entry.getKey();
                    return entry.getValue() % of == 0
                            || (node.isKnown() && isMultiple(node, of))
                            || ((node.is(Op.MIN) || node.is(Op.MAX))
                                    && isMultiple(node.operand(0), of)
                                    && isMultiple(node.operand(1), of))
                            || (node.is(Op.EXPECT) && isMultiple(node.operand(0), of))
                            || (node.is(Op.SELECT)
                                    && isMultiple(node.operand(1), of)
                                    && isMultiple(node.operand(2), of))
                            || (node.is(Op.MULTIPLY)
                                    && (isMultiple(node.operand(0), of) || isMultiple(node.operand(1), of)));
                });
    }
}
