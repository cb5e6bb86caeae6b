package org.tailfold.cli.session;

import static java.nio.channels.FileChannel.MapMode.READ_ONLY;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.tailfold.ElementType.BOOL;
import static org.tailfold.ElementType.C128;
import static org.tailfold.ElementType.C64;
import static org.tailfold.ElementType.F32;
import static org.tailfold.ElementType.F64;
import static org.tailfold.ElementType.I16;
import static org.tailfold.ElementType.I32;
import static org.tailfold.ElementType.I64;
import static org.tailfold.ElementType.I8;
import static org.tailfold.ElementType.U16;
import static org.tailfold.ElementType.U32;
import static org.tailfold.ElementType.U64;
import static org.tailfold.ElementType.U8;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.TreeMap;
import org.tailfold.ElementType;
import org.tailfold.Tensor;
import org.tailfold.files.FileException;
import org.tailfold.files.format.ArrayEncoding;
import org.tailfold.files.format.DiskSpace;

/**
 * A folder that only this user may enter, with the files {@code inputs} and {@code outputs}. Each holds column-major
 * arrays, one after another, at multiples of {@link #ALIGNMENT}. They stay mapped between calls, since a file's new pages
 * cost more than the copy into them.
 */
final class SharedFolder {
    /** By their numbers in requests and replies. */
    static final List<ElementType> TYPES = List.of(F64, F32, I8, I16, I32, I64, U8, U16, U32, U64, BOOL, C128, C64);

    static final int ALIGNMENT = 64;

    private final Path path;
    private final MappedFile inputs;
    private final MappedFile outputs;

    SharedFolder(Path parent) {
        try {
            this.path = Files.createTempDirectory(parent.toAbsolutePath(), "tailfold-");
            this.inputs = new MappedFile(Files.createFile(path.resolve("inputs")));
            this.outputs = new MappedFile(Files.createFile(path.resolve("outputs")));
        } catch (IOException failure) {
            throw FileException.writing(parent, failure);
        }
    }

    /** A complex array's real parts all come before its imaginary parts. */
    static Tensor view(ArrayEncoding array, MemorySegment memory) {
        return array.type().isComplex() ? array.viewApart(memory, array.bytes() / 2) : array.view(memory);
    }

    static ArrayEncoding encoding(ElementType type, List<Long> shape) {
        return new ArrayEncoding(type, ByteOrder.nativeOrder(), shape, true);
    }

    Path path() {
        return path;
    }

    /** The bytes of each array that the client wrote. */
    List<MemorySegment> inputs(Collection<ArrayEncoding> arrays) {
        long bytes = span(arrays);
        if (bytes > inputs.memory.byteSize()) {
            try (FileChannel file = FileChannel.open(inputs.path, READ)) {
                inputs.unmap();
                inputs.memory = file.map(READ_ONLY, 0, bytes, inputs.arena);
            } catch (IOException failure) {
                throw FileException.reading(inputs.path, failure);
            }
        }
        return inputs.cut(arrays);
    }

    /** Room for each array that the client will read. */
    List<MemorySegment> outputs(Collection<ArrayEncoding> arrays) {
        long bytes = span(arrays);
        if (bytes > outputs.memory.byteSize()) {
            outputs.unmap();
            try (FileChannel file = FileChannel.open(outputs.path, READ, WRITE, TRUNCATE_EXISTING)) {
                outputs.memory = DiskSpace.reserveAndMap(file, path, bytes, new TreeMap<>(), outputs.arena);
            } catch (IOException failure) {
                throw FileException.writing(outputs.path, failure);
            }
        }
        return outputs.cut(arrays);
    }

    /** {@code Long.MAX_VALUE} if it is larger. */
    private static long span(Collection<ArrayEncoding> arrays) {
        try {
            long bytes = 0;
            for (ArrayEncoding array : arrays) {
                bytes = Math.addExact(bytes, padded(array));
            }
            return bytes;
        } catch (ArithmeticException overflow) {
            return Long.MAX_VALUE;
        }
    }

    private static long padded(ArrayEncoding array) {
        return Math.addExact(array.bytes(), ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    }

    /** Gives the files' space back. */
    void empty() {
        unmap();
        for (MappedFile file : List.of(inputs, outputs)) {
            try {
                Files.write(file.path, new byte[0], TRUNCATE_EXISTING);
            } catch (IOException failure) {
                throw FileException.writing(file.path, failure);
            }
        }
    }

    void unmap() {
        inputs.unmap();
        outputs.unmap();
    }

    void remove() {
        for (Path each : List.of(inputs.path, outputs.path, path)) {
            try {
                Files.deleteIfExists(each);
            } catch (IOException failure) {
                throw FileException.writing(each, failure);
            }
        }
    }

    @SuppressWarnings("MustBeClosedChecker") // unmap closes the arena.
    private static final class MappedFile {
        private static final MemorySegment NOTHING = MemorySegment.ofArray(new byte[0]);

        final Path path;
        Arena arena = Arena.ofShared();
        MemorySegment memory = NOTHING;

        MappedFile(Path path) {
            this.path = path;
        }

        List<MemorySegment> cut(Collection<ArrayEncoding> arrays) {
            List<MemorySegment> parts = new ArrayList<>();
            long at = 0;
            for (ArrayEncoding array : arrays) {
                parts.add(memory.asSlice(at, array.bytes()));
                at += padded(array);
            }
            return parts;
        }

        void unmap() {
            memory = NOTHING;
            arena.close();
            arena = Arena.ofShared();
        }
    }
}
