package org.tailfold.compiler.lower;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;

/**
 * When working out a value fails: a test for each code of {@link FaultSites}. The tests stay apart so that a guard
 * can cancel the ones that it rules out.
 */
public record FaultTests(Map<Expr, Expr> testByCode) {
    static final FaultTests NONE = new FaultTests(Map.of());
    private static final int MOST_KEPT_APART = 16;

    static FaultTests of(Expr test, Expr code) {
        return test.isFalse() ? NONE : new FaultTests(Map.of(code, test));
    }

    /** From a code that is 0 where nothing fails. */
    static FaultTests ofCode(Expr code) {
        return of(code.to(Type.BOOL), code);
    }

    boolean isNone() {
        return testByCode.isEmpty();
    }

    FaultTests and(FaultTests other) {
        if (isNone() || other.isNone()) {
            return isNone() ? other : this;
        }
        Map<Expr, Expr> both = new LinkedHashMap<>(testByCode);
        other.testByCode.forEach((code, test) -> both.merge(code, test, Expr::or));
        FaultTests joined = new FaultTests(both);
        return both.size() > MOST_KEPT_APART
                ? ofCode(joined.code(both.keySet().iterator().next().graph()))
                : joined;
    }

    FaultTests onlyIf(Expr guard) {
        Map<Expr, Expr> guarded = new LinkedHashMap<>();
        testByCode.forEach((code, test) ->
                guarded.put(code, rulesOut(guard, test) ? guard.graph().bool(false) : guard.and(test)));
        guarded.values().removeIf(Expr::isFalse);
        return new FaultTests(guarded);
    }

    /** By the values of its bounds, where it has one array's length and the test has another's. */
    private static boolean rulesOut(Expr guard, Expr test) {
        Map<Expr, Expr> decided = new HashMap<>();
        Set<Expr> facts = Conditions.conjuncts(guard);
        for (Expr claim : Walk.nodes(List.of(test), node -> node.type() == Type.BOOL)) {
            for (Expr fact : isBound(claim) ? facts : Set.<Expr>of()) {
                boolean holds = !fact.is(Op.NOT);
                Expr bound = holds ? fact : fact.operand(0);
                if (isBound(bound) && bound.operand(0) == claim.operand(0)) {
                    int order = Long.compare(
                            bound.operand(1).value().bits(),
                            claim.operand(1).value().bits());
                    if (holds ? order <= 0 : order >= 0) {
                        decided.put(claim, guard.graph().bool(holds));
                    }
                }
            }
        }
        if (decided.isEmpty()
                || guard.and(test).isFalse()
                || !Walk.replace(test, decided).isFalse()) {
            return false;
        }
        guard.graph().departFromVersion1();
        return true;
    }

    private static boolean isBound(Expr test) {
        return test.is(Op.LESS)
                && test.operand(1).type() == Type.INT
                && test.operand(1).isKnown();
    }

    Expr any(Graph graph) {
        return testByCode.values().stream().reduce(graph.bool(false), Expr::or);
    }

    /** The greatest code that applies, or 0. */
    Expr code(Graph graph) {
        Expr zero = graph.integer(0);
        return testByCode.entrySet().stream()
                .map(entry -> entry.getValue() == entry.getKey().to(Type.BOOL)
                        ? entry.getKey()
                        : entry.getValue().select(entry.getKey(), zero))
                .reduce(Expr::max)
                .orElse(zero);
    }
}
