package org.tailfold.compiler.error;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A failure with a cause that the user can act on. The public API turns it into its typed exceptions. */
public final class Problem extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Whose fault it is. */
    public enum Kind {
        /** The text is wrong, whatever the inputs. */
        FORMULA,
        /** A binding is missing, unused, or of the wrong shape or type. */
        INPUT,
        /** A value is at fault: a read outside an array, an overflow, a division by zero. */
        DATA,
        /** A fast plan's test has failed. The plain plan takes over, so no user sees it. */
        GUARD,
        /** The device, or a library that it needs, is missing or unfit. */
        NO_DEVICE,
        /** A driver call failed. */
        DEVICE_FAILURE,
        /** The arrays do not fit in memory. */
        MEMORY,
        /** The work would pass the engine's limit. */
        WORK
    }

    private final Kind kind;
    private final @Nullable Span span;
    private final @Nullable String hint;

    public Problem(Kind kind, String message) {
        this(kind, message, null, null);
    }

    public Problem(Kind kind, String message, @Nullable Span span) {
        this(kind, message, span, null);
    }

    /** The hint is shown below the caret. */
    public Problem(Kind kind, String message, @Nullable Span span, @Nullable String hint) {
        super(message);
        this.kind = kind;
        this.span = span;
        this.hint = hint;
    }

    public Kind kind() {
        return kind;
    }

    public Optional<Span> span() {
        return Optional.ofNullable(span);
    }

    public Optional<String> hint() {
        return Optional.ofNullable(hint);
    }
}
