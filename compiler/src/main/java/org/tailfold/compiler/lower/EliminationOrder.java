package org.tailfold.compiler.lower;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.stage.Axis;

/**
 * An order in which to sum a product's indices away. Each step sums the factors that use some indices, and its result
 * takes their place.
 */
record EliminationOrder(List<Step> steps) {
    /** Trying every order takes twice as long with each index. While more are left, the cheapest step comes next. */
    private static final int MOST_SEARCHED = 8;

    /** A tile with a shorter side shares too little. */
    private static final int SHORTEST_SIDE = 16;

    /**
     * @param isStored false for a last step that is worked out where it is read
     * @param isTiled whether it multiplies rows by columns, as a matrix product does
     */
    record Step(List<Axis> axes, Coordinates result, boolean isStored, boolean isTiled) {
        double terms() {
            return axes.stream().mapToDouble(axis -> (double) axis.length()).reduce(result.points(), (a, b) -> a * b);
        }
    }

    /** The order with the fewest terms, of those that store no more than so many values from any step. */
    static Optional<EliminationOrder> best(SumOfProducts sum, long mostStored) {
        return best(sum.axes(), sum.parts().stream().map(Coordinates::of).toList(), mostStored, new HashMap<>());
    }

    private static Optional<EliminationOrder> best(
            List<Axis> left,
            List<Coordinates> parts,
            long mostStored,
            Map<List<Axis>, Optional<EliminationOrder>> known) {
        if (left.isEmpty()) {
            return Optional.of(new EliminationOrder(List.of()));
        }
        Optional<EliminationOrder> best = known.get(left);
        if (best != null) {
            return best;
        }
        List<Step> choices = left.stream()
                .map(axis -> step(axis, left, parts))
                .filter(step -> !step.isStored || step.result.points() <= (double) mostStored)
                .sorted(Comparator.comparingDouble(Step::terms))
                .limit(left.size() > MOST_SEARCHED ? 1 : MOST_SEARCHED)
                .toList();
        List<EliminationOrder> orders = new ArrayList<>();
        for (Step step : choices) {
            List<Coordinates> rest = new ArrayList<>(parts);
            rest.removeIf(part -> step.axes.stream().anyMatch(part::uses));
            rest.add(step.result);
            best(left.stream().filter(axis -> !step.axes.contains(axis)).toList(), rest, mostStored, known)
                    .ifPresent(order -> orders.add(order.after(step)));
        }
        best = orders.stream().min(Comparator.comparingDouble(EliminationOrder::terms));
        known.put(left, best);
        return best;
    }

    /** An index that the same parts use, and no others, goes in the same step. */
    private static Step step(Axis axis, List<Axis> left, List<Coordinates> parts) {
        List<Axis> summed = left.stream()
                .filter(other -> parts.stream().allMatch(part -> part.uses(other) == part.uses(axis)))
                .toList();
        List<Coordinates> taken = parts.stream().filter(part -> part.uses(axis)).toList();
        Coordinates result = Coordinates.ofSum(taken, summed);
        List<Expr> sides = result.forms().stream()
                .filter(form -> form.range().size() >= SHORTEST_SIDE
                        && taken.stream().anyMatch(part -> part.forms().contains(form)))
                .toList();
        boolean isTiled = axis.length() >= SHORTEST_SIDE
                && sides.stream()
                        .anyMatch(rows -> sides.stream()
                                .anyMatch(columns -> taken.stream()
                                        .noneMatch(part -> part.forms().containsAll(List.of(rows, columns)))));
        return new Step(summed, result, summed.size() < left.size() || !result.areIndices(), isTiled);
    }

    private EliminationOrder after(Step first) {
        return new EliminationOrder(
                Stream.concat(Stream.of(first), steps.stream()).toList());
    }

    double terms() {
        return steps.stream().mapToDouble(Step::terms).sum();
    }

    /** The steps with the most terms. */
    List<Step> costliest(int count) {
        return steps.stream()
                .sorted(Comparator.comparingDouble(Step::terms).reversed())
                .limit(count)
                .toList();
    }
}
