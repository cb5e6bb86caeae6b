package org.tailfold.agreement;

import org.jspecify.annotations.Nullable;

/** An index of a formula that is being written. Its reads tell it whether it can do without its range. */
final class Index {
    final Piece value;
    /** The most values that it takes in one pass. */
    final long count;
    /** Null if the range depends on other indices. */
    final @Nullable Range range;

    private final String rangeText;
    private boolean subscriptsItsRange;
    private boolean subscriptsAnotherRange;

    Index(Piece value, long count, @Nullable Range range, String rangeText) {
        this.value = value;
        this.count = count;
        this.range = range;
        this.rangeText = rangeText;
    }

    void noteLoneSubscript(Range axis) {
        subscriptsItsRange |= axis.equals(range);
        subscriptsAnotherRange |= !axis.equals(range);
    }

    /** Called once the index's whole scope is written. */
    String shortestDeclaration() {
        return subscriptsItsRange && !subscriptsAnotherRange ? value.text() : declaration();
    }

    String declaration() {
        return value + " in " + rangeText;
    }
}
