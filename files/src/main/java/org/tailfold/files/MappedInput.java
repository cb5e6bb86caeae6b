package org.tailfold.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import org.tailfold.files.format.FormatException;

/** A file as it was when it was mapped. Past a new, earlier end, a read of the mapping gives zeros or a fault. */
record MappedInput(Path path, BasicFileAttributes before) {
    static MappedInput of(Path path) throws IOException {
        return new MappedInput(path, Files.readAttributes(path, BasicFileAttributes.class));
    }

    /** @param hasFaulted whether a read of mapped memory failed, as it does even if the file has grown again since */
    void requireIntact(boolean hasFaulted) {
        BasicFileAttributes now;
        try {
            now = Files.readAttributes(path, BasicFileAttributes.class);
        } catch (IOException _) {
            // A mapping outlives its file's name.
            return;
        }
        if (!Objects.equals(now.fileKey(), before.fileKey())) {
            return;
        }
        if (now.size() < before.size()) {
            throw failure("it shrank from " + before.size() + " to " + now.size() + " bytes while it was being read");
        }
        if (hasFaulted && !now.lastModifiedTime().equals(before.lastModifiedTime())) {
            throw failure("it was written again while it was being read");
        }
    }

    private FileException failure(String reason) {
        return FileException.reading(path, new FormatException(reason));
    }
}
