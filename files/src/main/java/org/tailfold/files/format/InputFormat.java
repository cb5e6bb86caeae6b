package org.tailfold.files.format;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A format that arrays are read from. */
public interface InputFormat extends Format {
    /** What its files may look like. One that looks like something else is refused as mislabelled. */
    Set<Content> contents();

    /** Lists a mapped file's arrays without reading them, those that will be refused included. */
    List<StoredArray> arrays(MemorySegment file, FileMemory memory) throws IOException;

    default Optional<StoredArray> named(String name, MemorySegment file, FileMemory memory) throws IOException {
        return arrays(file, memory).stream()
                .filter(array -> array.name().equals(name))
                .findFirst();
    }

    /** Why the names in a file may not be those that the user sees there, for the message that one is not found. */
    default Optional<String> whyNamesDiffer(MemorySegment file, FileMemory memory) throws IOException {
        return Optional.empty();
    }

    /** Whether a scalar's type is its author's choice, as in NumPy, and not a default, as in MATLAB. */
    default boolean hasTypedScalars() {
        return false;
    }
}
