package org.tailfold.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.Results;
import org.tailfold.cli.plot.View;
import org.tailfold.files.FileException;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.PartialFile;

/** Where results go: {@code --out}, {@code --plot}, {@code --json} and {@code --overwrite}; and how they are shown. */
record Delivery(@Nullable Path out, @Nullable Path plot, boolean json, boolean overwrite, View view) {
    List<Path> files() {
        return Stream.of(out, plot).filter(Objects::nonNull).toList();
    }

    void requireFitForCheckpoint(Path checkpoint, List<Path> inputs) {
        try {
            PartialFile.requireReplaceable(checkpoint, inputs);
            for (Path output : files()) {
                if (isSame(checkpoint, output)) {
                    throw new FormatException("it is an output too; give the checkpoint a file of its own");
                }
            }
        } catch (IOException failure) {
            throw FileException.writing(checkpoint, failure);
        }
    }

    /** Neither need exist yet. */
    private static boolean isSame(Path a, Path b) throws IOException {
        return (Files.exists(a) && Files.exists(b))
                ? Files.isSameFile(a, b)
                : a.toFile().getCanonicalFile().equals(b.toFile().getCanonicalFile());
    }

    boolean printsTable() {
        return !json && out == null;
    }

    void print(Results results, PrintWriter stdout) {
        if (json) {
            Json.print(results, stdout);
        } else if (printsTable()) {
            ShortTable.print(view.inSeconds(results), stdout);
        }
    }
}
