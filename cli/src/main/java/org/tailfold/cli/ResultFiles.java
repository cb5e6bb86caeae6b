package org.tailfold.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.tailfold.Engine;
import org.tailfold.Output;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;
import org.tailfold.cli.plot.Picture;
import org.tailfold.cli.plot.View;
import org.tailfold.files.FileException;
import org.tailfold.files.ForeignArrays;
import org.tailfold.files.OutputFile;

/** The files of {@code --out} and {@code --plot} for one run. Either may be absent. */
final class ResultFiles implements AutoCloseable {
    private final @Nullable OutputFile data;
    private final @Nullable OutputFile plot;
    private final View view;
    /** Whether only the results tell all that the data file will hold, and so all that it would destroy. */
    private final boolean checksLossLate;

    private ResultFiles(@Nullable OutputFile data, @Nullable OutputFile plot, View view, boolean checksLossLate) {
        this.view = view;
        this.data = data;
        this.plot = plot;
        this.checksLossLate = checksLossLate;
    }

    /** Null if the program has a find: to describe it may run the search, and the run would repeat it. */
    static @Nullable List<Output> describe(Engine engine, Program program, Map<String, Object> bindings) {
        return program.finds().isEmpty() ? engine.describe(program, bindings) : null;
    }

    /** Refuses what cannot be written, before the work starts. */
    static ResultFiles create(
            @Nullable Path out,
            @Nullable Path picture,
            boolean overwrite,
            View view,
            Program program,
            @Nullable List<Output> outputs,
            List<Path> inputs) {
        OutputFile plot = picture == null ? null : createPlot(picture, view, program, outputs, inputs);
        try {
            OutputFile data = out == null
                    ? null
                    : createData(out, overwrite, program, outputs == null ? null : view.inSeconds(outputs), inputs);
            return new ResultFiles(data, plot, view, !overwrite && outputs == null);
        } catch (RuntimeException | Error failure) {
            try (plot) {
                throw failure;
            }
        }
    }

    private static OutputFile createData(
            Path path, boolean overwrite, Program program, @Nullable List<Output> outputs, List<Path> inputs) {
        // First, so that --overwrite is offered only where it would help.
        OutputFile file = outputs == null
                ? OutputFile.createUnshaped(path, program.outputs(), inputs)
                : OutputFile.create(path, outputs, inputs);
        try {
            if (!overwrite) {
                refuse(
                        path,
                        outputs == null
                                ? ForeignArrays.surelyLostTo(program.outputs(), path)
                                : ForeignArrays.lostTo(outputs, path));
            }
            return file;
        } catch (RuntimeException | Error failure) {
            try (file) {
                throw failure;
            }
        }
    }

    private static void refuse(Path path, Optional<String> loss) {
        if (loss.isPresent()) {
            throw new BadArgument("cannot write " + path + ": " + loss.get()
                    + "; choose another path, or add --overwrite to replace the whole file");
        }
    }

    private static OutputFile createPlot(
            Path path, View view, Program program, @Nullable List<Output> outputs, List<Path> inputs) {
        try {
            Picture.check(path, program);
            if (outputs != null) {
                Picture.check(outputs);
            }
        } catch (IOException failure) {
            throw FileException.writing(path, failure);
        }
        return OutputFile.createWith(path, (results, file) -> Picture.write(results, view, file), inputs);
    }

    /** Tensors in the file itself, which {@link #commit} unmaps. */
    Map<String, Tensor> targets() {
        return data == null ? Map.of() : data.targets();
    }

    void commit(Results results) {
        forEach(results, file -> file.commit(view.inSeconds(results)));
    }

    /** @param taker is given each output's path, and its whole file, which is not yet in place */
    void finish(Results results, BiConsumer<Path, Path> taker) {
        forEach(results, file -> taker.accept(file.path(), file.finish(view.inSeconds(results))));
    }

    private void forEach(Results results, Consumer<OutputFile> action) {
        try {
            if (plot != null) {
                action.accept(plot);
            }
        } finally {
            // A picture that fails does not cost the results.
            if (data != null && !Thread.currentThread().isInterrupted()) {
                if (checksLossLate) {
                    refuse(data.path(), ForeignArrays.lostTo(results.outputs(), data.path()));
                }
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
