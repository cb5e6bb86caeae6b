package org.tailfold.cli.batch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.tailfold.files.FileException;
import org.tailfold.files.format.PartialFile;

/**
 * The record of which dataset and recipe each output came from: a file in the outputs' folder, with a line for each.
 * A line is added before its output is put in place, and counts only while the output has the size and the time that
 * it gives. So a kill at any moment leaves no output without a line, and no line that vouches for another file.
 */
final class Ledger {
    private static final String FILE = ".tailfold-batch";
    private static final String VERSION = "1";
    private static final String ENCODED = "((?:[\\w.*+-]|%\\p{XDigit}{2})++)";
    private static final Pattern LINE =
            Pattern.compile(VERSION + " " + ENCODED + " (\\S+ \\S+) " + ENCODED + " (\\p{XDigit}{64})");

    record Entry(String output, String stamp, String dataset, String recipe) {
        private String line() {
            return String.join(" ", VERSION, encode(output), stamp, encode(dataset), recipe) + "\n";
        }
    }

    private final Map<Path, Map<String, Entry>> atStart = new HashMap<>();
    private final Set<Path> tidied = new HashSet<>();

    /** What an earlier batch recorded of a file that is still as it left it. */
    Optional<Entry> entryOf(Path output) {
        Path ledger = beside(output);
        try {
            if (!atStart.containsKey(ledger)) {
                atStart.put(ledger, entriesThatHold(ledger, read(ledger)));
            }
            return Optional.ofNullable(atStart.getOrDefault(ledger, Map.of())
                    .get(output.getFileName().toString()));
        } catch (IOException failure) {
            throw FileException.reading(ledger, failure);
        }
    }

    /** @param whole the file that is about to be renamed to the output */
    synchronized void add(Path output, Path whole, Dataset dataset) throws IOException {
        Path ledger = beside(output);
        if (tidied.add(ledger)) {
            tidy(ledger);
        }
        Entry entry = new Entry(output.getFileName().toString(), stamp(whole), dataset.name(), dataset.recipe());
        Files.writeString(ledger, entry.line(), CREATE, APPEND);
    }

    static Path beside(Path output) {
        return output.toAbsolutePath().resolveSibling(FILE);
    }

    /** Drops the lines that no longer count, and one that a crash cut short. */
    private static void tidy(Path ledger) throws IOException {
        String text = read(ledger);
        String kept =
                entriesThatHold(ledger, text).values().stream().map(Entry::line).collect(Collectors.joining());
        if (!kept.equals(text)) {
            try (PartialFile partial = PartialFile.replacing(ledger, List.of())) {
                Files.writeString(partial.path(), kept);
                partial.finish();
                partial.putInPlace();
            }
        }
    }

    private static String read(Path ledger) throws IOException {
        return Files.exists(ledger) ? Files.readString(ledger, ISO_8859_1) : "";
    }

    private static Map<String, Entry> entriesThatHold(Path ledger, String text) throws IOException {
        Map<String, Entry> entries = new LinkedHashMap<>();
        for (Matcher line :
                text.lines().map(LINE::matcher).filter(Matcher::matches).toList()) {
            Entry entry = new Entry(decode(line.group(1)), line.group(2), decode(line.group(3)), line.group(4));
            Path output = ledger.resolveSibling(entry.output());
            if (Files.isRegularFile(output) && stamp(output).equals(entry.stamp())) {
                entries.put(entry.output(), entry);
            }
        }
        return entries;
    }

    /** What a rename keeps. */
    private static String stamp(Path file) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
        return attributes.size() + " " + attributes.lastModifiedTime();
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }

    private static String decode(String text) {
        return URLDecoder.decode(text, UTF_8);
    }
}
