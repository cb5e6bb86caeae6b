package org.tailfold.compiler.lower;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Linear;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.formula.Array;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Earlier;
import org.tailfold.compiler.formula.Faults;
import org.tailfold.compiler.formula.Input;
import org.tailfold.compiler.formula.Term;

/**
 * A read's subscripts, against its array's axes.
 *
 * @param positions where each subscript lies on its axis, counting from 0
 * @param insides whether each one lies on its axis at all
 */
record Access(
        Graph graph, List<Expr> subscripts, List<Expr> positions, List<Expr> insides, FaultTests subscriptFaults) {
    /** An axis's index values: {@code start + p * step} for p below the count. */
    record Values(Expr start, Expr step, Expr count) {
        static Values of(Graph graph, Array array, int axis) {
            return switch (array) {
                case Input input ->
                    new Values(
                            graph.integer(0),
                            graph.integer(1),
                            graph.argument(
                                    input.name() + "_length",
                                    input.layout().shape().get(axis)));
                case Definition definition -> of(graph, definition.axes().get(axis));
                case Earlier earlier -> of(graph, earlier.axes().get(axis));
            };
        }

        private static Values of(Graph graph, Definition.Axis range) {
            String name = range.index().name();
            return new Values(
                    range.start() == 0 ? graph.integer(0) : graph.argument(name + "_first", range.start()),
                    range.step() == 1 ? graph.integer(1) : graph.argument(name + "_step", range.step()),
                    graph.argument(name + "_count", range.count()));
        }

        Expr at(Expr position) {
            return position.times(step).plus(start);
        }
    }

    static Access of(Graph graph, Array array, List<Expr> subscripts, FaultTests subscriptFaults) {
        List<Expr> positions = new ArrayList<>();
        List<Expr> insides = new ArrayList<>();
        for (Expr subscript : subscripts) {
            Values values = Values.of(graph, array, positions.size());
            Expr distance = subscript.minus(values.start);
            Optional<Expr> exact = wholeSteps(distance, values.step);
            Expr position = exact.orElseGet(() -> distance.over(values.step));
            Expr isOnStep = exact.isPresent()
                    ? graph.bool(true)
                    : distance.remainder(values.step).equalTo(0);
            positions.add(position);
            insides.add(Conditions.isBelow(position, values.count).and(isOnStep));
        }
        return new Access(graph, subscripts, positions, insides, subscriptFaults);
    }

    /** The distance in steps, where it is plain that they are whole. */
    private static Optional<Expr> wholeSteps(Expr distance, Expr step) {
        if (step.isConstant(1)) {
            return Optional.of(distance);
        }
        Graph graph = distance.graph();
        long size = step.value().bits();
        Expr steps = graph.integer(0);
        Expr rest = distance;
        for (Variable variable : distance.variables()) {
            Optional<Expr> slope = Linear.slope(distance, variable).filter(Expr::isKnown);
            if (slope.isEmpty()
                    || slope.get().value().bits() % size != 0
                    || distance.range().isAny()) {
                return Optional.empty();
            }
            Expr index = graph.of(variable);
            steps = steps.plus(
                    slope.get().value().bits() == size
                            ? index
                            : index.times(slope.get().over(step)));
            rest = Walk.replace(rest, Map.of(index, graph.integer(0)));
        }
        return rest.isKnown() && rest.value().bits() % size == 0
                ? Optional.of(steps.plus(rest.over(step)))
                : Optional.empty();
    }

    Expr isInside() {
        return Conditions.all(graph, insides);
    }

    FaultTests outside(FaultSites sites, Term.Read read) {
        return IntStream.range(0, insides.size())
                .mapToObj(axis -> sites.when(
                        insides.get(axis).not(), subscripts.get(axis), index -> Faults.outside(read, axis, index)))
                .reduce(FaultTests.NONE, FaultTests::and);
    }
}
