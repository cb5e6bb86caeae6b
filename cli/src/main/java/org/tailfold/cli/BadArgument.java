package org.tailfold.cli;

/** An argument that the parser let through is at fault. */
final class BadArgument extends RuntimeException {
    private static final long serialVersionUID = 1;

    BadArgument(String message) {
        super(message);
    }

    BadArgument(String message, Throwable cause) {
        super(message, cause);
    }
}
