package org.tailfold.cli;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import org.tailfold.files.ArrayInfo;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "info",
        description = "Lists a file's arrays with their types and shapes, and says why any cannot be read.",
        footer = "  tailfold info data.mat")
final class InfoCommand implements Runnable {
    @Spec
    private CommandSpec command = CommandSpec.create();

    @Parameters(paramLabel = "FILE", description = "An .npy, .npz, .mat, HDF5, netCDF-4 or WAV file, or a table.")
    private Path file = Path.of("");

    @Override
    public void run() {
        PrintWriter out = command.commandLine().getOut();
        List<ArrayInfo> arrays = ArrayInfo.list(file);
        if (arrays.isEmpty()) {
            out.println("no arrays");
        }
        int width =
                arrays.stream().mapToInt(array -> name(array).length()).max().orElse(0);
        for (ArrayInfo array : arrays) {
            out.println(name(array) + " ".repeat(width - name(array).length() + 2) + printable(describe(array)));
        }
    }

    private static String name(ArrayInfo array) {
        return array.name().isEmpty() ? "(whole file)" : printable(array.name());
    }

    private static String describe(ArrayInfo array) {
        return array.whyUnreadable()
                .map(why -> "cannot be read: " + why)
                .orElseGet(() ->
                        array.type().orElseThrow().toString() + array.shape().orElseThrow());
    }

    /** A file's names must not steer the terminal. */
    private static String printable(String text) {
        return text.replaceAll("\\p{Cc}", "?");
    }
}
