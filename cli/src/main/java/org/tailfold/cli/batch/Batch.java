package org.tailfold.cli.batch;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.tailfold.files.FileException;
import org.tailfold.files.OutputFile;
import org.tailfold.files.format.PartialFile;

/** The datasets that some sources with {@code {name}} match, and their outputs. */
public final class Batch {
    private final Map<String, SourcePattern> patterns = new TreeMap<>();
    private final List<Template> outputs;
    private final NavigableSet<String> names = new TreeSet<>();
    private final Ledger ledger = new Ledger();

    /** Finds the files, and reads none of them. */
    public Batch(Map<String, String> sourcesByBinding, List<Template> outputs) {
        this.outputs = outputs;
        sourcesByBinding.forEach((binding, source) -> patterns.put(binding, SourcePattern.match(source)));
        for (SourcePattern pattern : patterns.values()) {
            pattern.names().stream()
                    .filter(name -> !isEarlierOutput(pattern.file().path(name), name))
                    .forEach(names::add);
        }
        dropMatchesOfOtherBindings();
        if (names.isEmpty()) {
            throw new BatchException(
                    patterns.values().stream()
                                    .allMatch(pattern -> pattern.names().isEmpty())
                            ? "{name} must be in the path of at least one source"
                            : "only this batch's own outputs match " + String.join(", ", sourcesByBinding.values()));
        }
    }

    public Map<String, String> firstSources() {
        return sourcesOf(names.getFirst());
    }

    /**
     * In the order of their names.
     *
     * @param settings the formula, and all other text that shapes the results
     * @param sharedInputs the files that every dataset reads
     * @param otherInputs more files that no output may replace
     */
    public List<Dataset> datasets(List<String> settings, List<Path> sharedInputs, List<Path> otherInputs) {
        List<String> shared = new ArrayList<>(settings);
        sharedInputs.stream().map(Batch::stamp).sorted().forEach(shared::add);
        List<Path> inputs = new ArrayList<>(sharedInputs);
        inputs.addAll(otherInputs);
        names.forEach(name -> inputs.addAll(filesOf(name)));
        Set<Object> taken =
                inputs.stream().filter(Files::exists).map(Batch::identity).collect(Collectors.toSet());
        String sharedDigest = Digest.of(shared);
        return names.stream().map(name -> dataset(name, sharedDigest, taken)).toList();
    }

    /** The size of the largest dataset's own files. */
    public long mostInputBytes() {
        return names.stream()
                .mapToLong(name -> filesOf(name).stream()
                        .mapToLong(file -> file.toFile().length())
                        .sum())
                .max()
                .orElse(0);
    }

    /** Whether it has outputs, and an earlier run made them all by the same recipe. */
    public boolean isDone(Dataset dataset) {
        return !outputs.isEmpty()
                && dataset.refusal() == null
                && outputs.stream()
                        .allMatch(output -> ledger.entryOf(output.path(dataset.name()))
                                .filter(entry -> entry.recipe().equals(dataset.recipe()))
                                .isPresent());
    }

    /** Records an output's whole file, and puts it in place. If either fails, the file is deleted. */
    public void commit(Dataset dataset, Path output, Path whole) {
        try (Closeable _ = () -> Files.deleteIfExists(whole)) {
            ledger.add(output, whole, dataset);
            OutputFile.putInPlace(whole, output);
        } catch (IOException failure) {
            throw FileException.writing(output, failure);
        }
    }

    /** Removes the partial files that a killed run of these datasets left. */
    public void removeLeftovers(List<Dataset> datasets) {
        PartialFile.removeLeftovers(datasets.stream()
                .filter(dataset -> dataset.refusal() == null)
                .flatMap(dataset -> outputs.stream().map(output -> output.path(dataset.name())))
                .flatMap(output -> Stream.of(output, Ledger.beside(output)))
                .collect(Collectors.toSet()));
    }

    private Dataset dataset(String name, String sharedDigest, Set<Object> taken) {
        try {
            if (name.equals(".") || name.equals("..")) {
                throw new BatchException("a dataset cannot have this name, which means a folder in a path");
            }
            List<String> recipe = new ArrayList<>(List.of(sharedDigest));
            patterns.forEach((binding, pattern) -> recipe.addAll(List.of(
                    binding,
                    stamp(pattern.file().path(name)),
                    pattern.selector().fill(name))));
            outputs.forEach(output -> requireNoInput(output.path(name), taken));
            return new Dataset(name, sourcesOf(name), Digest.of(recipe), null);
        } catch (FileException | BatchException refusal) {
            return new Dataset(name, Map.of(), "", refusal);
        }
    }

    private static void requireNoInput(Path output, Set<Object> taken) {
        if (Files.exists(output) && taken.contains(identity(output))) {
            throw new BatchException("cannot write " + output
                    + ": it is an input of the batch, and an output never overwrites an input");
        }
    }

    /** With {@code {name}.npy} in and {@code {name}-sum.npy} out, a second run finds its outputs among the matches. */
    private boolean isEarlierOutput(Path file, String name) {
        return ledger.entryOf(file)
                .map(Ledger.Entry::dataset)
                .filter(maker -> !maker.equals(name))
                .filter(maker -> outputs.stream()
                        .map(output -> output.path(maker))
                        .anyMatch(output ->
                                Files.exists(output) && identity(output).equals(identity(file))))
                .isPresent();
    }

    /** With {@code {name}.npy} and {@code {name}-ref.npy}, the file a-ref.npy is part of a, and no dataset itself. */
    private void dropMatchesOfOtherBindings() {
        Set<Path> used = new HashSet<>();
        List<String> incomplete = new ArrayList<>();
        for (String name : names) {
            if (filesOf(name).stream().allMatch(Files::exists)) {
                filesOf(name).forEach(file -> used.add(plain(file)));
            } else {
                incomplete.add(name);
            }
        }
        for (String name : incomplete) {
            if (patterns.values().stream()
                    .filter(pattern -> pattern.names().contains(name))
                    .allMatch(pattern -> used.contains(plain(pattern.file().path(name))))) {
                names.remove(name);
            }
        }
    }

    private List<Path> filesOf(String name) {
        return patterns.values().stream()
                .map(pattern -> pattern.file().path(name))
                .toList();
    }

    private Map<String, String> sourcesOf(String name) {
        Map<String, String> sources = new LinkedHashMap<>();
        patterns.forEach((binding, pattern) -> sources.put(binding, pattern.source(name)));
        return sources;
    }

    private static Path plain(Path file) {
        return file.toAbsolutePath().normalize();
    }

    /** The same for all links to a file. */
    private static Object identity(Path file) {
        try {
            Object key = Files.readAttributes(file, BasicFileAttributes.class).fileKey();
            return key != null ? key : file.toRealPath();
        } catch (IOException failure) {
            throw FileException.reading(file, failure);
        }
    }

    /** The ctime shows a change even where a copy kept the size and the time of modification. */
    private static String stamp(Path input) {
        try {
            return input.toRealPath() + " "
                    + new TreeMap<>(Files.readAttributes(input, "unix:size,lastModifiedTime,ctime"));
        } catch (IOException failure) {
            throw FileException.reading(input, failure);
        }
    }
}
