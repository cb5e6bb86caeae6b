package org.tailfold.files.format;

import java.io.IOException;

/** Why a file cannot be read or written. The message completes "cannot read x.npy: ". */
public final class FormatException extends IOException {
    private static final long serialVersionUID = 1;

    public FormatException(String reason) {
        super(reason);
    }

    /** Refuses a kind of data, such as "complex" or "text". */
    public static FormatException unsupported(String kind) {
        return new FormatException("the array holds " + kind + " data; only real numbers, integers and bools are read");
    }
}
