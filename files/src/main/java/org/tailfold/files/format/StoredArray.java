package org.tailfold.files.format;

import java.io.IOException;
import org.tailfold.Tensor;

/** An array in a file. The name is empty in a format that has no names. */
public record StoredArray(String name, Reader reader) {
    /** Gives the array in the shape that the user's own tool shows. */
    public interface Reader {
        Tensor read() throws IOException;
    }

    public Tensor read() throws IOException {
        return reader.read();
    }
}
