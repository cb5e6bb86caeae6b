package org.tailfold.files.format;

import java.io.IOException;
import java.util.List;
import org.tailfold.ElementType;
import org.tailfold.Tensor;

/** An array in a file. The one with an empty name is what the file gives where no name is asked for. */
public interface StoredArray {
    /** The type that the array is read as, and the shape that the user's own tool shows. */
    record Description(ElementType type, List<Long> shape) {}

    interface Reader {
        Tensor read() throws IOException;
    }

    String name();

    /** Decodes no data. It fails, with the reason, for an array that cannot be read. */
    Description describe() throws IOException;

    /** The part with one span for each axis. */
    Tensor read(List<Span> part) throws IOException;

    /** As {@link #describe}, for a read of a part. It may skip checks that the part need not pass. */
    default List<Long> shape() throws IOException {
        return describe().shape();
    }

    /** Refuses a read with no bound at an end of the first axis, if what lies there may be no data. */
    default void checkOpenEnds(boolean isStartOpen, boolean isEndOpen) throws IOException {}

    /** An array that is mapped or decoded whole. */
    static StoredArray of(String name, ElementType type, List<Long> shape, Reader reader) {
        return new StoredArray() {
            @Override
            public String name() {
                return name;
            }

            @Override
            public Description describe() {
                return new Description(type, shape);
            }

            @Override
            public Tensor read(List<Span> part) throws IOException {
                return Span.cut(reader.read(), part);
            }
        };
    }

    /** An array that is listed, but cannot be read. */
    static StoredArray refused(String name, FormatException reason) {
        return new StoredArray() {
            @Override
            public String name() {
                return name;
            }

            @Override
            public Description describe() throws FormatException {
                throw reason;
            }

            @Override
            public Tensor read(List<Span> part) throws FormatException {
                throw reason;
            }
        };
    }
}
