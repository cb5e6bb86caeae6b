package org.tailfold.compiler.lower;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Linear;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.stage.Axis;

/**
 * What a value varies with: indices, or sums of them. {@code x[i + u, j]} has the two coordinates {@code i + u} and
 * {@code j}, so it has far fewer values than its three indices suggest.
 *
 * @param forms no two share an index
 */
record Coordinates(List<Expr> forms) {
    /** Values as those of an array, which has an axis for each coordinate and is read at the subscripts. */
    record Tabulated(List<Axis> axes, List<Expr> values, List<Expr> subscripts) {}

    static Coordinates of(Expr value) {
        Stream<Expr> sums = Walk.nodes(List.of(value)).stream()
                .filter(node -> node.type() == Type.INT && (node.is(Op.ADD) || node.is(Op.SUBTRACT)))
                .map(node -> Linear.of(node).part(part -> !part.isKnown()).toExpr())
                .filter(form -> form.variables().size() > 1 && value.variables().containsAll(form.variables()))
                .distinct()
                .filter(form -> pivot(form).isPresent()
                        && new Coordinates(List.of(form))
                                .tabulate(List.of(value))
                                .isPresent());
        List<Expr> forms = new ArrayList<>(sums.toList());
        indices(value)
                .filter(index -> forms.stream().noneMatch(form -> form.uses(index.asVariable())))
                .toList()
                .forEach(forms::add);
        return disjoint(forms);
    }

    /** Those of the sum, over some indices, of a product of parts. */
    static Coordinates ofSum(Collection<Coordinates> parts, List<Axis> summed) {
        List<Expr> dropped = Axis.indices(summed);
        return disjoint(parts.stream()
                .flatMap(part -> part.forms.stream())
                .map(form ->
                        Linear.of(form).part(index -> !dropped.contains(index)).toExpr())
                .toList());
    }

    private static Coordinates disjoint(List<Expr> forms) {
        return new Coordinates(forms.stream()
                .flatMap(form -> pivot(form).isPresent()
                                && forms.stream()
                                        .allMatch(other -> other == form
                                                || Collections.disjoint(form.variables(), other.variables()))
                        ? Stream.of(form)
                        : indices(form))
                .distinct()
                .sorted(Comparator.comparingInt(
                        form -> form.variables().getFirst().number()))
                .toList());
    }

    private static Stream<Expr> indices(Expr value) {
        return value.variables().stream().map(value.graph()::of);
    }

    /** An index that moves the form by one, and so can stand for all of it. Empty unless the form is linear. */
    private static Optional<Map.Entry<Expr, Long>> pivot(Expr form) {
        Map<Expr, Long> multiples = Linear.of(form).multiples();
        return multiples.keySet().stream().allMatch(node -> node.head() instanceof Variable)
                        && !form.range().isAny()
                ? multiples.entrySet().stream()
                        .filter(entry -> Math.abs(entry.getValue()) == 1)
                        .findFirst()
                : Optional.empty();
    }

    boolean uses(Axis axis) {
        return forms.stream().anyMatch(form -> form.uses(axis.variable()));
    }

    boolean areIndices() {
        return forms.stream().allMatch(form -> form.head() instanceof Variable);
    }

    double points() {
        return forms.stream().mapToDouble(form -> (double) form.range().size()).reduce(1, (a, b) -> a * b);
    }

    /** Empty unless reading the array gives back the very same expressions, which proves that they vary with no more. */
    Optional<Tabulated> tabulate(List<Expr> values) {
        Graph graph = values.getFirst().graph();
        List<Axis> axes = new ArrayList<>();
        List<Expr> subscripts = new ArrayList<>();
        Map<Expr, Expr> moved = new HashMap<>();
        for (Expr form : forms) {
            Map.Entry<Expr, Long> pivot = pivot(form).orElseThrow();
            String name = pivot.getKey().asVariable().name();
            Axis axis = Axis.of(graph, name, form.range().size());
            long low = form.range().low();
            Expr first = low == 0 ? graph.integer(0) : graph.argument(name + "_first", low);
            indices(form).forEach(index -> moved.put(index, graph.integer(0)));
            moved.put(pivot.getKey(), axis.index().plus(first).times(pivot.getValue()));
            axes.add(axis);
            subscripts.add(form.minus(first));
        }
        List<Expr> tabulated = Walk.replace(values, moved);
        return areIndices()
                        || Walk.replace(tabulated, Walk.zip(Axis.indices(axes), subscripts))
                                .equals(values)
                ? Optional.of(new Tabulated(axes, tabulated, subscripts))
                : Optional.empty();
    }
}
