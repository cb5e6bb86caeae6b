package org.tailfold.compiler.formula;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Walks over terms. */
public final class Terms {
    private Terms() {}

    /** The terms directly inside this one, a reducer's ranges included. A definition that it reads is not entered. */
    public static List<Term> parts(Term term) {
        return switch (term) {
            case Term.Literal _, Term.Scalar _, Term.IndexValue _ -> List.of();
            case Term.Read read -> read.subscripts();
            case Term.Has has -> List.of(has.read());
            case Term.OrElse orElse -> List.of(orElse.read(), orElse.fallback());
            case Term.Shared shared -> List.of(shared.term());
            case Term.Derivative derivative ->
                Stream.concat(derivative.sources().stream(), Stream.of(derivative.value()))
                        .toList();
            case Term.Recurrent recurrent -> {
                List<Term> parts = new ArrayList<>(recurrent.recurrence().steps());
                recurrent
                        .recurrence()
                        .axes()
                        .forEach(axis -> parts.add(new Term.IndexValue(axis.index(), term.span())));
                yield parts;
            }
            case Term.Convert convert -> List.of(convert.operand());
            case Term.Apply apply -> apply.operands();
            case Term.Where where -> List.of(where.test(), where.ifTrue(), where.ifFalse());
            case Term.Reduce reduce -> {
                List<Term> parts = new ArrayList<>();
                for (Index index : reduce.indices()) {
                    parts.addAll(List.of(index.first(), index.bound(), index.step()));
                }
                parts.add(reduce.filter());
                parts.addAll(reduce.bodies());
                yield parts;
            }
        };
    }

    /** The indices from outside a term that it uses, in the order that it meets them. */
    public static Set<Index> freeIndices(Term term) {
        Set<Index> free = new LinkedHashSet<>();
        switch (term) {
            case Term.IndexValue value -> free.add(value.index());
            case Term.Shared shared -> free.addAll(shared.indices());
            default -> parts(term).forEach(part -> free.addAll(freeIndices(part)));
        }
        if (term instanceof Term.Reduce reduce) {
            reduce.indices().forEach(free::remove);
        }
        return free;
    }

    /** A term and all that it holds, each once and after its parts. Finding them takes no stack. */
    public static List<Term> within(Term root) {
        record Visit(Term term, boolean isLeaving) {}
        List<Term> terms = new ArrayList<>();
        Set<Term> entered = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Visit> pending = new ArrayDeque<>();
        pending.push(new Visit(root, false));
        while (!pending.isEmpty()) {
            Visit visit = pending.pop();
            if (visit.isLeaving()) {
                terms.add(visit.term());
            } else if (entered.add(visit.term())) {
                pending.push(new Visit(visit.term(), true));
                for (Term part : parts(visit.term()).reversed()) {
                    pending.push(new Visit(part, false));
                }
            }
        }
        return terms;
    }

    /** The longest chain of terms and loops, counted through definitions. */
    public static int depth(Formula formula) {
        IdentityHashMap<Term, Integer> depths = new IdentityHashMap<>();
        int deepest = 0;
        for (Definition definition : formula.definitions()) {
            for (Term term : within(definition.body())) {
                int depth = 1;
                if (term instanceof Term.Read read && read.array() instanceof Definition other) {
                    depth += depths.getOrDefault(other.body(), 0);
                }
                int levels =
                        term instanceof Term.Reduce reduce ? reduce.indices().size() : 1;
                for (Term part : parts(term)) {
                    depth = Math.max(depth, levels + depths.getOrDefault(part, 0));
                }
                depths.put(term, depth);
                deepest = Math.max(deepest, depth);
            }
        }
        return deepest;
    }
}
