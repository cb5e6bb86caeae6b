package org.tailfold.spark;

import java.io.File;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import org.tailfold.Tensor;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.error.Problem;
import org.tailfold.files.Sources;

/** Remembers which file an array came from, so that executors can read it themselves. */
final class SharedFiles {
    private final Map<MemorySegment, Original> originals = Collections.synchronizedMap(new IdentityHashMap<>());

    /**
     * @param source with an absolute path
     * @param stamp tells the file from another at that path, and the array from another in it
     */
    private record Original(String source, String stamp) implements Delivery {
        @Override
        public Storage open(Sources sources, Arena arena) {
            Tensor array = sources.array(source);
            if (!stampOf(array, sources).equals(stamp)) {
                throw new Problem(
                        Problem.Kind.INPUT,
                        source + " is not the file that the driver read: its size or its time differs");
            }
            return new Storage.Host(array.segment());
        }
    }

    Object value(Sources sources, String text) {
        int filesBefore = sources.files().size();
        Object value = sources.value(text);
        // A scalar is sent with the formula, and a new tensor would lose whether it keeps its type.
        if (!(value instanceof Tensor array)
                || array.size() == 1
                || sources.files().size() == filesBefore) {
            return value;
        }
        // Read-only, so that it cannot come to differ from its file.
        MemorySegment memory = array.segment().asReadOnly();
        originals.keySet().removeIf(known -> !known.scope().isAlive());
        originals.put(memory, new Original(Sources.absolute(text), stampOf(array, sources)));
        Tensor parts = array.parts();
        Tensor view = Tensor.strided(memory, parts.type(), parts.shape(), parts.strides(), parts.offset());
        return array.type().isComplex() ? view.asComplex() : view;
    }

    /** It gives the whole memory, and so serves for any view of the array. */
    Optional<Delivery> deliveryOf(MemorySegment memory) {
        return Optional.ofNullable(originals.get(memory));
    }

    /** Of the array that was read last. Whole seconds, since file systems keep times to different digits. */
    private static String stampOf(Tensor array, Sources sources) {
        File file = sources.files().getLast().toFile();
        return file.length() + " " + file.lastModified() / 1000 + " " + array
                + Arrays.toString(array.parts().strides()) + array.parts().offset() + " "
                + array.segment().byteSize();
    }
}
