package org.tailfold.files.format;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import org.tailfold.Output;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** A format that results are written in. */
public interface OutputFormat extends Format {
    /** Refuses what the outputs' names alone rule out. It comes before {@link #check}. */
    default void checkNames(List<String> names) throws FormatException {}

    /** Refuses outputs that the format cannot hold, before any work is done. */
    default void check(List<Output> outputs) throws FormatException {}

    /** Whether this format holds arrays by name, and another program wrote the file or added to it. */
    default boolean mayLoseArraysOf(MemorySegment file) {
        return false;
    }

    Writer writer(List<Output> outputs, PartialFile file);

    /** Fills one file. */
    interface Writer {
        /** Tensors in the file itself, for the outputs that can be computed in place. */
        default Map<String, Tensor> targets() throws IOException {
            return Map.of();
        }

        /** Writes all that was not computed in place. */
        void write(Results results) throws IOException;
    }
}
