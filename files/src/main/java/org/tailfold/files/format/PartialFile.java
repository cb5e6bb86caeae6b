package org.tailfold.files.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.zip.CRC32;

/**
 * A hidden file that takes its destination's place once it is whole, and is removed otherwise. Its name starts with a
 * checksum of the destination's, so a later run can remove what a kill left, and spare the work on other outputs.
 */
public final class PartialFile implements Closeable {
    private static final String SUFFIX = ".part";

    private final Path path;
    private final Path destination;
    /** It holds a lock, which tells other runs that the file is not abandoned. */
    private final FileChannel channel;

    private final Arena mappings = Arena.ofShared();
    private boolean isHandedOver;

    private PartialFile(Path path, Path destination) throws IOException {
        this.path = path;
        this.destination = destination;
        this.channel = FileChannel.open(path, CREATE_NEW, READ, WRITE);
        claim(channel);
    }

    /** In the destination's folder, since only a rename within one file system is atomic. A link stays a link. */
    public static PartialFile replacing(Path path, Collection<Path> inputs) throws IOException {
        requireReplaceable(path, inputs);
        Path destination = behindLinks(path);
        // Not createTempFile, whose files only their owner may read.
        String name = prefix(destination)
                + Long.toHexString(ThreadLocalRandom.current().nextLong())
                + SUFFIX;
        return new PartialFile(destination.resolveSibling(name), destination);
    }

    /** Removes the partial files of these paths, as far as it may. It lists each folder once. */
    public static void removeLeftovers(Collection<Path> paths) {
        forEachLeftover(paths, File::delete);
    }

    /** As {@link #removeLeftovers}, but it spares the files of runs that are still going. */
    public static void removeAbandoned(Collection<Path> paths) {
        forEachLeftover(paths, leftover -> {
            if (isAbandoned(leftover.toPath())) {
                leftover.delete();
            }
        });
    }

    private static boolean isAbandoned(Path leftover) {
        try (FileChannel file = FileChannel.open(leftover, WRITE)) {
            return claim(file);
        } catch (IOException _) {
            return false;
        }
    }

    /** False if another has the file. The lock lies past any data, since on Windows it would bar other channels. */
    private static boolean claim(FileChannel file) {
        try {
            return file.tryLock(Long.MAX_VALUE - 1, 1, false) != null;
        } catch (OverlappingFileLockException _) {
            return false;
        } catch (IOException _) {
            // Some network file systems have no locks.
            return true;
        }
    }

    private static void forEachLeftover(Collection<Path> paths, Consumer<File> action) {
        Map<Path, Set<String>> prefixesByFolder = paths.stream()
                .map(PartialFile::behindLinks)
                .collect(groupingBy(file -> file.resolveSibling(""), mapping(PartialFile::prefix, toSet())));
        prefixesByFolder.forEach((folder, prefixes) -> {
            File[] leftovers = folder.toFile()
                    .listFiles((_, name) ->
                            name.endsWith(SUFFIX) && prefixes.contains(name.substring(0, name.lastIndexOf('-') + 1)));
            if (leftovers != null) {
                Arrays.stream(leftovers).forEach(action);
            }
        });
    }

    /** Refuses an input, and anything else that is there and is no writable file. */
    public static void requireReplaceable(Path path, Collection<Path> inputs) throws IOException {
        if (!Files.exists(path)) {
            return;
        }
        if (!Files.isRegularFile(path)) {
            throw new FormatException("it is not a regular file");
        }
        for (Path input : inputs) {
            if (Files.exists(input) && Files.isSameFile(path, input)) {
                throw new FormatException("it is an input too, and an output never overwrites an input");
            }
        }
        if (!Files.isWritable(path)) {
            throw new AccessDeniedException(path.toString());
        }
    }

    public Path path() {
        return path;
    }

    /** Gives the file this size, with the contents at their positions and zeros between, and maps it until it is finished. */
    MemorySegment map(long bytes, SortedMap<Long, MemorySegment> contents) throws IOException {
        // No other channel: on POSIX systems, to close any releases the lock.
        return DiskSpace.reserveAndMap(channel.position(0), path.resolveSibling(""), bytes, contents, mappings);
    }

    /** Room on the same disk, until it is finished, for results that the file holds in another form. */
    public MemorySegment scratch(long bytes) throws IOException {
        return DiskSpace.scratch(path.resolveSibling(""), bytes, mappings);
    }

    /** Ends the writing, after which the file's size and time stay. A file that is replaced keeps its permissions. */
    public void finish() throws IOException {
        release();
        PosixFileAttributeView permissions = Files.getFileAttributeView(path, PosixFileAttributeView.class);
        if (permissions != null && Files.exists(destination)) {
            permissions.setPermissions(Files.getPosixFilePermissions(destination));
        }
    }

    /** It follows {@link #finish}. */
    public void putInPlace() throws IOException {
        putInPlace(path, destination);
    }

    /** For a file that was {@linkplain #handOver handed over}. */
    public static void putInPlace(Path whole, Path output) throws IOException {
        Files.move(whole, behindLinks(output), StandardCopyOption.ATOMIC_MOVE);
    }

    /** It follows {@link #finish}, and leaves the file to another process. */
    public Path handOver() {
        isHandedOver = true;
        return path;
    }

    @Override
    public void close() throws IOException {
        try {
            release();
        } finally {
            if (!isHandedOver) {
                Files.deleteIfExists(path);
            }
        }
    }

    private void release() throws IOException {
        try (channel) {
            if (mappings.scope().isAlive()) {
                mappings.close();
            }
        }
    }

    private static Path behindLinks(Path path) {
        try {
            return Files.isSymbolicLink(path) ? path.toRealPath() : path.toAbsolutePath();
        } catch (IOException broken) {
            return path.toAbsolutePath();
        }
    }

    private static String prefix(Path destination) {
        CRC32 checksum = new CRC32();
        checksum.update(destination.getFileName().toString().getBytes(UTF_8));
        return ".tailfold-" + Long.toHexString(checksum.getValue()) + "-";
    }
}
