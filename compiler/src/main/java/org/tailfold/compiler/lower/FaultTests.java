package org.tailfold.compiler.lower;

import java.util.LinkedHashMap;
import java.util.Map;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;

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
        testByCode.forEach((code, test) -> guarded.put(code, guard.and(test)));
        guarded.values().removeIf(Expr::isFalse);
        return new FaultTests(guarded);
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
