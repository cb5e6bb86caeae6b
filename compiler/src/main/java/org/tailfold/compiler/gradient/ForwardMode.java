package org.tailfold.compiler.gradient;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.formula.Array;
import org.tailfold.compiler.formula.Builtin;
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

    /** Read in place of their recurrences, so that one pass gives values and tangents. */
    private final Map<Array, Function<List<Term>, Term.Read>> copies = new HashMap<>();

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
    }

    Term derivative(Term root, Type type) {
        for (Definition definition : chain.definitions(root)) {
            if (definition.body() instanceof Term.Recurrent recurrent) {
                extend(recurrent.recurrence(), lets.components(definition));
            } else {
                tangents.put(
                        definition,
                        summation
                                .total(sums(lets.body(definition)))
                                .map(sum -> summation.named(
                                        nameOf(definition),
                                        sum.with(sum.value()
                                                .with(withCopies(sum.value().term()))),
                                        Lets.indices(definition.axes()))));
            }
        }
        return withCopies(summation.term(sums(root), type));
    }

    private Term withCopies(Term term) {
        return lets.withReads(
                term,
                read -> copies.containsKey(read.array())
                        ? copies.get(read.array()).apply(read.subscripts())
                        : read);
    }

    private String nameOf(Definition definition) {
        return "d" + definition.name() + "_d" + variable;
    }

    private List<ChainRule.Path> paths(Term term) {
        return chain.paths(term, new Sum(List.of(), Product.one(algebra, Gradients.realOf(term.type()))));
    }

    /** But for a step's reads of earlier ones. */
    private List<Sum> sums(Term term) {
        return paths(term).stream()
                .flatMap(path -> tangent(path.end()).map(path.sum()::times).stream())
                .toList();
    }

    private Optional<Sum> tangent(Term end) {
        return switch (end) {
            case Term.Read read
            when read.array() instanceof Definition definition ->
                Objects.requireNonNull(tangents.get(definition))
                        .map(whole -> whole.substituted(new Substitution(
                                algebra, integers, Lets.indices(definition.axes()), read.subscripts())));
            case Term.Read read when read.array() instanceof Earlier -> Optional.empty();
            default -> Optional.of(new Sum(summation.reading(end, point), Product.one(algebra, Type.F32)));
        };
    }

    /**
     * The tangents are further components of a copy of the recurrence, which has an axis for each of the point's indices.
     * Where guards may cut all paths to an element, components between the two count those paths.
     */
    private void extend(Recurrence recurrence, List<Definition> components) {
        List<Index> own = Lets.indices(recurrence.axes());
        Map<Index, Index> twins = twins(recurrence, components);
        List<Index> outer = point.stream()
                .flatMap(subscript -> algebra.indices(subscript).stream())
                .filter(index -> !twins.containsKey(index))
                .toList();
        List<Definition.Axis> axes = lets.axes(recurrence, outer).orElseThrow();
        int count = components.size();
        boolean countsPaths = components.stream()
                .flatMap(component -> paths(lets.body(component)).stream())
                .anyMatch(this::isCut);
        int tangentSet = countsPaths ? 2 : 1;
        List<String> names = Stream.<Function<Definition, String>>of(
                        Definition::name, countsPaths ? _ -> "paths" : this::nameOf, this::nameOf)
                .limit(tangentSet + 1)
                .flatMap(name -> components.stream().map(name))
                .map(lets::fresh)
                .toList();
        BiFunction<Integer, Term.Read, Term.Read> earlier = (set, read) -> algebra.read(
                new Earlier(names.get(set * count + component(read)), axes, set * count + component(read)),
                read.subscripts(),
                set == 0 ? read.type() : Gradients.realOf(read.type()));
        Function<List<Term>, List<Term>> atPoint =
                subscripts -> Stream.concat(subscripts.stream(), algebra.values(outer).stream())
                        .toList();
        List<Term> steps = components.stream()
                .map(component -> lets.withReads(
                        lets.body(component),
                        read -> read.array() instanceof Earlier
                                ? earlier.apply(
                                        0, algebra.read(read.array(), atPoint.apply(read.subscripts()), read.type()))
                                : read))
                .toList();
        List<Term> tangentSteps = new ArrayList<>();
        List<Term> countSteps = new ArrayList<>();
        for (Term step : steps) {
            Type type = Gradients.realOf(step.type());
            List<Sum> sums = new ArrayList<>(sums(step));
            List<Sum> counts = new ArrayList<>(sums.stream()
                    .map(sum -> sum.with(Product.one(algebra, type)))
                    .toList());
            for (ChainRule.Path path : paths(step)) {
                if (path.end() instanceof Term.Read read && read.array() instanceof Earlier) {
                    // A linear step has no need of the test, which would keep it from a scan.
                    boolean tests =
                            countsPaths && Lets.readsEarlier(path.sum().value().term());
                    sums.add(path.sum()
                            .times(new Sum(
                                    tests ? anyOf(earlier.apply(1, read)) : List.of(),
                                    new Product(algebra, 1, earlier.apply(tangentSet, read)))));
                    counts.add(path.sum().with(Product.one(algebra, type).times(earlier.apply(1, read))));
                }
            }
            tangentSteps.add(summation.term(sums, type));
            if (countsPaths) {
                countSteps.add(summation.term(counts, type));
            }
        }
        Substitution onDiagonal = new Substitution(
                algebra, integers, List.copyOf(twins.keySet()), algebra.values(List.copyOf(twins.values())));
        List<Index> indices = Stream.concat(own.stream(), outer.stream()).toList();
        List<Definition> joint = lets.recurrence(
                names,
                axes,
                recurrence.order(),
                indices,
                Stream.of(steps, countSteps, tangentSteps)
                        .flatMap(List::stream)
                        .map(onDiagonal)
                        .toList());
        List<Clause> diagonal = Clause.guards(twins.entrySet().stream()
                .map(twin -> equation(twin.getValue(), twin.getKey()))
                .toList());
        for (int at = 0; at < count; at++) {
            List<Clause> guards = Clause.joined(
                    diagonal,
                    countsPaths ? anyOf(lets.read(joint.get(count + at), algebra.values(indices))) : List.of());
            tangents.put(
                    components.get(at),
                    Optional.of(new Sum(
                            guards,
                            new Product(
                                    algebra,
                                    1,
                                    lets.read(joint.get(tangentSet * count + at), algebra.values(indices))))));
            Definition copy = joint.get(at);
            copies.put(components.get(at), subscripts -> lets.read(copy, atPoint.apply(subscripts)));
        }
    }

    private boolean isCut(ChainRule.Path path) {
        return path.sum().isCut()
                || (path.end() instanceof Term.Read read
                        && read.array() instanceof Definition
                        && tangent(read).filter(Sum::isCut).isPresent());
    }

    private static int component(Term.Read read) {
        return ((Earlier) read.array()).component();
    }

    private List<Clause> anyOf(Term paths) {
        return Clause.guards(Rules.of(algebra, "paths != 0", paths).term());
    }

    private Term equation(Index axis, Index subscript) {
        return algebra.apply(Builtin.EQUAL, algebra.value(axis), algebra.value(subscript));
    }

    /** Where each series has variables of its own, as in {@code p[b]}: the axis that each such index of the point equals. */
    private Map<Index, Index> twins(Recurrence recurrence, List<Definition> components) {
        List<Sum> sums = components.stream()
                .flatMap(component -> sums(lets.body(component)).stream())
                .toList();
        Map<Index, Index> twins = new LinkedHashMap<>();
        for (Term subscript : point) {
            for (Index axis : Lets.indices(recurrence.axes())) {
                if (subscript instanceof Term.IndexValue value
                        && axis != recurrence.along().index()
                        && sums.stream()
                                .allMatch(sum -> sum.tests().stream()
                                        .anyMatch(test -> Algebra.same(test, equation(axis, value.index()))))) {
                    twins.put(value.index(), axis);
                }
            }
        }
        return twins;
    }
}
