package org.tailfold.compiler.gradient;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Earlier;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Recurrence;
import org.tailfold.compiler.formula.Term;

/**
 * Goes from a term back to the inputs. Each definition on the way gets an <em>adjoint</em>: the term's derivative by its
 * elements. All of an input's derivatives then cost about what the term does.
 */
final class ReverseMode {
    private final Algebra algebra;
    private final Integers integers;
    private final Lets lets;
    private final Summation summation;
    private final Term root;

    /** Over each definition's own indices. They serve for any input. */
    private final Map<Definition, Optional<Sum>> adjoints = new HashMap<>();

    ReverseMode(Algebra algebra, Integers integers, Lets lets, Summation summation, Term root) {
        this.algebra = algebra;
        this.integers = integers;
        this.lets = lets;
        this.summation = summation;
        this.root = root;
    }

    /** By the element that has these subscripts. */
    Term derivative(ChainRule chain, List<Term> point, Type type) {
        List<ChainRule.Path> paths = new ArrayList<>(chain.paths(
                root, new Sum(List.of(), Product.one(algebra, Gradients.realOf(root.type())))));
        for (Definition definition : chain.definitions(root).reversed()) {
            List<Definition> components = lets.components(definition);
            if (!adjoints.containsKey(definition)) {
                if (definition.body() instanceof Term.Recurrent recurrent) {
                    solve(chain, recurrent.recurrence(), components, paths);
                } else {
                    adjoints.put(
                            definition,
                            fromReaders(definition, paths)
                                    .map(sum -> summation.named(
                                            "d" + definition.name(), sum, Lets.indices(definition.axes()))));
                }
            }
            for (Definition component : components) {
                Objects.requireNonNull(adjoints.get(component))
                        .ifPresent(adjoint -> paths.addAll(chain.paths(
                                body(component), adjoint.within(Clause.loops(Lets.indices(component.axes()))))));
            }
        }
        return summation.term(
                paths.stream()
                        .filter(path -> !(path.end() instanceof Term.Read read && read.array() instanceof Definition))
                        .map(path -> path.sum().then(summation.reading(path.end(), point)))
                        .toList(),
                type);
    }

    /** A recurrence's steps read its stored values. */
    private Term body(Definition definition) {
        List<Definition> components = lets.components(definition);
        return definition.body() instanceof Term.Recurrent
                ? lets.withReads(
                        lets.body(definition),
                        read -> read.array() instanceof Earlier own
                                ? lets.read(components.get(own.component()), read.subscripts())
                                : read)
                : lets.body(definition);
    }

    private Optional<Sum> fromReaders(Definition definition, List<ChainRule.Path> paths) {
        return summation.total(reading(definition, paths));
    }

    /** What the paths give to one element of a definition. */
    private List<Sum> reading(Definition definition, List<ChainRule.Path> paths) {
        List<Index> axes = Lets.indices(definition.axes());
        // A path may come from a definition with the same indices, which then take new ones.
        List<Index> point =
                axes.stream().map(substitution(List.of(), List.of())::copy).toList();
        return paths.stream()
                .filter(path -> path.end() instanceof Term.Read read && read.array() == definition)
                .map(path -> path.sum()
                        .then(summation.reading(path.end(), algebra.values(point)))
                        .substituted(substitution(point, axes)))
                .toList();
    }

    private Substitution substitution(List<Index> from, List<Index> to) {
        return new Substitution(algebra, integers, from, algebra.values(to));
    }

    /** The adjoint of a recurrence is a linear one that runs the other way. */
    private void solve(
            ChainRule chain, Recurrence recurrence, List<Definition> components, List<ChainRule.Path> readers) {
        Backward backward = backward(
                recurrence,
                components.stream().map(component -> "d" + component.name()).toList());
        List<ChainRule.Path> fromLater = new ArrayList<>();
        for (int at = 0; at < components.size(); at++) {
            Sum later = new Sum(
                    Clause.loops(Lets.indices(recurrence.axes())), backward.later(at, typeOf(components.get(at))));
            fromLater.addAll(chain.paths(body(components.get(at)), later));
        }
        fromLater.removeIf(path -> !(path.end() instanceof Term.Read read && components.contains(read.array())));
        List<Optional<Sum>> direct = components.stream()
                .map(component -> fromReaders(component, readers))
                .toList();
        Term isRead = direct.stream()
                .flatMap(Optional::stream)
                .map(sum -> algebra.and(sum.tests()))
                .reduce(algebra::or)
                .orElse(algebra.bool(false));
        // A step that no read depends on adds nothing, though it may be NaN.
        List<Clause> counts = Clause.guards(
                !Algebra.is(isRead, 1)
                                && fromLater.stream()
                                        .anyMatch(path -> path.sum().isCut())
                        ? leadsToRead(recurrence, components, fromLater, isRead)
                        : precedesRead(recurrence, isRead));

        List<Term> steps = new ArrayList<>();
        for (int at = 0; at < components.size(); at++) {
            List<Sum> sums = new ArrayList<>(
                    fromLater(recurrence, components.get(at), changed(fromLater, sum -> sum.then(counts))));
            direct.get(at).ifPresent(sums::add);
            steps.add(summation.term(sums, typeOf(components.get(at))));
        }
        List<Term> solved = backward.elements(steps);
        for (int at = 0; at < components.size(); at++) {
            adjoints.put(components.get(at), Optional.of(new Sum(counts, new Product(algebra, 1, solved.get(at)))));
        }
    }

    /** What later steps give to an element. They are counted by their lags, since a recurrence reads itself at fixed distances. */
    private List<Sum> fromLater(Recurrence recurrence, Definition component, List<ChainRule.Path> paths) {
        Recurrence.Order order = recurrence.order();
        Definition.Axis along = recurrence.along();
        return reading(component, paths).stream()
                .map(sum -> {
                    Index lag = new Index(
                            "lag",
                            algebra.integer(1),
                            algebra.integer(order.longestLag()),
                            true,
                            algebra.integer(1),
                            algebra.span());
                    Affine later = integers.of(along.index())
                            .plus(integers.of(lag).times(order.isReversed() ? -along.step() : along.step()));
                    Affine room = order.isReversed()
                            ? later.minus(integers.first(along.index()))
                            : integers.last(along.index()).minus(later);
                    Index step = sum.indices().get(order.axis());
                    List<Clause> clauses = new ArrayList<>(sum.clauses());
                    int at = clauses.indexOf(new Clause.Loop(step));
                    clauses.set(at, new Clause.Choice(step, integers.term(later)));
                    clauses.addAll(at, List.of(new Clause.Loop(lag), new Clause.Guard(integers.atLeast0(room))));
                    return new Sum(clauses, sum.value());
                })
                .toList();
    }

    private static List<ChainRule.Path> changed(List<ChainRule.Path> paths, UnaryOperator<Sum> change) {
        return paths.stream()
                .map(path -> new ChainRule.Path(path.end(), change.apply(path.sum())))
                .toList();
    }

    /** A new recurrence against another's order, over that one's indices and the root's. */
    private record Backward(
            Algebra algebra,
            Lets lets,
            List<String> names,
            List<Definition.Axis> axes,
            Recurrence.Order order,
            List<Index> indices) {
        /** A component, as the steps read it. */
        Product later(int component, Type type) {
            return new Product(
                    algebra,
                    1,
                    algebra.read(new Earlier(names.get(component), axes, component), algebra.values(indices), type));
        }

        List<Term> elements(List<Term> steps) {
            return lets.recurrence(names, axes, order, indices, steps).stream()
                    .<Term>map(component -> lets.read(component, algebra.values(indices)))
                    .toList();
        }
    }

    private Backward backward(Recurrence recurrence, List<String> names) {
        List<Index> outer = List.copyOf(algebra.indices(root));
        List<Definition.Axis> axes = lets.axes(recurrence, outer)
                .orElseThrow(() -> new Problem(
                        Problem.Kind.FORMULA,
                        "grad cannot pass through a recurrence inside a range that the data gives",
                        algebra.span(),
                        "put the grad in a let of its own"));
        Recurrence.Order order = recurrence.order();
        return new Backward(
                algebra,
                lets,
                names.stream().map(lets::fresh).toList(),
                axes,
                new Recurrence.Order(order.axis(), !order.isReversed(), order.longestLag()),
                Stream.concat(Lets.indices(recurrence.axes()).stream(), outer.stream())
                        .toList());
    }

    /** Where guards say which steps read which, another recurrence counts the paths from an element to a read. */
    private Term leadsToRead(
            Recurrence recurrence, List<Definition> components, List<ChainRule.Path> fromLater, Term isRead) {
        Backward backward = backward(recurrence, List.of("paths"));
        List<ChainRule.Path> counted = changed(fromLater, sum -> sum.with(backward.later(0, Type.F32)));
        List<Sum> sums = new ArrayList<>(List.of(new Sum(Clause.guards(isRead), Product.one(algebra, Type.F32))));
        components.forEach(component -> sums.addAll(fromLater(recurrence, component, counted)));
        return Rules.of(
                        algebra,
                        "paths != 0",
                        backward.elements(List.of(summation.term(sums, Type.F32)))
                                .getFirst())
                .term();
    }

    /** Whether an element of a recurrence is read, or comes before one that is. */
    private Term precedesRead(Recurrence recurrence, Term isRead) {
        Index step = recurrence.along().index();
        Index later = substitution(List.of(), List.of()).copy(step);
        Term isLater = Rules.of(
                        algebra,
                        recurrence.order().isReversed() ? "later <= step" : "later >= step",
                        algebra.value(later),
                        algebra.value(step))
                .term();
        List<Clause> clauses = Clause.guards(
                List.of(isLater, substitution(List.of(step), List.of(later)).apply(isRead)));
        return summation
                .total(List.of(new Sum(clauses, Product.one(algebra, Type.F32)).within(Clause.loops(List.of(later)))))
                .map(sum -> algebra.and(sum.tests()))
                .orElse(algebra.bool(false));
    }

    private static Type typeOf(Definition component) {
        return Gradients.realOf(component.body().type());
    }
}
