package org.tailfold.compiler.backend;

import java.io.Serializable;

/**
 * A part of a round: for a search, a range of rows in one pass. A phase's tile needs only its number.
 *
 * @param number the same on every run, resumed or not
 */
public record Tile(long number, long pass, long first, long end) implements Serializable {
    public static Tile ofPhase(long number) {
        return new Tile(number, 0, 0, 0);
    }

    /** What is left from a row on. */
    public Tile from(long row) {
        return new Tile(number, pass, row, end);
    }
}
