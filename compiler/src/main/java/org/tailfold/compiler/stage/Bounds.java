package org.tailfold.compiler.stage;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Linear;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;

/**
 * A filter, solved for an index. It holds where the index is at least each floor and below each ceiling, and the other
 * tests hold.
 */
public record Bounds(List<Expr> floors, List<Expr> ceilings, List<Expr> others) {
    /** Sums of a few such values cannot wrap. */
    private static final long LARGEST = 1L << 56;

    /** Each {@code abs}, {@code min} or {@code max} doubles the tests. */
    private static final int MOST_CHOICES = 3;

    private static final int DEEPEST_REAL = 4;

    /** A test stays among the others unless its bound passes {@code mayBound}. */
    public static Bounds of(Expr filter, Expr index, Predicate<Expr> mayBound) {
        Bounds bounds = new Bounds(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (Expr test : Conditions.conjuncts(filter)) {
            Bounds own = new Bounds(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
            if (test.uses(index.asVariable()) && !test.hasFold()) {
                negative(test, index).ifPresent(value -> own.add(value, index, mayBound, MOST_CHOICES));
            }
            bounds.floors.addAll(own.floors);
            bounds.ceilings.addAll(own.ceilings);
            bounds.others.addAll(own.isEmpty() ? List.of(test) : own.others);
        }
        return bounds;
    }

    public boolean isEmpty() {
        return floors.isEmpty() && ceilings.isEmpty();
    }

    /** An integer that is below 0 just where a comparison holds. */
    private static Optional<Expr> negative(Expr test, Expr index) {
        Expr comparison = test.is(Op.NOT) ? test.operand(0) : test;
        if (!comparison.is(Op.LESS) && !comparison.is(Op.LESS_OR_EQUAL)) {
            return Optional.empty();
        }
        boolean isOnLeft = comparison.operand(0).uses(index.asVariable());
        Expr other = comparison.operand(isOnLeft ? 1 : 0);
        return whole(comparison.operand(isOnLeft ? 0 : 1), DEEPEST_REAL)
                .filter(own -> own.range().magnitude() < LARGEST)
                .map(own -> {
                    boolean isStrict = comparison.is(Op.LESS);
                    Expr limit = limit(other, own.range(), isOnLeft, isStrict);
                    Expr difference = (isOnLeft ? own.minus(limit) : limit.minus(own)).minus(isStrict ? 0 : 1);
                    return test.is(Op.NOT) ? difference.negate().minus(1) : difference;
                })
                .filter(difference -> difference.range().magnitude() < 4 * LARGEST);
    }

    /** An integer that compares with each of some values as the other side does. A NaN fails every comparison. */
    private static Expr limit(Expr side, Interval values, boolean isAbove, boolean isStrict) {
        Optional<Expr> whole = whole(side, DEEPEST_REAL);
        if (whole.isPresent() && whole.get().range().magnitude() < LARGEST) {
            return whole.get();
        }
        Expr low = side.graph().argument("lowest", values.low() - 1);
        Expr high = side.graph().argument("highest", values.high() + 1);
        if (whole.isPresent()) {
            return whole.get().max(low).min(high);
        }
        Expr rounded = side.apply(isAbove == isStrict ? Op.CEIL : Op.FLOOR);
        Expr far = side.constant(0x1p60);
        Expr finite = side.isNan().select(isAbove ? far.negate() : far, rounded);
        return finite.max(far.negate()).min(far).to(Type.INT).max(low).min(high);
    }

    /** The same value as an integer, if it is sure to be whole and was worked out with no rounding. */
    private static Optional<Expr> whole(Expr value, int depth) {
        if (value.type() == Type.INT) {
            return Optional.of(value);
        }
        long exact = value.type() == Type.F32 ? 1 << 24 : 1L << 53;
        Optional<Expr> whole = Optional.empty();
        if (value.isKnown()) {
            double number = value.value().asDouble();
            whole = number == Math.rint(number) && Math.abs(number) < (double) exact
                    ? Optional.of(value.to(Type.INT))
                    : whole;
        } else if (depth > 0 && value.is(Op.CONVERT)) {
            whole = whole(value.operand(0), depth - 1);
        } else if (depth > 0 && value.is(Op.ABS)) {
            whole = whole(value.operand(0), depth - 1).map(Expr::abs);
        } else if (depth > 0 && (value.is(Op.ADD) || value.is(Op.SUBTRACT) || value.is(Op.MULTIPLY))) {
            whole = whole(value.operand(0), depth - 1)
                    .flatMap(a -> whole(value.operand(1), depth - 1).map(b -> a.apply((Op) value.head(), b)));
        }
        return whole.filter(integer -> integer.range().magnitude() <= exact);
    }

    /** Adds the test that a value is below 0. */
    private void add(Expr value, Expr index, Predicate<Expr> mayBound, int choices) {
        for (Map.Entry<Expr, Long> part : Linear.of(value).multiples().entrySet()) {
            Expr node = part.getKey();
            boolean needsEachArm = part.getValue() > 0 ? node.is(Op.ABS) || node.is(Op.MAX) : node.is(Op.MIN);
            if (choices > 0 && needsEachArm && node.uses(index.asVariable())) {
                Expr first = node.operand(0);
                List<Expr> arms = List.of(first, node.is(Op.ABS) ? first.negate() : node.operand(1)).stream()
                        .map(arm -> value.plus(arm.minus(node).times(part.getValue())))
                        .toList();
                if (node.operands().stream().allMatch(arm -> arm.range().magnitude() < LARGEST)
                        && Math.abs(part.getValue()) <= Long.MAX_VALUE / LARGEST / 8) {
                    arms.forEach(arm -> add(arm, index, mayBound, choices - 1));
                    return;
                }
            }
        }
        long slope = Sliding.knownSlope(value, index.asVariable()).orElse(0L);
        Expr rest = Walk.replace(value, Map.of(index, index.constant(0)));
        if (slope == 0 || rest.range().magnitude() >= 4 * LARGEST || !mayBound.test(rest)) {
            others.add(value.less(0));
        } else if (Math.abs(slope) == 1) {
            (slope > 0 ? ceilings : floors).add(slope > 0 ? rest.negate() : rest.plus(1));
        } else {
            // The index is never negative, so neither need the dividend be.
            Expr step = index.graph().argument("step", Math.abs(slope));
            Expr dividend = slope > 0 ? rest.negate().max(0).minus(1) : rest.max(-1);
            (slope > 0 ? ceilings : floors).add(dividend.plus(step).over(step));
        }
    }
}
