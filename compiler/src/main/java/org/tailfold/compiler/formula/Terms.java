package org.tailfold.compiler.formula;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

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

    /** The longest chain of terms and loops, counted through definitions. Finding it takes no stack. */
    public static int depth(Formula formula) {
        record Visit(Term term, int depth) {}
        Map<Array, Integer> depths = new HashMap<>();
        Deque<Visit> pending = new ArrayDeque<>();
        int deepestOfAll = 0;
        for (Definition definition : formula.definitions()) {
            int deepest = 0;
            pending.push(new Visit(definition.body(), 1));
            while (!pending.isEmpty()) {
                Visit visit = pending.pop();
                int below = visit.term() instanceof Term.Read read ? depths.getOrDefault(read.array(), 0) : 0;
                deepest = Math.max(deepest, visit.depth() + below);
                int levels = visit.term() instanceof Term.Reduce reduce
                        ? reduce.indices().size()
                        : 1;
                for (Term part : parts(visit.term())) {
                    pending.push(new Visit(part, visit.depth() + levels));
                }
            }
            depths.put(definition, deepest);
            deepestOfAll = Math.max(deepestOfAll, deepest);
        }
        return deepestOfAll;
    }
}
