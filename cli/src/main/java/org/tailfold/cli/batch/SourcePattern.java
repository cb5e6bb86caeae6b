package org.tailfold.cli.batch;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.tailfold.files.FileException;

/**
 * A source with {@code {name}} in it.
 *
 * @param selector the {@code :array} and the slice that follow the file
 * @param names those for which the file exists; none if only the selector holds {@code {name}}
 */
record SourcePattern(Template file, Template selector, List<String> names) {
    private static final Pattern NAME_IN_BRACKETS = Pattern.compile("\\[[^]]*\\{name}");

    /** A path may hold colons and brackets itself, so it is the longest start of the text that matches a file. */
    static SourcePattern match(String text) {
        for (int end = text.length(); end > 0; end--) {
            if (end == text.length() || text.charAt(end) == ':' || text.charAt(end) == '[') {
                Template file = new Template(text.substring(0, end));
                List<String> names = Template.isIn(file.text()) ? namesOf(file) : List.of();
                if (!names.isEmpty() || new File(file.text()).isFile()) {
                    String selector = text.substring(end);
                    if (NAME_IN_BRACKETS.matcher(selector).find()) {
                        throw new BatchException("{name} cannot stand in a slice, as it does in '" + text + "'");
                    }
                    return new SourcePattern(file, new Template(selector), names);
                }
            }
        }
        throw new BatchException("no file matches '" + text + "'" + Template.remarkOnBraces(text));
    }

    /** The slice of everything keeps brackets at the end of a name from being read as a slice. */
    String source(String name) {
        return file.fill(name) + selector.fill(name) + (selector.text().endsWith(Template.NAME) ? "[...]" : "");
    }

    /** Lists the folder of the first part of the path that holds {@code {name}}. */
    private static List<String> namesOf(Template file) {
        String text = file.text();
        int first = text.indexOf(Template.NAME);
        int start = text.lastIndexOf('/', first) + 1;
        int end = text.indexOf('/', first);
        Path folder = Path.of(text.substring(0, start));
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        Pattern entry = regex(text.substring(start, end < 0 ? text.length() : end));
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.map(path -> entry.matcher(path.getFileName().toString()))
                    .filter(Matcher::matches)
                    .map(match -> match.group("name"))
                    .filter(name -> isFile(file, name))
                    .toList();
        } catch (IOException failure) {
            throw FileException.reading(folder, failure);
        } catch (UncheckedIOException failure) {
            throw FileException.reading(folder, new IOException(failure.getMessage(), failure));
        }
    }

    /** As in a shell, a hidden file matches only a pattern that starts with a dot. */
    private static Pattern regex(String part) {
        String[] literals = part.split(Pattern.quote(Template.NAME), -1);
        StringBuilder regex = new StringBuilder(literals[0].isEmpty() ? "(?!\\.)" : Pattern.quote(literals[0]));
        for (int i = 1; i < literals.length; i++) {
            regex.append(i == 1 ? "(?<name>.+)" : "\\k<name>").append(Pattern.quote(literals[i]));
        }
        return Pattern.compile(regex.toString(), Pattern.DOTALL);
    }

    /**
     * A broken link counts, and so does a name that is not valid text, so that they fail by name rather than go
     * missing.
     */
    private static boolean isFile(Template file, String name) {
        Path path = file.path(name);
        return Files.isRegularFile(path)
                || (Files.isSymbolicLink(path) && !Files.exists(path))
                || name.contains("\uFFFD");
    }
}
