package org.tailfold.files;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;

/** A value, a file or an output's path is at fault. The message names it and the cause. */
public final class FileException extends RuntimeException {
    private static final long serialVersionUID = 1;

    FileException(String message) {
        super(message);
    }

    private FileException(String message, IOException cause) {
        super(message + ": " + reason(cause), cause);
    }

    public static FileException reading(Path path, IOException cause) {
        return new FileException("cannot read " + path, cause);
    }

    public static FileException writing(Path path, IOException cause) {
        return new FileException("cannot write " + path, cause);
    }

    private static String reason(IOException cause) {
        return switch (cause) {
            case NoSuchFileException _ -> "no such file or folder";
            case AccessDeniedException _ -> "permission denied";
            case FileSystemException refusal when refusal.getReason() != null -> refusal.getReason();
            default -> Objects.requireNonNullElse(cause.getMessage(), cause.toString());
        };
    }
}
