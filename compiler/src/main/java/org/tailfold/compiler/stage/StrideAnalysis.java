package org.tailfold.compiler.stage;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;

/** Which index the memory that a stage streams through is laid out along. */
public final class StrideAnalysis {
    /** No array is read afresh for each term: the terms are generated. */
    public static final int NONE = -2;

    /** The reduced index is the contiguous one. */
    public static final int REDUCED = -1;

    private StrideAnalysis() {}

    /** The number of the axis with the shortest stride in the largest read, or one of the constants. */
    public static int contiguousAxis(List<LoadNode> loads, Expr reduced, List<Axis> axes) {
        Variable index = reduced.asVariable();
        ToLongFunction<LoadNode> axesUsed = load -> axes.stream()
                .filter(axis -> axis.length() > 1 && load.offset().uses(axis.variable()))
                .count();
        Optional<LoadNode> largest = loads.stream()
                .filter(load -> load.offset().uses(index))
                .filter(load -> axesUsed.applyAsLong(load) > 0)
                .max(Comparator.comparingLong(
                                (LoadNode load) -> load.buffer().layout().denseBytes())
                        .thenComparingLong(axesUsed));
        if (largest.isEmpty()) {
            return NONE;
        }
        int best = REDUCED;
        long shortest = stride(largest.get(), index);
        for (int axis = 0; axis < axes.size(); axis++) {
            long stride = stride(largest.get(), axes.get(axis).variable());
            if (axes.get(axis).length() > 1 && stride <= shortest && stride < Long.MAX_VALUE) {
                best = axis;
                shortest = stride;
            }
        }
        return best;
    }

    /** The axes, with the one that most bytes are contiguous along last; the others by their strides. */
    public static List<Axis> inMemoryOrder(Stage stage) {
        List<LoadNode> places = stage.places();
        ToLongFunction<Axis> contiguousBytes = axis -> places.stream()
                .filter(place -> axis.length() > 1 && stride(place, axis.variable()) == 1)
                .mapToLong(place -> place.buffer().layout().denseBytes() >> 8)
                .sum();
        return stage.axes().stream()
                .sorted(Comparator.comparing((Axis axis) -> axis.length() > 1).thenComparingLong(contiguousBytes))
                .toList();
    }

    /** The axis whose steps carry on where a contiguous one ends, as the points of an array of coordinates do. */
    public static Optional<Axis> continuing(Stage stage, Axis contiguous) {
        return stage.axes().stream()
                .filter(axis -> axis.length() > 1 && !axis.equals(contiguous))
                .filter(axis -> stage.loads().stream()
                        .anyMatch(load -> stride(load, contiguous.variable()) == 1
                                && stride(load, axis.variable()) == contiguous.length()))
                .findFirst();
    }

    /** The axes with one of them moved to the end. */
    public static List<Axis> withLast(List<Axis> axes, Axis last) {
        return Stream.concat(axes.stream().filter(axis -> !axis.equals(last)), Stream.of(last))
                .toList();
    }

    /** Whether each load of a value that varies with an index is contiguous along it. */
    public static boolean isContiguous(Expr value, Variable index) {
        return Walk.loads(List.of(value)).stream()
                .map(LoadNode::of)
                .allMatch(load -> !load.offset().uses(index) || load.isContiguous(index));
    }

    private static long stride(LoadNode load, Variable variable) {
        long stride = Math.abs(load.step(variable));
        return stride > 0 ? stride : Long.MAX_VALUE;
    }

    /** Whether the storage order suits neighbouring lanes or threads that follow an index, for people. */
    public static String verdict(Stage stage, Expr followed) {
        Variable index = followed.asVariable();
        if (stage.axes().stream().anyMatch(axis -> axis.index() == followed && overlaps(stage, axis))) {
            return "The windows overlap, but are short or have terms of their own, as under a taper. So an output costs its window's whole length, and only loads are shared.";
        }
        Optional<LoadNode> largest = stage.loads().stream()
                .filter(load -> load.offset().uses(index))
                .max(Comparator.comparingLong(load -> load.buffer().layout().denseBytes()));
        return largest.map(load -> load.isContiguous(index)
                        ? "The storage order suits: " + load.buffer().name() + " is contiguous along " + index.name()
                                + "."
                        : "The storage order does not suit: " + load.buffer().name() + " is not contiguous along "
                                + index.name() + ", so loads cannot combine.")
                .orElse("No array is read along " + index.name() + ", so the storage order does not matter.");
    }

    /** Whether neighbouring outputs along an axis read mostly the same elements, as a convolution's do. */
    public static boolean overlaps(Stage stage, Axis axis) {
        Expr reduced = stage.reduced();
        return reduced != null
                && stage.loads().stream()
                        .anyMatch(
                                load -> stride(load, axis.variable()) == 1 && stride(load, reduced.asVariable()) == 1);
    }
}
