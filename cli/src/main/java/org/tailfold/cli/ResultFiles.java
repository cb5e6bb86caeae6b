package org.tailfold.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.tailfold.Engine;
import org.tailfold.Output;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;
import org.tailfold.cli.plot.Picture;
import org.tailfold.files.FileException;
import org.tailfold.files.OutputFile;

/** The files of {@code --out} and {@code --plot} for one run. Either may be absent. */
final class ResultFiles implements AutoCloseable {
    private final @Nullable OutputFile data;
    private final @Nullable OutputFile plot;

    private ResultFiles(@Nullable OutputFile data, @Nullable OutputFile plot) {
        this.data = data;
        this.plot = plot;
    }

    /** Null if the program has a find: to describe it may run the search, and the run would repeat it. */
    static @Nullable List<Output> describe(Engine engine, Program program, Map<String, Object> bindings) {
        return program.finds().isEmpty() ? engine.describe(program, bindings) : null;
    }

    /** Refuses what cannot be written, before the work starts. */
    static ResultFiles create(
            @Nullable Path out,
            @Nullable Path picture,
            Program program,
            @Nullable List<Output> outputs,
            List<Path> inputs) {
        OutputFile plot = picture == null ? null : createPlot(picture, program, outputs, inputs);
        try {
            if (out == null) {
                return new ResultFiles(null, plot);
            }
            return new ResultFiles(
                    outputs == null
                            ? OutputFile.createUnshaped(out, program.outputs(), inputs)
                            : OutputFile.create(out, outputs, inputs),
                    plot);
        } catch (RuntimeException | Error failure) {
            try (plot) {
                throw failure;
            }
        }
    }

    private static OutputFile createPlot(
            Path path, Program program, @Nullable List<Output> outputs, List<Path> inputs) {
        try {
            Picture.check(path, program);
            if (outputs != null) {
                Picture.check(outputs);
            }
        } catch (IOException failure) {
            throw FileException.writing(path, failure);
        }
        return OutputFile.createWith(path, Picture::write, inputs);
    }

    /** Tensors in the file itself, which {@link #commit} unmaps. */
    Map<String, Tensor> targets() {
        return data == null ? Map.of() : data.targets();
    }

    void commit(Results results) {
        forEach(file -> file.commit(results));
    }

    /** @param taker is given each output's path, and its whole file, which is not yet in place */
    void finish(Results results, BiConsumer<Path, Path> taker) {
        forEach(file -> taker.accept(file.path(), file.finish(results)));
    }

    private void forEach(Consumer<OutputFile> action) {
        try {
            if (plot != null) {
                action.accept(plot);
            }
        } finally {
            // A picture that fails does not cost the results.
            if (data != null && !Thread.currentThread().isInterrupted()) {
                action.accept(data);
            }
        }
        Interruption.check();
    }

    @Override
    public void close() {
        try (plot) {
            if (data != null) {
                data.close();
            }
        }
    }
}
