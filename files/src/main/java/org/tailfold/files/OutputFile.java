package org.tailfold.files;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.tailfold.Output;
import org.tailfold.Results;
import org.tailfold.Tensor;
import org.tailfold.files.format.OutputFormat;
import org.tailfold.files.format.PartialFile;

/**
 * Writes results whole or not at all, in the format that the path's extension names. The data goes to a temporary
 * file beside the path, which {@link #commit} renames and {@link #close} otherwise removes. Every failure is a
 * {@link FileException}.
 */
public final class OutputFile implements AutoCloseable {
    /** Writes results in a format of the caller's own. */
    public interface Encoder {
        /** The file exists, and is empty. */
        void write(Results results, Path file) throws IOException;
    }

    private final Path path;
    private final PartialFile partial;
    private final OutputFormat.Writer writer;

    private OutputFile(Path path, PartialFile partial, OutputFormat.Writer writer) {
        this.path = path;
        this.partial = partial;
        this.writer = writer;
    }

    /** Call it before the run: it refuses what the format cannot hold, and a path that is one of the inputs. */
    public static OutputFile create(Path path, List<Output> outputs, Collection<Path> inputs) {
        try {
            OutputFormat format = Formats.toWrite(path);
            format.checkNames(outputs.stream().map(Output::name).toList());
            format.check(outputs);
            PartialFile partial = PartialFile.replacing(path, inputs);
            return new OutputFile(path, partial, format.writer(outputs, partial));
        } catch (IOException failure) {
            throw FileException.writing(path, failure);
        }
    }

    /**
     * As {@link #create}, where the outputs' shapes would take a search to learn. There are no {@link #targets}, and
     * what their names do not rule out is refused only by {@link #commit}.
     */
    public static OutputFile createUnshaped(Path path, List<String> names, Collection<Path> inputs) {
        try {
            OutputFormat format = Formats.toWrite(path);
            format.checkNames(names);
            PartialFile partial = PartialFile.replacing(path, inputs);
            return new OutputFile(path, partial, results -> {
                format.check(results.outputs());
                format.writer(results.outputs(), partial).write(results);
            });
        } catch (IOException failure) {
            throw FileException.writing(path, failure);
        }
    }

    /** As {@link #createUnshaped}, with the caller's format in place of the one that the extension names. */
    public static OutputFile createWith(Path path, Encoder encoder, Collection<Path> inputs) {
        try {
            PartialFile partial = PartialFile.replacing(path, inputs);
            return new OutputFile(path, partial, results -> encoder.write(results, partial.path()));
        } catch (IOException failure) {
            throw FileException.writing(path, failure);
        }
    }

    /** Tensors that lie in the file. A run that takes them as its outputs needs no memory for those. */
    public Map<String, Tensor> targets() {
        try {
            return writer.targets();
        } catch (IOException failure) {
            throw FileException.writing(path, failure);
        }
    }

    /** Writes what is not in the file yet and puts it in place. The {@link #targets} are no longer valid. */
    public void commit(Results results) {
        try {
            write(results);
            partial.putInPlace();
        } catch (IOException failure) {
            throw FileException.writing(path, failure);
        }
    }

    /**
     * As {@link #commit}, but it stops short of the rename, for a caller that records the file first or runs in another
     * process. The caller then passes the result to {@link #putInPlace}, or deletes it.
     *
     * @return a hidden file beside the path, with the size and the time that the output will have
     */
    public Path finish(Results results) {
        try {
            write(results);
            return partial.handOver();
        } catch (IOException failure) {
            throw FileException.writing(path, failure);
        }
    }

    /** Renames what {@link #finish} gave to the path of its output. */
    public static void putInPlace(Path whole, Path output) {
        try {
            PartialFile.putInPlace(whole, output);
        } catch (IOException failure) {
            throw FileException.writing(output, failure);
        }
    }

    public Path path() {
        return path;
    }

    private void write(Results results) throws IOException {
        writer.write(results);
        partial.finish();
    }

    @Override
    public void close() {
        try {
            partial.close();
        } catch (IOException failure) {
            throw FileException.writing(path, failure);
        }
    }
}
