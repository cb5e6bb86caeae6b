package org.tailfold.compiler.transform;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Evaluation;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Linear;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;

/**
 * An angle that is a whole number of steps of a turn, and linear in a fold's index: {@code 2 pi (frequency * k / order + start)}.
 *
 * @param frequency an integer, which may be negative or past the order
 * @param start in turns, times {@code startOrder}
 */
record Angle(Expr frequency, long order, Expr start, long startOrder) {
    private static final long HIGHEST_ORDER = 1L << 30;

    /** A factor is taken for a fraction of a turn if it is within a few of its own roundings. */
    private static final double NEAR = 0x1p-50;

    private static final int MOST_PRODUCTS = 16;

    private static final Set<Op> ARITHMETIC =
            Set.of(Op.CONVERT, Op.NEGATE, Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.FMA, Op.DIVIDE);

    /** A real times an integer. */
    private record Multiple(double factor, Expr whole) {}

    /** Some multiples' sum, in turns. */
    private record Turns(Expr numerator, long order) {}

    /** Empty for any other angle. */
    static Optional<Angle> of(Expr angle, Variable index) {
        // Asking a scalar's value ties the plan to it, so that waits until nothing else can be in the way.
        boolean readsReals = Walk.nodes(List.of(angle), node -> node.type().isReal() && !node.isKnown()).stream()
                .anyMatch(node -> node.type().isReal()
                        && !node.isKnown()
                        && !(node.head() instanceof Op op && ARITHMETIC.contains(op)));
        List<Multiple> all = readsReals ? List.of() : opened(angle, 2 * MOST_PRODUCTS);
        Map<Expr, Expr> atStart = Map.of(angle.graph().of(index), angle.graph().integer(0));
        Turns moving = turns(all.stream().filter(each -> each.whole.uses(index)).toList());
        Turns whole = turns(all);
        if (moving == null || whole == null) {
            return Optional.empty();
        }
        return Linear.slope(moving.numerator, index)
                .filter(slope -> slope.range().magnitude() < 1L << 60)
                .map(slope -> new Angle(slope, moving.order, Walk.replace(whole.numerator, atStart), whole.order));
    }

    /** The same, in steps that are so many times finer. */
    Angle refined(long factor) {
        return factor == 1
                ? this
                : new Angle(modulo(frequency, order).times(factor), order * factor, start, startOrder);
    }

    /** From 0 to the order. */
    static Expr modulo(Expr value, long order) {
        if (Long.bitCount(order) == 1) {
            return value.and(order - 1);
        }
        Expr divisor = value.graph().argument("order", order);
        Expr rest = value.remainder(divisor);
        return rest.less(0).select(rest.plus(divisor), rest).max(0).min(divisor.minus(1));
    }

    /** Empty unless it is a short sum of multiples. */
    private static List<Multiple> opened(Expr node, int depth) {
        if (node.isKnown()) {
            return List.of(new Multiple(node.value().asDouble(), node.graph().integer(1)));
        }
        if (node.type() == Type.INT) {
            return List.of(new Multiple(1, node));
        }
        if (depth == 0 || !(node.head() instanceof Op op)) {
            return List.of();
        }
        IntFunction<List<Multiple>> operand = at -> opened(node.operand(at), depth - 2);
        List<Multiple> minus = List.of(new Multiple(-1, node.graph().integer(1)));
        return switch (op) {
            case CONVERT -> operand.apply(0);
            case NEGATE -> times(operand.apply(0), minus);
            case ADD -> plus(operand.apply(0), operand.apply(1));
            case SUBTRACT -> plus(operand.apply(0), times(operand.apply(1), minus));
            case MULTIPLY -> times(operand.apply(0), operand.apply(1));
            case FMA -> plus(times(operand.apply(0), operand.apply(1)), operand.apply(2));
            case DIVIDE ->
                node.operand(1).isKnown()
                        ? operand.apply(0).stream()
                                .map(each -> new Multiple(
                                        each.factor / node.operand(1).value().asDouble(), each.whole))
                                .toList()
                        : List.of();
            default -> List.of();
        };
    }

    private static List<Multiple> plus(List<Multiple> a, List<Multiple> b) {
        return a.isEmpty() || b.isEmpty()
                ? List.of()
                : Stream.concat(a.stream(), b.stream()).toList();
    }

    private static List<Multiple> times(List<Multiple> a, List<Multiple> b) {
        List<Multiple> all = a.stream()
                .flatMap(first -> b.stream()
                        .map(second -> new Multiple(first.factor * second.factor, first.whole.times(second.whole))))
                .toList();
        return all.size() <= MOST_PRODUCTS && all.stream().allMatch(each -> isSafe(each.whole)) ? all : List.of();
    }

    /** Whether an integer has not wrapped. */
    private static boolean isSafe(Expr whole) {
        return whole.range().isWithin(new Interval(-1L << 60, 1L << 60));
    }

    /** Null unless each is near a fraction, and they have a common denominator. */
    private static @Nullable Turns turns(List<Multiple> multiples) {
        long order = 1;
        for (Multiple each : multiples) {
            long own = denominator(each.factor / (2 * Math.PI));
            order = own == 0 ? 0 : order / Evaluation.gcd(order, own) * own;
            if (order == 0 || order > HIGHEST_ORDER) {
                return null;
            }
        }
        Expr numerator = null;
        for (Multiple each : multiples) {
            long steps = Math.round(each.factor / (2 * Math.PI) * (double) order) % order;
            Expr whole = each.whole;
            // A remainder that takes out whole turns changes nothing.
            if (whole.is(Op.REMAINDER)
                    && whole.operand(1).isKnown()
                    && whole.operand(1).value().bits() % order * steps % order == 0) {
                whole = whole.operand(0);
            }
            Expr own = whole.times(steps);
            numerator = numerator == null ? own : numerator.plus(own);
            if (!isSafe(own) || !isSafe(numerator)) {
                return null;
            }
        }
        return numerator == null ? null : new Turns(numerator, order);
    }

    /** The least that makes a value whole, by its continued fraction; or 0. */
    private static long denominator(double value) {
        if (!(Math.abs(value) < (double) HIGHEST_ORDER)) {
            return 0;
        }
        double rest = Math.abs(value);
        for (long before = 0, denominator = 1; denominator <= HIGHEST_ORDER; ) {
            double whole = Math.abs(value) * (double) denominator;
            if (Math.abs(whole - Math.rint(whole)) <= NEAR * whole) {
                return denominator;
            }
            rest = 1 / (rest - Math.floor(rest));
            long next = ((long) Math.min(rest, 2.0 * HIGHEST_ORDER)) * denominator + before;
            before = denominator;
            denominator = next;
        }
        return 0;
    }
}
