package org.tailfold.files.format;

import java.util.List;

/** A kind of file. It implements {@link InputFormat}, {@link OutputFormat} or both, and is listed in {@code Formats}. */
public interface Format {
    /** In lower case, with the dot. */
    List<String> extensions();
}
