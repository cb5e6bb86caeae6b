package org.tailfold.compiler.data;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A rectangular part of an array or an index space, in positions that count from 0. */
public record Box(List<Long> origin, List<Long> shape) implements Serializable {
    public Box {
        origin = List.copyOf(origin);
        shape = List.copyOf(shape);
    }

    public static Box whole(List<Long> shape) {
        return new Box(Collections.nCopies(shape.size(), 0L), shape);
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
}
