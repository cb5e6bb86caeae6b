package org.tailfold;

import java.util.OptionalInt;

/**
 * A failure with a cause that the user can act on; the subclass says whose fault it is. Where the cause has a place in
 * the formula, {@link #getMessage} shows that line with a caret under it.
 */
public abstract class TailfoldException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String reason;
    private final int line;
    private final int column;

    TailfoldException(Diagnosis diagnosis) {
        super(diagnosis.message());
        this.reason = diagnosis.reason();
        this.line = diagnosis.line();
        this.column = diagnosis.column();
    }

    /** The cause alone, without its place or the caret. */
    public String reason() {
        return reason;
    }

    /** The line in the formula, from 1. */
    public OptionalInt line() {
        return line == Diagnosis.NOWHERE ? OptionalInt.empty() : OptionalInt.of(line);
    }

    /** The column in that line, from 1. */
    public OptionalInt column() {
        return column == Diagnosis.NOWHERE ? OptionalInt.empty() : OptionalInt.of(column);
    }
}
