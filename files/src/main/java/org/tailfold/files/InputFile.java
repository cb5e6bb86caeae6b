package org.tailfold.files;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.tailfold.Tensor;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.InputFormat;
import org.tailfold.files.format.Span;
import org.tailfold.files.format.StoredArray;
import org.tailfold.files.format.Unread;

/** A mapped file, and the choice of an array in it. */
record InputFile(Path path, MemorySegment bytes, FileMemory memory) {
    private static final int MOST_NAMES_SHOWN = 30;

    static InputFile open(Path path, FileMemory memory) throws IOException {
        if (!Files.readAttributes(path, BasicFileAttributes.class).isRegularFile()) {
            throw new FormatException(
                    Files.isDirectory(path) ? "it is " + Unread.folder(path) : "it is not a regular file");
        }
        return new InputFile(path, memory.map(path), memory);
    }

    List<StoredArray> arrays() throws IOException {
        return format().arrays(bytes, memory);
    }

    Tensor read(SourceName source) throws IOException {
        Optional<String> name = source.array();
        if (name.isPresent() && RawDump.isDescribedBy(name.get())) {
            return read(RawDump.array(name.get(), bytes, memory), source.slice());
        }
        InputFormat format = format();
        Tensor array = name.isPresent() ? read(format, name.get(), source.slice()) : read(only(), source.slice());
        return format.hasTypedScalars() ? array.keepingType() : array;
    }

    private Tensor read(InputFormat format, String name, Optional<Slice> slice) throws IOException {
        Optional<StoredArray> array = format.named(name, bytes, memory);
        if (array.isPresent()) {
            return read(array.get(), slice);
        }
        // The brackets may be part of the name, as in a column x[0].
        array = slice.isEmpty() ? array : format.named(name + slice.get().text(), bytes, memory);
        if (array.isPresent()) {
            return read(array.get(), Optional.empty());
        }
        List<StoredArray> arrays = arrays();
        List<StoredArray> parts = arrays.stream()
                .filter(part -> part.name().startsWith(name + "."))
                .toList();
        if (!parts.isEmpty()) {
            throw FormatException.notRead(
                    "it has no array '" + name + "'; name a field or an element of it: " + names(parts));
        }
        throw new FormatException("it has no array '" + name + "'; it holds " + names(arrays)
                + format.whyNamesDiffer(bytes, memory).map(why -> "; " + why).orElse(""));
    }

    private static Tensor read(StoredArray array, Optional<Slice> slice) throws IOException {
        if (slice.isPresent()) {
            return slice.get().of(array);
        }
        List<Span> whole = Span.whole(array.shape());
        array.checkOpenEnds(true, true);
        return array.read(whole);
    }

    private InputFormat format() throws FormatException {
        return Formats.toRead(path, bytes);
    }

    private StoredArray only() throws IOException {
        List<StoredArray> arrays = arrays();
        if (arrays.isEmpty()) {
            throw new FormatException("it holds no arrays");
        }
        if (arrays.size() == 1 || arrays.getFirst().name().isEmpty()) {
            return arrays.getFirst();
        }
        for (StoredArray array : arrays) {
            if (ArrayInfo.of(array).whyUnreadable().isEmpty()) {
                throw new FormatException("it holds " + arrays.size() + " arrays (" + names(arrays)
                        + "); name one, as in " + path + ":" + array.name()
                        + (array.name().contains(".") ? " (a dot goes into a struct, a cell or a record)" : ""));
            }
        }
        throw new FormatException("none of its " + arrays.size() + " arrays (" + names(arrays) + ") can be read; "
                + ArrayInfo.of(arrays.getFirst()));
    }

    static String names(List<StoredArray> arrays) {
        List<String> names = arrays.stream()
                .map(StoredArray::name)
                .filter(name -> !name.isEmpty())
                .toList();
        if (names.isEmpty()) {
            return arrays.isEmpty() ? "no arrays" : "one array with no name";
        }
        return names.stream().limit(MOST_NAMES_SHOWN).collect(Collectors.joining(", "))
                + (names.size() > MOST_NAMES_SHOWN ? " and " + (names.size() - MOST_NAMES_SHOWN) + " more" : "");
    }
}
