package org.tailfold.compiler.gradient;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Terms;

/** Writes a {@link Sum} as a term, in the form that costs least. */
final class Summation {
    private final Algebra algebra;
    private final Integers integers;
    private final Lets lets;
    private final Equations equations;
    private final Windows windows;
    private final RaggedRows ragged;

    Summation(Algebra algebra, Integers integers, Lets lets, Gradients.Values values) {
        this.algebra = algebra;
        this.integers = integers;
        this.lets = lets;
        this.equations = new Equations(algebra, integers);
        this.windows = new Windows(algebra, integers, equations, lets, this);
        this.ragged = new RaggedRows(algebra, integers, equations, lets, values);
    }

    /** A sum with no indices, whose value is read from a {@code let} if it can be. */
    Sum named(String name, Sum sum, List<Index> first) {
        return sum.with(sum.value().with(lets.named(name, sum.value().term(), first)));
    }

    /** The guards that give the subscripts of a read these values. */
    List<Clause> reading(Term read, List<Term> point) {
        return IntStream.range(0, point.size())
                .<Clause>mapToObj(axis -> new Clause.Guard(
                        algebra.apply(Builtin.EQUAL, Terms.parts(read).get(axis), point.get(axis))))
                .toList();
    }

    /** Several sums, as one term that is 0 where they have no points. */
    Term term(List<Sum> sums, Type type) {
        return solved(sums).stream()
                .map(this::product)
                .reduce(Product::plus)
                .map(total -> algebra.convert(total.value(), type))
                .orElse(algebra.real(type, 0));
    }

    /** Several sums, as one that has no indices. Its guards say where any of them has a point. */
    Optional<Sum> total(List<Sum> sums) {
        List<Sum> parts = solved(sums);
        if (parts.size() == 1) {
            List<Clause> outer = outerGuards(parts.getFirst());
            Sum inner = without(outer, parts.getFirst());
            return Optional.of(new Sum(Clause.joined(outer, Clause.guards(reach(inner.clauses()))), product(inner)));
        }
        List<Term> reaches = parts.stream().map(sum -> reach(sum.clauses())).toList();
        return parts.stream()
                .map(this::product)
                .reduce(Product::plus)
                .map(value -> new Sum(
                        Clause.guards(reaches.stream().reduce(algebra::or).orElseThrow()), value));
    }

    /** Those with the same points and the same last factor become one, as one product of matrices serves both. */
    private List<Sum> solved(List<Sum> sums) {
        List<Sum> parts = new ArrayList<>();
        for (Sum sum :
                sums.stream().map(this::solved).filter(sum -> !sum.isEmpty()).toList()) {
            Substitution naming = Substitution.naming(algebra, integers);
            Sum next = sum.indices().isEmpty() ? sum : sum.substituted(naming);
            int at = sum.indices().isEmpty() ? -1 : parts.size() - 1;
            for (; at >= 0; at--) {
                Sum earlier = parts.get(at).indices().size() == sum.indices().size()
                        ? parts.get(at).substituted(naming)
                        : parts.get(at);
                if (earlier.hasClausesOf(next) && earlier.value().hasLastFactorOf(next.value())) {
                    parts.set(at, earlier.with(earlier.value().plus(next.value())));
                    break;
                }
            }
            if (at < 0) {
                parts.add(sum);
            }
        }
        return parts;
    }

    private Sum solved(Sum sum) {
        Sum simple = equations.solved(sum, true);
        return ragged.even(simple)
                .map(this::solved)
                .orElseGet(() -> ragged.isAmong(simple) ? equations.solved(simple, false) : simple);
    }

    /** Of a sum whose equations are solved. */
    Product product(Sum sum) {
        List<Clause> outer = outerGuards(sum);
        Sum inner = without(outer, sum);
        Product value = inner.clauses().isEmpty()
                ? inner.value()
                : windows.separated(inner).map(this::product).orElseGet(() -> windows.summed(inner));
        return value.onlyIf(Clause.testsOf(outer));
    }

    /** As it stands. */
    Product plain(Sum sum) {
        Sum own = sum.substituted(new Substitution(algebra, integers, List.of(), List.of()));
        return own.value().with(nested(own.clauses(), own.value().term()));
    }

    /** The indices stay in one list, as a group needs them, unless a guard protects a range. */
    private Term nested(List<Clause> clauses, Term value) {
        if (clauses.isEmpty()) {
            return value;
        }
        int end = 1;
        while (end < clauses.size()
                && !(clauses.get(end) instanceof Clause.Loop
                        && !clauses.get(end).isSafe(integers)
                        && !Clause.testsOf(clauses.subList(0, end)).isEmpty())) {
            end++;
        }
        List<Index> indices = Clause.indicesOf(clauses.subList(0, end));
        Term filter = algebra.and(Clause.testsOf(clauses.subList(0, end)));
        Term inner = nested(clauses.subList(end, clauses.size()), value);
        return indices.isEmpty()
                ? algebra.where(filter, inner, algebra.real(value.type(), 0))
                : algebra.reduce(Reduction.SUM, indices, filter, List.of(inner));
    }

    /** Those that can be tested before all of its loops. */
    private List<Clause> outerGuards(Sum sum) {
        List<Clause> outer = new ArrayList<>();
        boolean isReached = true;
        for (Clause clause : sum.clauses()) {
            if (clause instanceof Clause.Guard guard
                    && !algebra.uses(guard.test(), sum.indices())
                    && (isReached || clause.isSafe(integers))) {
                outer.add(clause);
            } else {
                isReached &= clause instanceof Clause.Loop loop && Algebra.is(hasValues(loop.index()), 1);
            }
        }
        return outer;
    }

    private static Sum without(List<Clause> dropped, Sum sum) {
        return new Sum(
                sum.clauses().stream()
                        .filter(clause -> dropped.stream().noneMatch(clause::isSameAs))
                        .toList(),
                sum.value());
    }

    private Term hasValues(Index index) {
        return integers.atLeast0(integers.last(index).minus(integers.first(index)));
    }

    /** The test that some point passes these clauses. */
    Term reach(List<Clause> clauses) {
        List<Index> indices = Clause.indicesOf(clauses);
        if (indices.isEmpty()) {
            return algebra.and(Clause.testsOf(clauses));
        }
        return withoutLastLoop(clauses, indices.getLast()).map(this::reach).orElseGet(() -> {
            Sum points = new Sum(clauses, Product.one(algebra, Type.F32));
            return Rules.of(
                            algebra,
                            "count > 0",
                            lets.named("reads", windows.summed(points).term()))
                    .term();
        });
    }

    /** An index that guards only bound has a value if each lower bound is at most each upper one. */
    private Optional<List<Clause>> withoutLastLoop(List<Clause> clauses, Index index) {
        List<Clause> others = new ArrayList<>();
        List<Affine> bounds = new ArrayList<>(List.of(
                integers.of(index).minus(integers.first(index)),
                integers.last(index).minus(integers.of(index))));
        int place = clauses.indexOf(new Clause.Loop(index));
        for (Term test : Clause.testsOf(clauses.subList(place + 1, clauses.size()))) {
            Optional<Affine> slack = integers.slack(test)
                    .filter(form -> integers.isSafe(test)
                            && integers.isLinear(form, Set.of(index))
                            && integers.step(index).isPresent());
            if (!algebra.uses(test, Set.of(index))) {
                others.add(new Clause.Guard(test));
            } else if (slack.isPresent()) {
                bounds.add(slack.get());
            } else {
                return Optional.empty();
            }
        }
        List<Term> meet = new ArrayList<>();
        for (Affine lower : bounds) {
            bounds.stream()
                    .filter(upper -> integers.factor(lower, index) > 0 && integers.factor(upper, index) < 0)
                    .forEach(upper -> meet.add(meet(index, lower, upper)));
        }
        return Optional.of(Clause.joined(clauses.subList(0, place), Clause.joined(Clause.guards(meet), others)));
    }

    /** Whether a value on an index's grid lies within two bounds. */
    private Term meet(Index index, Affine lower, Affine upper) {
        long step = integers.step(index).orElse(1L);
        // How many steps from the first value it is to where the bound fails.
        UnaryOperator<Affine> steps = bound -> {
            long factor = integers.factor(bound, index);
            return integers.quotient(
                    integers.without(bound, index).plus(integers.first(index).times(factor)), Math.abs(factor) * step);
        };
        long hop = integers.factor(lower, index) * step;
        boolean leavesNoGap = integers.factor(lower.plus(upper), index) == 0
                && integers.holds(lower.plus(upper).plus(1 - hop));
        return leavesNoGap
                ? algebra.bool(true)
                : integers.atLeast0(steps.apply(lower).plus(steps.apply(upper)));
    }
}
