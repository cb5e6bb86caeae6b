package org.tailfold.compiler.gradient;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Extent;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Terms;

/**
 * Removes the indices of a sum that its equations determine. So the transpose of an affine read is a read, and that of a
 * group a gather. An equation with no such index stays as a filter, which makes the sum a group.
 */
final class Equations {
    /** An f32 holds the integers up to here. */
    private static final long EXACT_AS_REALS = 1 << 24;

    private final Algebra algebra;
    private final Integers integers;

    Equations(Algebra algebra, Integers integers) {
        this.algebra = algebra;
        this.integers = integers;
    }

    /**
     * @param keepsGroups whether to keep an equation whose solution would leave the data to say which of the other
     *     indices' values count, so that all of them would be tested for each result
     */
    Sum solved(Sum sum, boolean keepsGroups) {
        Sum simple = simplified(sum);
        List<Clause> clauses = simple.clauses();
        for (int at = 0; at < clauses.size(); at++) {
            if (clauses.get(at) instanceof Clause.Choice choice) {
                Sum rest = new Sum(clauses.subList(at + 1, clauses.size()), simple.value());
                return solved(
                        replacing(rest, choice.index(), choice.value()).within(clauses.subList(0, at)), keepsGroups);
            }
        }
        for (int at = clauses.size() - 1; at >= 0; at--) {
            Optional<Sum> smaller = solvedAt(simple, at, keepsGroups);
            if (smaller.isPresent()) {
                return solved(smaller.get(), keepsGroups);
            }
        }
        return simple;
    }

    private Sum replacing(Sum sum, Index index, Term value) {
        return sum.substituted(new Substitution(algebra, integers, List.of(index), List.of(value)));
    }

    private Optional<Sum> solvedAt(Sum sum, int at, boolean keepsGroups) {
        Affine difference = sum.clauses().get(at) instanceof Clause.Guard guard
                ? integers.difference(guard.test()).orElse(null)
                : null;
        if (difference == null) {
            return Optional.empty();
        }
        List<Index> own = sum.indices();
        boolean isCareful = keepsGroups && !own.containsAll(integers.indices(difference));
        if (isCareful && !integers.isLinear(difference, own)) {
            return Optional.empty();
        }
        return own.reversed().stream()
                .filter(index -> integers.factor(difference, index) != 0)
                .filter(index -> !isCareful || !isRagged(index, own))
                .sorted(Comparator.comparing(index -> Math.abs(integers.factor(difference, index)) > 1))
                .flatMap(index -> {
                    long factor = integers.factor(difference, index);
                    Affine multiple = integers.without(difference, index).times(-Long.signum(factor));
                    return eliminated(sum, at, index, multiple, Math.abs(factor)).stream();
                })
                .findFirst();
    }

    /** Whether its range moves with some indices in no linear way. */
    boolean isRagged(Index index, List<Index> others) {
        return !integers.isLinear(integers.first(index), others)
                || !integers.isLinear(integers.last(index), others)
                || algebra.uses(index.step(), others);
    }

    /**
     * Without an index, whose {@code factor}-fold equals a form, as the clause at a place says. The earlier clauses
     * that need the index move behind that place. Empty if the form needs one of them.
     */
    Optional<Sum> eliminated(Sum sum, int at, Index index, Affine multiple, long factor) {
        Set<Index> moved = new HashSet<>(Set.of(index));
        List<Clause> before = new ArrayList<>();
        List<Clause> after = new ArrayList<>();
        boolean isSafe = integers.isSafe(integers.term(multiple));
        int loop = sum.clauses().indexOf(new Clause.Loop(index));
        for (int place = 0; place < at; place++) {
            Clause clause = sum.clauses().get(place);
            // A guard that may fail can rest on the index's range, though it no longer names the index.
            boolean isProtected = isSafe && place > loop && clause instanceof Clause.Guard && !clause.isSafe(integers);
            if (isProtected || !Collections.disjoint(clause.indices(algebra), moved)) {
                after.add(clause);
                clause.bound().ifPresent(moved::add);
            } else if (place != loop) {
                before.add(clause);
            }
        }
        if (!Collections.disjoint(integers.indices(multiple), moved)) {
            return Optional.empty();
        }
        after.addAll(sum.clauses().subList(at + 1, sum.clauses().size()));
        Affine value = integers.quotient(multiple, factor);
        Affine offset = value.minus(integers.first(index));
        before.addAll(Clause.guards(List.of(
                integers.atLeast0(multiple.minus(integers.first(index).times(factor))),
                integers.atLeast0(integers.last(index).times(factor).minus(multiple)),
                integers.divides(factor, multiple),
                integers.step(index)
                        .map(step -> integers.divides(step, offset))
                        .orElseGet(() -> Rules.of(
                                        algebra, "offset % step == 0", integers.term(offset), algebra.of(index.step()))
                                .term()))));
        return Optional.of(replacing(new Sum(after, sum.value()), index, integers.term(value))
                .within(before));
    }

    /** Without the guards that are sure or said twice, and with the others in forms that show bounds and equations. */
    Sum simplified(Sum sum) {
        List<Clause> kept = new ArrayList<>();
        for (Clause clause : sum.clauses()) {
            List<Clause> forms = clause instanceof Clause.Guard guard
                    ? Clause.guards(simplified(guard.test(), sum.indices()))
                    : List.of(clause);
            forms.stream()
                    .filter(form -> kept.stream().noneMatch(form::isSameAs))
                    .forEach(kept::add);
        }
        return new Sum(kept, sum.value());
    }

    private List<Term> simplified(Term test, List<Index> own) {
        Affine slack = integers.slack(test).orElse(null);
        if (slack != null) {
            return bounds(slack);
        }
        Affine difference = integers.difference(test).orElse(null);
        if (difference != null) {
            boolean isSure = integers.holds(difference) && integers.holds(difference.times(-1));
            boolean isFalse = integers.holds(difference.plus(-1))
                    || integers.holds(difference.times(-1).plus(-1));
            return List.of(isSure || isFalse ? algebra.bool(isSure) : test);
        }
        if (test instanceof Term.Has has && isInside(has.read())) {
            return List.of();
        }
        return Algebra.is(test, Builtin.EQUAL) ? withWholeKey(test, own) : List.of(test);
    }

    /** {@code abs(k - t) <= W} is two bounds. */
    private List<Term> bounds(Affine slack) {
        for (Map.Entry<Integer, Long> each : slack.factors().entrySet()) {
            Term atom = algebra.term(each.getKey());
            if (each.getValue() == -1 && Algebra.is(atom, Builtin.ABS)) {
                Affine inner = integers.of(Terms.parts(atom).getFirst());
                Affine rest = slack.without(each.getKey());
                return List.of(integers.atLeast0(rest.plus(inner)), integers.atLeast0(rest.minus(inner)));
            }
        }
        return List.of(integers.atLeast0(slack));
    }

    private boolean isInside(Term.Read read) {
        return IntStream.range(0, read.subscripts().size()).allMatch(axis -> {
            Extent extent = Extent.of(read.array(), axis);
            Affine subscript = integers.of(read.subscripts().get(axis));
            return extent.step() == 1
                    && integers.least(subscript).filter(extent::contains).isPresent()
                    && integers.greatest(subscript).filter(extent::contains).isPresent();
        });
    }

    /** A real key, as in {@code floor(x[i] / w) == b}, gives an equation of integers where it is whole. */
    private List<Term> withWholeKey(Term test, List<Index> own) {
        for (List<Term> sides : List.of(Terms.parts(test), Terms.parts(test).reversed())) {
            Term key = sides.getFirst();
            Term label = sides.getLast();
            while (label instanceof Term.Convert convert && label.type().isReal()) {
                label = convert.operand();
            }
            if (label.type() == Type.INT
                    && !algebra.uses(key, algebra.indices(label))
                    && !algebra.indices(label).isEmpty()
                    && own.containsAll(algebra.indices(label))
                    && integers.holds(integers.of(label).plus(EXACT_AS_REALS))
                    && integers.holds(integers.of(label).times(-1).plus(EXACT_AS_REALS))) {
                return List.of(Rules.of(
                                algebra,
                                "abs(key) <= most and key == floor(key) and int(key) == label",
                                key,
                                algebra.integer(EXACT_AS_REALS),
                                label)
                        .term());
            }
        }
        return List.of(test);
    }
}
