package org.tailfold.compiler.gradient;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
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
                    adjoints.put(definition, fromReaders(definition, paths).map(sum -> named(definition, sum)));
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

    private Sum named(Definition definition, Sum adjoint) {
        return adjoint.with(adjoint.value()
                .with(lets.named("d" + definition.name(), adjoint.value().term(), Lets.indices(definition.axes()))));
    }

    /** The adjoint of a recurrence is a linear one that runs the other way. */
    private void solve(
            ChainRule chain, Recurrence recurrence, List<Definition> components, List<ChainRule.Path> readers) {
        List<Index> own = Lets.indices(recurrence.axes());
        List<Index> outer = List.copyOf(algebra.indices(root));
        List<Definition.Axis> axes = lets.axes(recurrence, outer)
                .orElseThrow(() -> new Problem(
                        Problem.Kind.FORMULA,
                        "grad cannot pass through " + components.getFirst().name()
                                + " inside a range that the data gives",
                        algebra.span(),
                        "put the grad in a let of its own"));
        List<Index> indices = Stream.concat(own.stream(), outer.stream()).toList();
        List<Term> point = algebra.values(indices);
        Recurrence.Order order = new Recurrence.Order(
                recurrence.order().axis(),
                !recurrence.order().isReversed(),
                recurrence.order().longestLag());

        List<String> names = components.stream()
                .map(component -> lets.fresh("d" + component.name()))
                .toList();
        List<ChainRule.Path> fromLater = new ArrayList<>();
        for (int at = 0; at < components.size(); at++) {
            Term later = algebra.read(new Earlier(names.get(at), axes, at), point, typeOf(components.get(at)));
            fromLater.addAll(
                    chain.paths(body(components.get(at)), new Sum(Clause.loops(own), new Product(algebra, 1, later))));
        }
        List<Optional<Sum>> direct = components.stream()
                .map(component -> fromReaders(component, readers))
                .toList();
        Term isRead = direct.stream()
                .flatMap(Optional::stream)
                .map(sum -> algebra.and(sum.tests()))
                .reduce(algebra::or)
                .orElse(algebra.bool(false));
        List<Clause> counts = Clause.guards(counts(recurrence, isRead));

        List<Term> steps = new ArrayList<>();
        for (int at = 0; at < components.size(); at++) {
            // A step that no read depends on adds nothing, though it may be NaN.
            List<ChainRule.Path> counted = fromLater.stream()
                    .map(path -> new ChainRule.Path(path.end(), path.sum().then(counts)))
                    .toList();
            List<Sum> sums = new ArrayList<>(reading(components.get(at), counted));
            direct.get(at).ifPresent(sums::add);
            steps.add(summation.term(sums, typeOf(components.get(at))));
        }
        List<Definition> solved = lets.recurrence(names, axes, order, indices, steps);
        for (int at = 0; at < components.size(); at++) {
            adjoints.put(
                    components.get(at),
                    Optional.of(new Sum(counts, new Product(algebra, 1, lets.read(solved.get(at), point)))));
        }
    }

    /** Whether an element of a recurrence is read, or comes before one that is. */
    private Term counts(Recurrence recurrence, Term isRead) {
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
