package org.tailfold.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.tailfold.Output;
import org.tailfold.Program;
import org.tailfold.cli.batch.Template;
import org.tailfold.cli.plot.View;
import org.tailfold.files.FileException;

/** The paths of one dataset's result files. */
record DatasetFiles(@Nullable Path out, @Nullable Path plot, boolean overwrite, View view) {
    DatasetFiles(Delivery templates, String name) {
        this(fill(templates.out(), name), fill(templates.plot(), name), templates.overwrite(), templates.view());
    }

    /** Tries the file names in a temporary folder, so that a wrong format is one error and not one for each dataset. */
    void checkFormats(Program program) {
        try {
            Path folder = Files.createTempDirectory("tailfold");
            try {
                ResultFiles.create(within(folder, out), within(folder, plot), overwrite, view, program, null, List.of())
                        .close();
            } catch (FileException fault) {
                throw new BadArgument(String.valueOf(fault.getMessage()).replace(folder + "/", ""), fault);
            } finally {
                Files.delete(folder);
            }
        } catch (IOException failure) {
            throw FileException.writing(Path.of(System.getProperty("java.io.tmpdir")), failure);
        }
    }

    /** Makes their folders too. */
    ResultFiles create(Program program, @Nullable List<Output> outputs) {
        makeFolder(out);
        makeFolder(plot);
        return ResultFiles.create(out, plot, overwrite, view, program, outputs, List.of());
    }

    private static void makeFolder(@Nullable Path file) {
        if (file != null && !Files.exists(file.resolveSibling(""))) {
            try {
                Files.createDirectories(file.resolveSibling(""));
            } catch (IOException failure) {
                throw FileException.writing(file, failure);
            }
        }
    }

    private static @Nullable Path within(Path folder, @Nullable Path file) {
        return file == null ? null : folder.resolve(file.getFileName());
    }

    private static @Nullable Path fill(@Nullable Path template, String name) {
        return template == null ? null : new Template(template.toString()).path(name);
    }
}
