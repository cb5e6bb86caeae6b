package org.tailfold.compiler.data;

import java.io.Serializable;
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
}
