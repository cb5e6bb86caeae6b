package org.tailfold.compiler.expr;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Takes tests apart and puts them together. */
public final class Conditions {
    private Conditions() {}

    /** The tests that {@code and} joins in this one, in order. */
    public static Set<Expr> conjuncts(Expr test) {
        Set<Expr> found = new LinkedHashSet<>();
        Set<Expr> seen = new HashSet<>();
        Deque<Expr> pending = new ArrayDeque<>(List.of(test));
        while (!pending.isEmpty()) {
            Expr next = pending.pop();
            if (!next.is(Op.AND)) {
                found.add(next);
            } else if (seen.add(next)) {
                pending.push(next.operand(1));
                pending.push(next.operand(0));
            }
        }
        found.removeIf(Expr::isTrue);
        return found;
    }

    public static Expr all(Graph graph, Collection<Expr> tests) {
        return tests.stream().reduce(graph.bool(true), Expr::and);
    }

    /** Whether {@code 0 <= position < count}. */
    public static Expr isBelow(Expr position, Expr count) {
        return position.less(0).not().and(position.less(count));
    }
}
