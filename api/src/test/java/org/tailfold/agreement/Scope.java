package org.tailfold.agreement;

import java.util.ArrayList;
import java.util.List;

/**
 * Where an expression stands.
 *
 * @param budget how many passes of further loops the interpreter can afford here
 * @param depth how many more levels of operations the expression may have
 */
record Scope(List<Index> indices, long budget, int depth) {
    Scope deeper() {
        return new Scope(indices, budget, depth - 1);
    }

    Scope with(Index index) {
        List<Index> more = new ArrayList<>(indices);
        more.add(index);
        return new Scope(List.copyOf(more), budget / Math.max(1, index.count), depth);
    }
}
