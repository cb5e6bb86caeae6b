package org.tailfold.files;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.tailfold.Results;
import org.tailfold.Tensor;
import org.tailfold.files.format.FileMemory;

/**
 * Turns values as a user types them into bindings, and holds their memory until it is closed. Data that a file holds
 * in the machine's own form is mapped, not copied. One thread reads; any may use the tensors.
 *
 * {@snippet :
 * try (Sources sources = new Sources()) {
 *     Tensor row = sources.array("data.npz:signals[0, ::2]");
 * }
 * }
 */
public final class Sources implements AutoCloseable {
    private final FileMemory memory;
    private final List<Path> files = new ArrayList<>();
    private final List<MappedInput> readInPlace = new CopyOnWriteArrayList<>();

    /** Sources that hold up to a quarter of the largest heap's size in decoded copies. */
    public Sources() {
        this(Runtime.getRuntime().maxMemory() / 4);
    }

    /** Decoded copies past this many bytes go to temporary files. */
    public Sources(long memoryLimit) {
        this.memory = new FileMemory(memoryLimit);
    }

    /**
     * A number as a {@code Long} or a {@code Double}, or a complex number, a list or a source as a {@link Tensor}.
     *
     * @throws FileException if the text or the file is at fault
     */
    public Object value(String text) {
        String literal = text.strip();
        if (Literals.isNumber(literal)) {
            return Literals.number(literal);
        }
        SourceName source = SourceName.parse(text);
        if (Formats.isKnown(source.path().toString())
                || (!text.isEmpty() && source.path().toFile().exists())) {
            return array(source);
        }
        if (literal.startsWith("[")) {
            return Literals.list(literal);
        }
        throw new FileException("'" + text + "' is not a number or a list, and there is no such file");
    }

    /**
     * The array that {@code path[:name][slice]} names.
     *
     * @throws FileException if the text or the file is at fault
     */
    public Tensor array(String source) {
        return array(SourceName.parse(source));
    }

    /** The same value for a process with another working folder: a source gets an absolute path. */
    public static String absolute(String text) {
        File file = Literals.isNumber(text.strip())
                ? null
                : SourceName.parse(text).path().toFile();
        return file != null && file.isFile() && !file.isAbsolute()
                ? Path.of("").toAbsolutePath() + File.separator + text
                : text;
    }

    /** The files read so far, which no output may replace. */
    public List<Path> files() {
        return List.copyOf(files);
    }

    /**
     * Runs something that reads the tensors, such as a formula, and gives its result.
     *
     * @throws FileException if a file that is read in place has shrunk, whether or not the reading failed
     */
    public <T extends @Nullable Object> T guard(Supplier<T> use) {
        T result;
        try {
            result = use.get();
        } catch (RuntimeException | InternalError failure) {
            readInPlace.forEach(input -> input.requireIntact(isMemoryFault(failure)));
            throw failure;
        }
        try {
            readInPlace.forEach(input -> input.requireIntact(false));
            return result;
        } catch (FileException shrunk) {
            if (result instanceof Results results) {
                results.close();
            }
            throw shrunk;
        }
    }

    private static boolean isMemoryFault(@Nullable Throwable failure) {
        return failure != null && (failure instanceof InternalError || isMemoryFault(failure.getCause()));
    }

    @Override
    public void close() {
        memory.close();
    }

    private Tensor array(SourceName source) {
        try {
            MappedInput input = MappedInput.of(source.path());
            InputFile file = InputFile.open(source.path(), memory);
            Tensor array = read(file, source, input);
            files.add(source.path());
            if (file.bytes().asOverlappingSlice(array.segment()).isPresent()) {
                readInPlace.add(input);
            }
            return array;
        } catch (IOException failure) {
            throw FileException.reading(source.path(), failure);
        }
    }

    private static Tensor read(InputFile file, SourceName source, MappedInput input) throws IOException {
        Tensor array;
        try {
            array = file.read(source);
        } catch (IOException | RuntimeException | InternalError failure) {
            input.requireIntact(isMemoryFault(failure));
            throw failure;
        }
        input.requireIntact(false);
        return array;
    }
}
