package org.tailfold.files.format;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;

/** Why a file cannot be read or written. The message completes "cannot read x.npy: ". */
public final class FormatException extends IOException {
    private static final long serialVersionUID = 1;

    private final boolean isDamage;

    public FormatException(String reason) {
        this(reason, true);
    }

    private FormatException(String reason, boolean isDamage) {
        super(reason);
        this.isDamage = isDamage;
    }

    /** Refuses a kind of data, such as "sparse" or "text". */
    public static FormatException unsupported(String kind) {
        return notRead("the array holds " + kind + " data; only numbers and bools are read");
    }

    /** Refuses a name that several columns of a table have. */
    public static FormatException sameName(int columns, String name, int first) {
        return notRead(
                columns + " columns are called '" + name + "'; take one by its position, as in [:," + first + "]");
    }

    /** Refuses a missing value in a column of i64 or u64. {@code where} is such as "line 3". */
    public static FormatException nanInIntegers(String where, String column) {
        return notRead(where + " has no value in column '" + column + "', whose integers are too large for f64, and an"
                + " integer cannot be NaN; fill it in, or take a slice without it");
    }

    /** Refuses an array of a sound file. */
    public static FormatException notRead(String reason) {
        return new FormatException(reason, false);
    }

    /** Any failure, in words that complete "cannot read x.npy: ". */
    public static String reason(IOException cause) {
        return switch (cause) {
            case NoSuchFileException _ -> "no such file or folder";
            case AccessDeniedException _ -> "permission denied";
            case FileSystemException refusal when refusal.getReason() != null -> refusal.getReason();
            default -> Objects.requireNonNullElse(cause.getMessage(), cause.toString());
        };
    }

    /** False if the file is sound, but holds something that is not read. */
    public boolean isDamage() {
        return isDamage;
    }
}
