package org.tailfold.compiler.search;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Excerpt;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Input;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.formula.Search;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Terms;
import org.tailfold.compiler.lower.Searches;

/**
 * A {@code count} or an {@code any} with an equation in its test, which uses no outer index but its statement's own.
 *
 * @param axes those of the statement that it uses
 */
record Count(String name, Term.Reduce reduce, List<Definition.Axis> axes) {
    static List<Count> allIn(Formula formula) {
        List<Count> counts = new ArrayList<>();
        Set<Term.Shared> visited = new HashSet<>();
        formula.definitions().forEach(definition -> collect(definition, definition.body(), visited, counts));
        return counts;
    }

    private static void collect(Definition definition, Term term, Set<Term.Shared> visited, List<Count> counts) {
        if (term instanceof Term.Shared shared && !visited.add(shared)) {
            return;
        }
        if (term instanceof Term.Reduce reduce
                && (reduce.reduction() == Reduction.COUNT || reduce.reduction() == Reduction.ANY)
                && Searches.hasEquation(test(reduce))) {
            Set<Index> free = Terms.freeIndices(reduce);
            List<Definition.Axis> axes = definition.axes().stream()
                    .filter(axis -> free.contains(axis.index()))
                    .toList();
            if (axes.size() == free.size()) {
                counts.add(new Count(definition.name(), reduce, axes));
                return;
            }
        }
        Terms.parts(term).forEach(part -> collect(definition, part, visited, counts));
    }

    private static Term test(Term.Reduce reduce) {
        Span span = reduce.span();
        return new Term.Where(
                reduce.filter(), reduce.bodies().getFirst(), new Term.Literal(Value.of(false), span), span);
    }

    boolean needsOneHit() {
        return reduce.reduction() == Reduction.ANY && axes.isEmpty();
    }

    /** The statement's indices come first. */
    Search asSearch(List<Input> inputs) {
        List<Index> indices = Stream.concat(axes.stream().map(Definition.Axis::index), reduce.indices().stream())
                .toList();
        return Excerpt.search(name, indices, test(reduce), reduce.span(), inputs);
    }

    /** Its one output is the counts. */
    Formula asFormula(List<Input> inputs) {
        Term count = new Term.Reduce(
                Reduction.COUNT, reduce.indices(), reduce.filter(), reduce.bodies(), Type.INT, reduce.span());
        return Excerpt.of(name, axes, count, inputs);
    }

    /** Its value, given an array of the counts. */
    Term readFrom(Input counts) {
        Span span = reduce.span();
        List<Term> positions = axes.stream()
                .map(axis -> {
                    Term distance = apply(
                            Builtin.SUBTRACT,
                            new Term.IndexValue(axis.index(), span),
                            axis.index().first());
                    return apply(Builtin.FLOOR_DIVIDE, distance, axis.index().step());
                })
                .toList();
        Term count = new Term.Read(counts, positions, Type.INT, span);
        return reduce.type() == Type.INT ? count : new Term.Convert(count, reduce.type(), span);
    }

    private Term apply(Builtin builtin, Term left, Term right) {
        return new Term.Apply(builtin, List.of(left, right), Type.INT, reduce.span());
    }
}
