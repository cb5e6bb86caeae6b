package org.tailfold.files;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.tailfold.Output;
import org.tailfold.files.format.Content;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.OutputFormat;
import org.tailfold.files.format.SavedArray;
import org.tailfold.files.format.StoredArray;
import org.tailfold.files.format.Unread;

/** Tells what an output would destroy of a .mat, .npz or HDF5 file that another program wrote or added to. */
public final class ForeignArrays {

    private ForeignArrays() {}

    /**
     * The loss in words, such as "it holds a, b, which ...". It is empty if the outputs replace every such array.
     *
     * @throws FileException if the outputs cannot be written to that path
     */
    public static Optional<String> lostTo(List<Output> outputs, Path path) {
        try {
            if (!isForeign(path)) {
                return Optional.empty();
            }
            Set<String> written =
                    SavedArray.withAxes(outputs).stream().map(SavedArray::name).collect(Collectors.toSet());
            return loss(path, written::contains);
        } catch (IOException failure) {
            throw FileException.writing(path, failure);
        }
    }

    /** As {@link #lostTo}, from the outputs' names alone. It leaves out arrays that are named as their axes may be. */
    public static Optional<String> surelyLostTo(List<String> outputs, Path path) {
        try {
            return isForeign(path)
                    ? loss(path, name -> outputs.stream().anyMatch(output -> (name + "_").startsWith(output + "_")))
                    : Optional.empty();
        } catch (IOException failure) {
            throw FileException.writing(path, failure);
        }
    }

    private static boolean isForeign(Path path) throws IOException {
        OutputFormat format = Formats.toWrite(path);
        try (FileMemory memory = new FileMemory(0)) {
            return Files.isRegularFile(path) && Files.isReadable(path) && format.mayLoseArraysOf(memory.map(path));
        }
    }

    private static boolean holdsNoArrays(MemorySegment file) {
        return Unread.of(file)
                .map(Set.of(Unread.HTML, Unread.LFS_POINTER)::contains)
                .orElse(Set.of(Content.TEXT, Content.UNKNOWN).contains(Content.of(file)) && !Unread.isOctaveText(file));
    }

    private static Optional<String> loss(Path path, Predicate<String> isWritten) throws IOException {
        try (FileMemory memory = new FileMemory(0)) {
            InputFile file = InputFile.open(path, memory);
            try {
                List<StoredArray> lost = file.arrays().stream()
                        .filter(array -> !isWritten.test(array.name()))
                        .toList();
                return lost.isEmpty()
                        ? Optional.empty()
                        : Optional.of("another program wrote it, and it holds " + InputFile.names(lost)
                                + ", which this run does not write");
            } catch (FormatException _) {
                return holdsNoArrays(file.bytes())
                        ? Optional.empty()
                        : Optional.of("another program wrote it, and its arrays cannot be listed, so any may be lost");
            }
        }
    }
}
