package org.tailfold.compiler.lower;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;

/** Finds the tests without which a value is 0, as in {@code where(test, x, 0)} and {@code test * x}. */
final class Masks {
    /** Shared products, such as a chain of squares, would take exponential time to open fully. */
    private static final int DEEPEST = 8;

    private Masks() {}

    /** Each such test, and when the value is NaN instead: 0 times an infinity or a NaN is. */
    static Map<Expr, Expr> of(Expr value) {
        return of(value, DEEPEST);
    }

    private static void add(Expr value, Expr isNan, Map<Expr, Expr> masks, int depth) {
        if (depth == 0 || value.isKnown()) {
            return;
        }
        if (isMasked(value)) {
            boolean keepsFirst = isZero(value.operand(2));
            Expr test = keepsFirst ? value.operand(0) : value.operand(0).not();
            Conditions.conjuncts(test).forEach(part -> masks.putIfAbsent(part, isNan));
            // A zero from inside is the same as this one.
            of(value.operand(keepsFirst ? 1 : 2), depth - 1).forEach((inner, spoils) -> {
                if (spoils.isFalse()) {
                    masks.putIfAbsent(inner, isNan);
                }
            });
        } else if (value.is(Op.MULTIPLY)) {
            add(value.operand(0), isNan.or(isNotFinite(value.operand(1), depth)), masks, depth - 1);
            add(value.operand(1), isNan.or(isNotFinite(value.operand(0), depth)), masks, depth - 1);
        } else if (value.is(Op.DIVIDE)) {
            Expr divisor = value.operand(1);
            add(
                    value.operand(0),
                    isNan.or(divisor.constant(0).less(divisor.abs()).not()),
                    masks,
                    depth - 1);
        } else if (keepsZero(value)) {
            add(value.operand(0), isNan, masks, depth - 1);
        }
    }

    private static Map<Expr, Expr> of(Expr value, int depth) {
        Map<Expr, Expr> masks = new LinkedHashMap<>();
        add(value, value.graph().bool(false), masks, depth);
        return masks;
    }

    private static boolean isMasked(Expr value) {
        return value.is(Op.SELECT) && (isZero(value.operand(1)) || isZero(value.operand(2)));
    }

    private static boolean keepsZero(Expr value) {
        return value.is(Op.NEGATE) || (value.is(Op.CONVERT) && value.type().isReal());
    }

    private static boolean isZero(Expr value) {
        return value.isKnown() && value.value().asDouble() == 0;
    }

    private static Expr isNotFinite(Expr value, int depth) {
        if (!value.type().isReal() || isFlag(value)) {
            return value.graph().bool(false);
        }
        if (depth > 0 && value.is(Op.MULTIPLY) && (isFlag(value.operand(0)) || isFlag(value.operand(1)))) {
            return isNotFinite(value.operand(isFlag(value.operand(0)) ? 1 : 0), depth - 1);
        }
        boolean isInteger = value.is(Op.CONVERT) && !value.operand(0).type().isReal();
        return isInteger ? value.graph().bool(false) : value.isFinite().not();
    }

    /** Whether it is 0 or 1. */
    private static boolean isFlag(Expr value) {
        Expr choice = value.is(Op.CONVERT) ? value.operand(0) : value;
        if (!choice.type().isReal()) {
            return choice.range().isWithin(new Interval(0, 1));
        }
        return choice.is(Op.SELECT)
                && choice.operands().stream().skip(1).allMatch(arm -> arm.isConstant(0) || arm.isConstant(1));
    }

    /** The tests that hold wherever this one does. */
    static Set<Expr> impliedBy(Expr test) {
        return impliedBy(test, DEEPEST);
    }

    private static Set<Expr> impliedBy(Expr test, int depth) {
        Set<Expr> implied = new LinkedHashSet<>();
        for (Expr part : Conditions.conjuncts(test)) {
            if (depth > 0 && part.is(Op.OR)) {
                Set<Expr> common = impliedBy(part.operand(0), depth - 1);
                common.retainAll(impliedBy(part.operand(1), depth - 1));
                implied.addAll(common);
            } else {
                implied.add(part);
            }
        }
        return implied;
    }

    /** A value or a test, where some of its masks hold. Loads keep their guards, since a filter does not stop them. */
    static Expr given(List<Expr> tests, Expr value) {
        return tests.isEmpty() ? value : given(tests, value, DEEPEST + 1);
    }

    private static Expr given(List<Expr> tests, Expr value, int depth) {
        Graph graph = value.graph();
        if (tests.contains(value) || (value.type() == Type.BOOL && tests.contains(value.not()))) {
            return graph.bool(tests.contains(value));
        }
        if (depth == 0 || value.isKnown()) {
            return value;
        }
        if (value.type() == Type.BOOL && value.is(Op.AND)) {
            return Conditions.all(
                    graph,
                    Conditions.conjuncts(value).stream()
                            .map(part -> given(tests, part, depth))
                            .toList());
        }
        if (value.is(Op.DIVIDE)) {
            return given(tests, value.operand(0), depth - 1).over(value.operand(1));
        }
        boolean opens = value.type() == Type.BOOL
                ? value.is(Op.OR) || value.is(Op.NOT)
                : isMasked(value) || value.is(Op.MULTIPLY) || keepsZero(value);
        return opens
                ? graph.rebuild(
                        value,
                        value.operands().stream()
                                .map(operand -> given(tests, operand, depth - 1))
                                .toList())
                : value;
    }
}
