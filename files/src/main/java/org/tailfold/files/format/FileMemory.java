package org.tailfold.files.format;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** The memory of the arrays that were read: mapped files, and room for data that had to be decoded. */
public final class FileMemory implements AutoCloseable {
    private static final int ALIGNMENT = 64;

    private final Arena arena = Arena.ofShared();
    private long bytesLeft;

    public FileMemory(long limit) {
        this.bytesLeft = limit;
    }

    /** A whole file, read-only. */
    public MemorySegment map(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file, READ)) {
            return channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena);
        }
    }

    /** Past the limit it is a temporary file. Check a size that a header claims against the file before asking. */
    public MemorySegment allocate(long bytes) throws IOException {
        if (bytes <= bytesLeft) {
            bytesLeft -= bytes;
            return arena.allocate(bytes, ALIGNMENT);
        }
        Path scratch = Files.createTempFile("tailfold", ".decoded");
        try (FileChannel channel = FileChannel.open(scratch, READ, WRITE, DELETE_ON_CLOSE)) {
            return DiskSpace.reserveAndMap(channel, scratch.toAbsolutePath().resolveSibling(""), bytes, arena);
        }
    }

    @Override
    public void close() {
        if (arena.scope().isAlive()) {
            arena.close();
        }
    }
}
