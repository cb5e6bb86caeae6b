package org.tailfold.compiler.gradient;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Term;

/** Puts terms in place of indices. A reducer that changes gets new indices, so that it captures none. */
final class Substitution implements UnaryOperator<Term> {
    private final Algebra algebra;
    private final Integers integers;
    private final Map<Index, Term> values;
    private final @Nullable Substitution outer;
    private final Set<Index> own;

    /** If it is {@link #naming}: the index for each range, at each place in a nest of loops. */
    private final @Nullable Map<List<Object>, Index> names;

    private final IdentityHashMap<Term, Term> done = new IdentityHashMap<>();

    Substitution(Algebra algebra, Integers integers, List<Index> indices, List<Term> terms) {
        this(algebra, integers, indices, terms, null);
    }

    /** It only renames, so that reducers which differ just in their indices become one term. */
    static Substitution naming(Algebra algebra, Integers integers) {
        return new Substitution(algebra, integers, List.of(), List.of(), new HashMap<>());
    }

    private Substitution(
            Algebra algebra,
            Integers integers,
            List<Index> indices,
            List<Term> terms,
            @Nullable Map<List<Object>, Index> names) {
        this.names = names;
        this.algebra = algebra;
        this.integers = integers;
        this.outer = null;
        this.values = new HashMap<>();
        for (int at = 0; at < indices.size(); at++) {
            if (!Algebra.same(terms.get(at), algebra.value(indices.get(at)))) {
                values.put(indices.get(at), terms.get(at));
            }
        }
        this.own = Set.copyOf(values.keySet());
    }

    private Substitution(Substitution outer, Index index, Index renamed) {
        this.algebra = outer.algebra;
        this.integers = outer.integers;
        this.outer = outer;
        this.names = outer.names;
        this.values = new HashMap<>(outer.values);
        values.put(index, algebra.value(renamed));
        this.own = Set.of(index);
    }

    @Override
    public Term apply(Term term) {
        if (names == null && !algebra.uses(term, own)) {
            return outer == null ? algebra.of(term) : outer.apply(term);
        }
        return Algebra.rewrite(algebra.of(term), done, (each, _) -> replaced(each));
    }

    private Term replaced(Term term) {
        if (term instanceof Term.IndexValue value) {
            return values.getOrDefault(value.index(), term);
        }
        if (term instanceof Term.Reduce reduce) {
            Substitution inside = this;
            List<Index> renamed = new ArrayList<>();
            for (Index index : reduce.indices()) {
                renamed.add(inside.copy(index));
                inside = inside.renaming(index, renamed.getLast());
            }
            Term changed = algebra.over(reduce, renamed, inside);
            return algebra.nameOf(term)
                    .map(name -> algebra.named(changed, name))
                    .orElse(changed);
        }
        Term mapped = algebra.map(term, this);
        // So that t + (a - t) no longer uses t.
        return mapped.type() == Type.INT ? integers.term(integers.of(mapped)) : mapped;
    }

    /** A new index, whose range has these substitutions. */
    Index copy(Index index) {
        Index copy = new Index(
                index.name(),
                apply(index.first()),
                apply(index.bound()),
                index.includesBound(),
                apply(index.step()),
                index.span());
        if (names == null) {
            return copy;
        }
        // Two lengths that are equal give one range.
        Function<Affine, Object> known =
                end -> integers.value(end).<Object>map(value -> value).orElse(end);
        return names.computeIfAbsent(
                List.of(
                        depth(),
                        known.apply(integers.first(copy)),
                        known.apply(integers.last(copy)),
                        algebra.number(copy.step())),
                _ -> copy);
    }

    private int depth() {
        return outer == null ? 0 : 1 + outer.depth();
    }

    Substitution renaming(Index index, Index renamed) {
        return new Substitution(this, index, renamed);
    }
}
