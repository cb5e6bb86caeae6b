package org.tailfold.files;

import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.tailfold.files.edf.Edf;
import org.tailfold.files.format.Content;
import org.tailfold.files.format.Format;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.InputFormat;
import org.tailfold.files.format.OutputFormat;
import org.tailfold.files.hdf5.Hdf5;
import org.tailfold.files.hdf5.NetCdf;
import org.tailfold.files.matlab.Mat;
import org.tailfold.files.numpy.Npy;
import org.tailfold.files.numpy.Npz;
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
            new Tables(),
            new CsvOutput());

    private Formats() {}

    static boolean isKnown(String path) {
        return find(Format.class, path).isPresent();
    }

    /** Programs give MATLAB's and HDF5's files many names. A .mat file of plain HDF5 is Octave's, and would read wrongly. */
    static InputFormat toRead(Path path, MemorySegment file) throws FormatException {
        Content content = Content.of(file);
        Optional<InputFormat> named = find(InputFormat.class, path.toString());
        if (named.isPresent()
                && (named.get() instanceof Mat || named.get().contents().contains(content))) {
            return named.get();
        }
        return switch (content) {
            case MAT5, MAT73 -> new Mat();
            case HDF5 -> new Hdf5();
            case EDF -> new Edf();
            default ->
                named.orElseThrow(
                        () -> new FormatException(unknown(InputFormat.class) + ". It is " + content.description()));
        };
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
