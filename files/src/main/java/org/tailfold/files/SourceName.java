package org.tailfold.files;

import java.io.File;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The parts of {@code path[:name][slice]}. */
record SourceName(Path path, Optional<String> array, Optional<Slice> slice) {
    /** Other brackets belong to the name, as in {@code table.csv:speed [m/s]}. */
    private static final Pattern SLICE_AFTER_NAME = Pattern.compile("\\[[-+\\d\\s:,.]+]$");

    static SourceName parse(String text) {
        int end = endOfPath(text);
        Path path = path(text.substring(0, end));
        String rest = text.substring(end);
        if (!rest.startsWith(":")) {
            return new SourceName(
                    path, Optional.empty(), rest.isEmpty() ? Optional.empty() : Optional.of(new Slice(rest)));
        }
        Matcher slice = SLICE_AFTER_NAME.matcher(rest);
        return slice.find()
                ? new SourceName(
                        path, Optional.of(rest.substring(1, slice.start())), Optional.of(new Slice(slice.group())))
                : new SourceName(path, Optional.of(rest.substring(1)), Optional.empty());
    }

    /** A path may hold colons and brackets itself, so it is the longest start of the text that is a file. */
    private static int endOfPath(String text) {
        List<Integer> ends = IntStream.rangeClosed(1, text.length())
                .filter(end -> end == text.length() || text.charAt(end) == ':' || text.charAt(end) == '[')
                .boxed()
                .toList();
        return ends.reversed().stream()
                .filter(end -> new File(text.substring(0, end)).isFile())
                .findFirst()
                .or(() -> ends.stream()
                        .filter(end -> Formats.isKnown(text.substring(0, end)))
                        .findFirst())
                .or(() -> ends.reversed().stream()
                        .filter(end -> new File(text.substring(0, end)).isDirectory())
                        .findFirst())
                .orElse(text.length());
    }

    private static Path path(String text) {
        try {
            return Path.of(text);
        } catch (InvalidPathException invalid) {
            throw new FileException("'" + text + "' is not a path: " + invalid.getReason());
        }
    }
}
