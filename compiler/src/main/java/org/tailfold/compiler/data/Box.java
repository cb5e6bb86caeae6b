package org.tailfold.compiler.data;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A rectangular part of an array or an index space, in positions that count from 0. */
public record Box(List<Long> origin, List<Long> shape) implements Serializable {
    public Box {
        origin = List.copyOf(origin);
        shape = List.copyOf(shape);
    }

    public static Box whole(List<Long> shape) {
        return new Box(Collections.nCopies(shape.size(), 0L), shape);
    }

    /** Held at {@code Long.MAX_VALUE}. */
    public long points() {
        return shape.stream().reduce(1L, Layout::saturatedProduct);
    }

    /** The least box that holds both. */
    public Box hull(Box other) {
        List<Long> first = new ArrayList<>();
        List<Long> lengths = new ArrayList<>();
        for (int axis = 0; axis < origin.size(); axis++) {
            first.add(Math.min(origin.get(axis), other.origin.get(axis)));
            lengths.add(Math.max(origin.get(axis) + shape.get(axis), other.origin.get(axis) + other.shape.get(axis))
                    - first.getLast());
        }
        return new Box(first, lengths);
    }

    /** Whether each of its points lies in one of the others. */
    public boolean isCoveredBy(Collection<Box> others) {
        if (others.contains(this)) {
            return true;
        }
        List<Box> touching = others.stream().filter(this::overlaps).toList();
        if (touching.isEmpty()) {
            return false;
        }
        Box other = touching.get(touching.size() / 2);
        for (int axis = 0; axis < shape.size(); axis++) {
            long start = other.origin.get(axis) - origin.get(axis);
            long edge = start > 0 ? start : start + other.shape.get(axis);
            if (edge < shape.get(axis)) {
                return part(axis, 0, edge).isCoveredBy(touching)
                        && part(axis, edge, shape.get(axis) - edge).isCoveredBy(touching);
            }
        }
        return true;
    }

    private boolean overlaps(Box other) {
        for (int axis = 0; axis < shape.size(); axis++) {
            long start = other.origin.get(axis) - origin.get(axis);
            if (start >= shape.get(axis) || start + other.shape.get(axis) <= 0) {
                return false;
            }
        }
        return true;
    }

    /** Boxes of at most so many points that cover this one, in row-major order. */
    public List<Box> pieces(long mostPoints) {
        long points = points();
        if (points <= mostPoints) {
            return points == 0 ? List.of() : List.of(this);
        }
        int axis = IntStream.range(0, shape.size())
                .filter(at -> shape.get(at) > 1)
                .findFirst()
                .orElseThrow();
        long half = shape.get(axis) / 2;
        return Stream.of(part(axis, 0, half), part(axis, half, shape.get(axis) - half))
                .flatMap(part -> part.pieces(mostPoints).stream())
                .toList();
    }

    private Box part(int axis, long skipped, long length) {
        List<Long> first = new ArrayList<>(origin);
        List<Long> lengths = new ArrayList<>(shape);
        first.set(axis, origin.get(axis) + skipped);
        lengths.set(axis, length);
        return new Box(first, lengths);
    }
}
