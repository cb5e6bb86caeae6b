package org.tailfold.files.format;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Makes a full disk an exception. A store into a mapped hole that the disk has no room for is a bus error. */
final class DiskSpace {
    private static final int CHUNK = 1 << 20;

    private DiskSpace() {}

    /** Grows an empty file in the folder by writing zeros, and maps it. */
    static MemorySegment reserveAndMap(FileChannel file, Path folder, long bytes, Arena arena) throws IOException {
        // Some network file systems report no sizes at all.
        long free = folder.toFile().getTotalSpace() == 0
                ? Long.MAX_VALUE
                : folder.toFile().getUsableSpace();
        if (bytes > free || bytes == Long.MAX_VALUE) {
            throw new FormatException("the array is too large for the disk: it needs " + bytes + " bytes, and " + folder
                    + " has space for " + free);
        }
        ByteBuffer zeros = ByteBuffer.allocateDirect((int) Math.min(CHUNK, bytes));
        for (long written = 0; written < bytes; ) {
            written += file.write(zeros.clear().limit((int) Math.min(CHUNK, bytes - written)), written);
        }
        return file.map(FileChannel.MapMode.READ_WRITE, 0, bytes, arena);
    }
}
