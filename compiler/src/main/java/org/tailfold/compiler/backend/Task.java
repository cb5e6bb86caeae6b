package org.tailfold.compiler.backend;

import java.io.Serializable;

/**
 * A part of a job: for a search, a range of rows in one pass. A phase's task needs only its number.
 *
 * @param number the same on every run, resumed or not
 */
public record Task(long number, long pass, long first, long end) implements Serializable {
    public static Task ofPhase(long number) {
        return new Task(number, 0, 0, 0);
    }

    /** What is left from a row on. */
    public Task from(long row) {
        return new Task(number, pass, row, end);
    }
}
