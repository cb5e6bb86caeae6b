package org.tailfold.compiler.gradient;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.formula.Array;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Earlier;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Recurrence;
import org.tailfold.compiler.formula.Term;

/**
 * Goes from the variable to a term. Each definition on the way gets a <em>tangent</em>: its elements' derivatives by one
 * element of the variable. That suits few variables and many results, and stores no recurrence.
 */
final class ForwardMode {
    private final Algebra algebra;
    private final Integers integers;
    private final Lets lets;
    private final Summation summation;
    private final ChainRule chain;
    private final String variable;
    private final List<Term> point;
    private final List<Index> outer;

    /** Read in place of their recurrences, so that one pass gives values and tangents. */
    private final Map<Array, Definition> copies = new HashMap<>();

    /** Over each definition's own indices, and those of the point. */
    private final Map<Definition, Optional<Sum>> tangents = new HashMap<>();

    /** @param point the subscripts of the variable's element, which are indices and literals */
    ForwardMode(
            Algebra algebra,
            Integers integers,
            Lets lets,
            Summation summation,
            ChainRule chain,
            String variable,
            List<Term> point) {
        this.algebra = algebra;
        this.integers = integers;
        this.lets = lets;
        this.summation = summation;
        this.chain = chain;
        this.variable = variable;
        this.point = point;
        this.outer = point.stream()
                .flatMap(subscript -> algebra.indices(subscript).stream())
                .toList();
    }

    Term derivative(Term root, Type type) {
        for (Definition definition : chain.definitions(root)) {
            if (definition.body() instanceof Term.Recurrent recurrent) {
                extend(recurrent.recurrence(), lets.components(definition));
            } else {
                tangents.put(
                        definition,
                        summation
                                .total(sums(lets.body(definition), _ -> Optional.empty()))
                                .map(sum -> sum.with(sum.value()
                                        .with(lets.named(
                                                nameOf(definition),
                                                withCopies(sum.value().term()),
                                                Lets.indices(definition.axes()))))));
            }
        }
        return withCopies(summation.term(sums(root, _ -> Optional.empty()), type));
    }

    private Term withCopies(Term term) {
        return lets.withReads(
                term,
                read -> copies.containsKey(read.array())
                        ? lets.read(copies.get(read.array()), atPoint(read.subscripts()))
                        : read);
    }

    private List<Term> atPoint(List<Term> subscripts) {
        return Stream.concat(subscripts.stream(), algebra.values(outer).stream())
                .toList();
    }

    private String nameOf(Definition definition) {
        return "d" + definition.name() + "_d" + variable;
    }

    /** @param ofEarlier the tangent of a step's read of an earlier one */
    private List<Sum> sums(Term term, Function<Term.Read, Optional<Sum>> ofEarlier) {
        List<Sum> sums = new ArrayList<>();
        for (ChainRule.Path path :
                chain.paths(term, new Sum(List.of(), Product.one(algebra, Gradients.realOf(term.type()))))) {
            Sum sum = path.sum();
            Optional<Sum> tangent = switch (path.end()) {
                case Term.Read read
                when read.array() instanceof Definition definition ->
                    Objects.requireNonNull(tangents.get(definition))
                            .map(whole -> whole.substituted(new Substitution(
                                    algebra, integers, Lets.indices(definition.axes()), read.subscripts())));
                case Term.Read read when read.array() instanceof Earlier -> ofEarlier.apply(read);
                default ->
                    Optional.of(new Sum(
                            summation.reading(path.end(), point),
                            Product.one(algebra, sum.value().type())));
            };
            tangent.ifPresent(inner -> sums.add(sum.then(inner.clauses())
                    .with(sum.value()
                            .times(inner.value().term())
                            .times(inner.value().coefficient()))));
        }
        return sums;
    }

    /** The tangents are further components of a copy of the recurrence, which has an axis for each of the point's indices. */
    private void extend(Recurrence recurrence, List<Definition> components) {

        List<Definition.Axis> axes = lets.axes(recurrence, outer).orElseThrow();
        int count = components.size();
        List<String> names = Stream.concat(
                        components.stream().map(Definition::name),
                        components.stream().map(this::nameOf))
                .map(lets::fresh)
                .toList();
        BiFunction<Integer, List<Term>, Term.Read> earlier = (at, subscripts) -> {
            Type type = components.get(at % count).body().type();
            return algebra.read(
                    new Earlier(names.get(at), axes, at), subscripts, at < count ? type : Gradients.realOf(type));
        };
        List<Term> steps = new ArrayList<>();
        for (Definition component : components) {
            steps.add(lets.withReads(
                    lets.body(component),
                    read -> read.array() instanceof Earlier own
                            ? earlier.apply(own.component(), atPoint(read.subscripts()))
                            : read));
        }
        for (Term step : List.copyOf(steps)) {
            List<Sum> sums = sums(
                    step,
                    read -> Optional.of(new Sum(
                            List.of(),
                            new Product(
                                    algebra,
                                    1,
                                    earlier.apply(count + ((Earlier) read.array()).component(), read.subscripts())))));
            steps.add(summation.term(sums, Gradients.realOf(step.type())));
        }
        List<Index> indices = Stream.concat(Lets.indices(recurrence.axes()).stream(), outer.stream())
                .toList();
        List<Definition> joint = lets.recurrence(names, axes, recurrence.order(), indices, steps);
        for (int at = 0; at < count; at++) {
            tangents.put(
                    components.get(at),
                    Optional.of(new Sum(
                            List.of(),
                            new Product(algebra, 1, lets.read(joint.get(count + at), algebra.values(indices))))));
            copies.put(components.get(at), joint.get(at));
        }
    }
}
