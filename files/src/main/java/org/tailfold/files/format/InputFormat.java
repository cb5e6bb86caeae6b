package org.tailfold.files.format;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A format that arrays are read from. */
public interface InputFormat extends Format {
    /** Lists a file's arrays without reading them, those of a kind that will be refused included. */
    List<StoredArray> arrays(Path file, FileMemory memory) throws IOException;
}
