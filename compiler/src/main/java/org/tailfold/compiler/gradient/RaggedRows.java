package org.tailfold.compiler.gradient;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.formula.Term;

/**
 * Makes a group possible where the data gives a range, as it does for the rows of a sparse matrix. A group's terms
 * need a fixed count; without one, each result would go through all of them.
 */
final class RaggedRows {
    /** The table of each term's row may be so many times as long as the data. */
    private static final int LONGEST_TABLE = 16;

    private final Algebra algebra;
    private final Integers integers;
    private final Equations equations;
    private final Lets lets;
    private final Gradients.Values values;

    RaggedRows(Algebra algebra, Integers integers, Equations equations, Lets lets, Gradients.Values values) {
        this.algebra = algebra;
        this.integers = integers;
        this.equations = equations;
        this.lets = lets;
        this.values = values;
    }

    boolean isAmong(Sum sum) {
        return sum.indices().stream().anyMatch(index -> equations.isRagged(index, sum.indices()));
    }

    /** With one ragged range less, if the sum is a group. */
    Optional<Sum> even(Sum sum) {
        List<Index> own = sum.indices();
        boolean isGroup = sum.tests().stream()
                .anyMatch(test -> integers.difference(test).isPresent()
                        && algebra.uses(test, own)
                        && !own.containsAll(algebra.indices(test)));
        return own.stream()
                .filter(index -> isGroup && equations.isRagged(index, own) && Algebra.is(algebra.of(index.step()), 1))
                .findFirst()
                .flatMap(index -> integers.indices(integers.last(index).minus(integers.first(index)))
                                .isEmpty()
                        ? Optional.of(shifted(sum, index))
                        : flattened(sum, index));
    }

    /** A range of fixed length counts from 0. */
    private Sum shifted(Sum sum, Index index) {
        Index offset = algebra.index(index.name(), integers.count(index));
        List<Clause> clauses = new ArrayList<>(sum.clauses());
        int at = clauses.indexOf(new Clause.Loop(index));
        clauses.set(
                at, new Clause.Choice(index, integers.term(integers.first(index).plus(integers.of(offset)))));
        clauses.add(at, new Clause.Loop(offset));
        return new Sum(clauses, sum.value());
    }

    /** One index goes through the terms of all rows. A running count of the rows' starts gives each term its row. */
    private Optional<Sum> flattened(Sum sum, Index index) {
        List<Index> around = List.copyOf(algebra.around(index));
        Index row = around.getFirst();
        if (around.size() > 1 || !algebra.around(row).isEmpty() || !Algebra.is(algebra.of(row.step()), 1)) {
            return Optional.empty();
        }
        List<Clause> clauses = new ArrayList<>(sum.clauses());
        int at = clauses.indexOf(new Clause.Loop(index));
        List<Term> guards = Clause.testsOf(clauses.subList(0, at)).stream()
                .filter(test -> around.containsAll(algebra.indices(test)))
                .toList();
        Term length = algebra.where(algebra.and(guards), integers.count(index), algebra.integer(0));
        // The row may be a definition's own index, which no reducer may share.
        Index each = new Index(row.name(), row.first(), row.bound(), row.includesBound(), row.step(), row.span());
        long total = values.of(algebra.exported(
                algebra.reduce(Reduction.SUM, List.of(each), algebra.bool(true), List.of(at(length, row, each)))));
        if (total / LONGEST_TABLE > values.dataSize()) {
            return Optional.empty();
        }
        Index earlier = new Index(row.name(), row.first(), algebra.value(row), false, row.step(), row.span());
        Term start = lets.named(
                "start",
                algebra.reduce(Reduction.SUM, List.of(earlier), algebra.bool(true), List.of(at(length, row, earlier))));
        Index term = algebra.index(index.name(), lets.scalar("terms", total));
        Term starts = lets.named(
                "starts",
                algebra.reduce(
                        Reduction.COUNT,
                        around,
                        algebra.apply(Builtin.EQUAL, start, algebra.value(term)),
                        List.of(algebra.bool(true))));
        Index upTo = new Index(index.name(), term.first(), algebra.value(term), true, term.step(), term.span());
        Term begun = lets.named(
                "rows",
                algebra.reduce(Reduction.SUM, List.of(upTo), algebra.bool(true), List.of(at(starts, term, upTo))));

        clauses.set(
                at,
                new Clause.Choice(
                        index,
                        integers.term(
                                integers.first(index).plus(integers.of(term)).minus(integers.of(start)))));
        int outer = clauses.indexOf(new Clause.Loop(row));
        clauses.set(
                outer,
                new Clause.Choice(
                        row,
                        integers.term(
                                integers.first(row).plus(integers.of(begun)).plus(-1))));
        clauses.add(outer, new Clause.Loop(term));
        return Optional.of(new Sum(clauses, sum.value()));
    }

    private Term at(Term term, Index index, Index other) {
        return new Substitution(algebra, integers, List.of(index), List.of(algebra.value(other))).apply(term);
    }
}
