package org.tailfold.simulator;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.tailfold.compiler.expr.Expr;

/** Gives out registers while a kernel is translated. Variables have the scopes that they have in C. */
final class Registers {
    private final Map<Expr, Integer> known = new LinkedHashMap<>();
    private final Deque<Map<Expr, Integer>> scopes = new ArrayDeque<>(List.of(new HashMap<>()));
    private final Deque<Integer> idle = new ArrayDeque<>();
    private final List<Integer> temporaries = new ArrayList<>();
    private int count;

    int count() {
        return count;
    }

    /** Constants and arguments, which a launch fills once. */
    Map<Expr, Integer> known() {
        return known;
    }

    int of(Expr leaf) {
        if (leaf.isKnown()) {
            return known.computeIfAbsent(leaf, _ -> count++);
        }
        for (Map<Expr, Integer> scope : scopes) {
            Integer register = scope.get(leaf);
            if (register != null) {
                return register;
            }
        }
        throw new KernelFault(leaf.asVariable().name() + " is not declared where it is used");
    }

    int declare(Expr variable) {
        int register = take();
        if (scopes.getFirst().put(variable, register) != null) {
            throw new KernelFault(variable.asVariable().name() + " is declared twice");
        }
        return register;
    }

    int temporary() {
        temporaries.add(take());
        return temporaries.getLast();
    }

    /** Temporaries last until the end of their statement, and so through the statements inside it. */
    <T> T statement(Supplier<T> translation) {
        int outer = temporaries.size();
        T result = translation.get();
        while (temporaries.size() > outer) {
            idle.push(temporaries.removeLast());
        }
        return result;
    }

    <T> T scope(Supplier<T> translation) {
        scopes.push(new LinkedHashMap<>());
        T result = translation.get();
        scopes.pop().values().forEach(idle::push);
        return result;
    }

    private int take() {
        return idle.isEmpty() ? count++ : idle.pop();
    }
}
