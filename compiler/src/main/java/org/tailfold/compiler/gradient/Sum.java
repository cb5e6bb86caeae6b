package org.tailfold.compiler.gradient;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Term;

/**
 * A value, summed over the points that some clauses admit. At no point, it adds nothing: not even a NaN, whatever
 * multiplies it later.
 */
record Sum(List<Clause> clauses, Product value) {
    Sum within(List<Clause> outer) {
        return new Sum(Clause.joined(outer, clauses), value);
    }

    Sum then(List<Clause> inner) {
        return new Sum(Clause.joined(clauses, inner), value);
    }

    Sum with(Product other) {
        return new Sum(clauses, other);
    }

    /** Each point's value times a sum that lies inside it. */
    Sum times(Sum inner) {
        return then(inner.clauses).with(value.times(inner.value.term()).times(inner.value.coefficient()));
    }

    /** Whether it has a guard other than a {@code has}. */
    boolean isCut() {
        return tests().stream().anyMatch(test -> !(test instanceof Term.Has));
    }

    List<Index> indices() {
        return Clause.indicesOf(clauses);
    }

    List<Term> tests() {
        return Clause.testsOf(clauses);
    }

    boolean isEmpty() {
        return tests().stream().anyMatch(test -> Algebra.is(test, 0));
    }

    /** Its own indices become new ones, so it captures none. */
    Sum substituted(Substitution substitution) {
        Substitution inside = substitution;
        List<Clause> changed = new ArrayList<>();
        for (Clause clause : clauses) {
            if (clause instanceof Clause.Guard guard) {
                changed.addAll(Clause.guards(inside.apply(guard.test())));
            } else {
                Index index = clause.bound().orElseThrow();
                Index renamed = inside.copy(index);
                changed.add(
                        clause instanceof Clause.Choice choice
                                ? new Clause.Choice(renamed, inside.apply(choice.value()))
                                : new Clause.Loop(renamed));
                inside = inside.renaming(index, renamed);
            }
        }
        return new Sum(changed, value.with(inside.apply(value.term())));
    }

    boolean hasClausesOf(Sum other) {
        return clauses.size() == other.clauses.size()
                && IntStream.range(0, clauses.size())
                        .allMatch(at -> clauses.get(at).isSameAs(other.clauses.get(at)));
    }

    /** Both as one, if they differ only in their last guards. */
    Optional<Sum> plus(Sum other) {
        int common = 0;
        while (common < Math.min(clauses.size(), other.clauses.size())
                && clauses.get(common).isSameAs(other.clauses.get(common))) {
            common++;
        }
        List<Clause> own = clauses.subList(common, clauses.size());
        List<Clause> others = other.clauses.subList(common, other.clauses.size());
        if (!Clause.indicesOf(Clause.joined(own, others)).isEmpty()) {
            return Optional.empty();
        }
        Algebra algebra = value.algebra();
        Term either = algebra.or(algebra.and(Clause.testsOf(own)), algebra.and(Clause.testsOf(others)));
        return Optional.of(new Sum(
                Clause.joined(clauses.subList(0, common), Clause.guards(either)),
                value.onlyIf(Clause.testsOf(own)).plus(other.value.onlyIf(Clause.testsOf(others)))));
    }
}
