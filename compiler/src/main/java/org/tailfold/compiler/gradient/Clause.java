package org.tailfold.compiler.gradient;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Term;

/** One of the things around a term, which say where it counts. A clause is worked out only where those before it hold. */
sealed interface Clause {
    /** All the values of an index. */
    record Loop(Index index) implements Clause {}

    /** One value of an index, which lies in its range. */
    record Choice(Index index, Term value) implements Clause {}

    record Guard(Term test) implements Clause {}

    default Optional<Index> bound() {
        return switch (this) {
            case Loop loop -> Optional.of(loop.index());
            case Choice choice -> Optional.of(choice.index());
            case Guard _ -> Optional.empty();
        };
    }

    /** The indices that it reads. */
    default Set<Index> indices(Algebra algebra) {
        return switch (this) {
            case Loop loop -> algebra.around(loop.index());
            case Choice choice -> algebra.indices(choice.value());
            case Guard guard -> algebra.indices(guard.test());
        };
    }

    default boolean isSameAs(Clause other) {
        return switch (this) {
            case Loop loop -> loop.equals(other);
            case Choice choice ->
                other instanceof Choice that
                        && choice.index() == that.index()
                        && Algebra.same(choice.value(), that.value());
            case Guard guard -> other instanceof Guard that && Algebra.same(guard.test(), that.test());
        };
    }

    default boolean isSafe(Integers integers) {
        return switch (this) {
            case Guard guard -> integers.isSafe(guard.test());
            case Loop(Index index) ->
                integers.isSafe(index.first())
                        && integers.isSafe(index.bound())
                        && integers.step(index).isPresent();
            case Choice _ -> false;
        };
    }

    static List<Clause> loops(List<Index> indices) {
        return indices.stream().<Clause>map(Loop::new).toList();
    }

    /** One for each test that {@code and} joins. */
    static List<Clause> guards(Term test) {
        if (test instanceof Term.Where where && Algebra.is(where.ifFalse(), 0)) {
            return joined(guards(where.test()), guards(where.ifTrue()));
        }
        return Algebra.is(test, 1) ? List.of() : List.of(new Guard(test));
    }

    static List<Clause> guards(List<Term> tests) {
        return tests.stream().flatMap(test -> guards(test).stream()).toList();
    }

    static List<Clause> joined(List<Clause> outer, List<Clause> inner) {
        return Stream.concat(outer.stream(), inner.stream()).toList();
    }

    static List<Index> indicesOf(List<Clause> clauses) {
        return clauses.stream().flatMap(clause -> clause.bound().stream()).toList();
    }

    static List<Term> testsOf(List<Clause> clauses) {
        return clauses.stream()
                .flatMap(clause -> clause instanceof Guard guard ? Stream.of(guard.test()) : Stream.empty())
                .toList();
    }
}
