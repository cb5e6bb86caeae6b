package org.tailfold.files;

import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.tailfold.files.edf.Edf;
import org.tailfold.files.format.Content;
import org.tailfold.files.format.Format;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.InputFormat;
import org.tailfold.files.format.OutputFormat;
import org.tailfold.files.format.Unread;
import org.tailfold.files.hdf5.Hdf5;
import org.tailfold.files.hdf5.NetCdf;
import org.tailfold.files.matlab.Mat;
import org.tailfold.files.numpy.Npy;
import org.tailfold.files.numpy.Npz;
import org.tailfold.files.parquet.Parquet;
import org.tailfold.files.table.CsvOutput;
import org.tailfold.files.table.Tables;
import org.tailfold.files.wav.Wav;

/** Every format, chosen by a file's extension or its signature. These classes leave their libraries unloaded until a file is read. */
final class Formats {
    private static final List<Format> ALL = List.of(
            new Npy(),
            new Npz(),
            new Mat(),
            new Hdf5(),
            new NetCdf(),
            new Wav(),
            new Edf(),
            new Parquet(),
            new Tables(),
            new CsvOutput());

    /** Programs give these files many names. */
    private static final Map<Content, InputFormat> UNDER_ANY_NAME = Map.of(
            Content.MAT5,
            new Mat(),
            Content.MAT73,
            new Mat(),
            Content.HDF5,
            new Hdf5(),
            Content.EDF,
            new Edf(),
            Content.PARQUET,
            new Parquet());

    /** Fewer bytes may be all that is left of a format's signature. */
    private static final int SHORTEST_TEXT = 19;

    private Formats() {}

    static boolean isKnown(String path) {
        return find(Format.class, path).isPresent();
    }

    /** By its extension if its content fits that, and else by its content. */
    static InputFormat toRead(Path path, MemorySegment file) throws FormatException {
        if (file.byteSize() == 0) {
            throw new FormatException("it is empty (truncated to 0 bytes)");
        }
        Content content = Content.of(file);
        Optional<Unread> unread = Unread.of(file);
        if (unread.isPresent()) {
            throw FormatException.notRead("it is " + unread.get().description());
        }
        Optional<InputFormat> named = find(InputFormat.class, path.toString());
        if (named.isPresent() && fits(named.get(), content, file)) {
            return named.get();
        }
        // A .mat file of plain HDF5 is Octave's, and would read wrongly.
        boolean isOctaves =
                content == Content.HDF5 && named.filter(Mat.class::isInstance).isPresent();
        if (!isOctaves && UNDER_ANY_NAME.containsKey(content)) {
            return UNDER_ANY_NAME.get(content);
        }
        String description = Unread.isOctaveText(file) ? Unread.OCTAVE.description() : content.description();
        throw new FormatException(
                named.isPresent()
                        ? "it is not what its extension says, but " + description
                        : unknown(InputFormat.class) + ". It is " + description);
    }

    private static boolean fits(InputFormat format, Content content, MemorySegment file) {
        return format.contents().contains(content) || (content == Content.TEXT && file.byteSize() < SHORTEST_TEXT);
    }

    static OutputFormat toWrite(Path path) throws FormatException {
        return find(OutputFormat.class, path.toString())
                .orElseThrow(() -> new FormatException(unknown(OutputFormat.class)));
    }

    private static String unknown(Class<? extends Format> role) {
        List<String> extensions = ALL.stream()
                .filter(role::isInstance)
                .flatMap(format -> format.extensions().stream())
                .toList();
        return "its extension names no supported format; use " + String.join(", ", extensions);
    }

    private static <F extends Format> Optional<F> find(Class<F> role, String path) {
        String lowerCase = path.toLowerCase(Locale.ROOT);
        return ALL.stream()
                .filter(role::isInstance)
                .filter(format -> format.extensions().stream().anyMatch(lowerCase::endsWith))
                .map(role::cast)
                .findFirst();
    }
}
