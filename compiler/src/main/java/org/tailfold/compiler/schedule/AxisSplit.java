package org.tailfold.compiler.schedule;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.tailfold.compiler.stage.Axis;

/**
 * Some axes, counted through as one with the last fastest, and cut into parts. The parts are the digits of a position,
 * the most significant first: under {@code grid, registers 4, threads 128}, position 515 is the fourth thread's first
 * register in the second group.
 */
public record AxisSplit(List<Axis> axes, List<Part> parts) {
    public AxisSplit {
        axes = List.copyOf(axes);
        parts = List.copyOf(parts);
    }

    /** The last axis, which is the only one of most splits. */
    public Axis axis() {
        return axes.getLast();
    }

    public boolean has(Level level) {
        return parts.stream().anyMatch(part -> part.level() == level);
    }

    /** The product of the sizes at some levels, without the rest. */
    public int size(Level... levels) {
        return (int) product(part -> List.of(levels).contains(part.level()));
    }

    /** The positions for each value of the rest. */
    public long blockSize() {
        return product(_ -> true);
    }

    /** The number of a part's values. */
    public long count(Part part) {
        return part.isRest() ? Math.ceilDiv(Axis.points(axes), blockSize()) : part.size();
    }

    private long product(Predicate<Part> test) {
        long product = 1;
        for (Part part : parts) {
            product *= !part.isRest() && test.test(part) ? part.size() : 1;
        }
        return product;
    }

    @Override
    public String toString() {
        return axes.stream().map(Axis::name).collect(Collectors.joining(" "))
                + parts.stream()
                        .filter(part -> part.size() != 1)
                        .map(Part::toString)
                        .collect(Collectors.joining(", ", ": ", ""));
    }
}
