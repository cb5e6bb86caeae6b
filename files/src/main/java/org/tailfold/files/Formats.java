package org.tailfold.files;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.tailfold.files.format.Format;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.InputFormat;
import org.tailfold.files.format.OutputFormat;
import org.tailfold.files.numpy.Npy;
import org.tailfold.files.numpy.Npz;

/** Every format, chosen by a file's extension. */
final class Formats {
    private static final List<Format> ALL = List.of(new Npy(), new Npz());

    private Formats() {}

    static boolean isKnown(String path) {
        return find(Format.class, path).isPresent();
    }

    static InputFormat toRead(Path path) throws FormatException {
        return require(InputFormat.class, path);
    }

    static OutputFormat toWrite(Path path) throws FormatException {
        return require(OutputFormat.class, path);
    }

    private static <F extends Format> F require(Class<F> role, Path path) throws FormatException {
        return find(role, path.toString()).orElseThrow(() -> {
            List<String> extensions = ALL.stream()
                    .filter(role::isInstance)
                    .flatMap(format -> format.extensions().stream())
                    .toList();
            return new FormatException("its extension names no supported format; use " + String.join(", ", extensions));
        });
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
