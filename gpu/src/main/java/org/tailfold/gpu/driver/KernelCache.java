package org.tailfold.gpu.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Compiled kernels on disk, shared by one user's processes. Any trouble with it costs only a recompile.
 *
 * <p>An entry is a checksum, the key's length, the whole key, and the binary. Comparing whole keys is exact, and spares
 * the tens of milliseconds that a cryptographic hash takes to start. Entries appear by an atomic rename, and the least
 * recently used go when the folder passes its limit.
 */
public final class KernelCache {
    private static final long LIMIT_BYTES = 64L << 20;
    private static final int HEADER_BYTES = 2 * Integer.BYTES;

    private final @Nullable Path folder;
    private final long limitBytes;

    /** Listing the folder is slow, so it is done at the first write and then after each sixteenth of the limit. */
    private final AtomicLong bytesUntilTrim = new AtomicLong();

    private KernelCache(@Nullable Path folder, long limitBytes) {
        this.folder = folder;
        this.limitBytes = limitBytes;
    }

    private static final class OfUser {
        static final KernelCache CACHE = open();

        private static KernelCache open() {
            try {
                Path place = place(System.getenv(), System.getProperty("user.home", ""));
                // With no home, the place is relative: keep out of the working folder.
                return place.isAbsolute() ? in(place.resolve("kernels"), LIMIT_BYTES) : new KernelCache(null, 0);
            } catch (InvalidPathException unnameable) {
                return new KernelCache(null, 0);
            }
        }
    }

    /** The cache under TAILFOLD_CACHE, XDG_CACHE_HOME or the platform's usual place. */
    public static KernelCache ofUser() {
        return OfUser.CACHE;
    }

    /** Keeps nothing unless the folder is, or can be made, private to this user: its entries are code that we run. */
    public static KernelCache in(Path folder, long limitBytes) {
        try {
            return new KernelCache(makePrivate(folder) ? folder : null, limitBytes);
        } catch (IOException | UnsupportedOperationException unusable) {
            return new KernelCache(null, limitBytes);
        }
    }

    static Path place(Map<String, String> environment, String userHome) {
        String chosen = environment.getOrDefault("TAILFOLD_CACHE", "");
        if (!chosen.isEmpty()) {
            return Path.of(chosen).toAbsolutePath();
        }
        Path xdg = Path.of(environment.getOrDefault("XDG_CACHE_HOME", ""));
        if (xdg.isAbsolute()) {
            return xdg.resolve("tailfold");
        }
        if (NativeLibrary.ON_WINDOWS) {
            return Path.of(environment.getOrDefault("LOCALAPPDATA", userHome), "tailfold", "cache");
        }
        Path home = Path.of(environment.getOrDefault("HOME", userHome));
        return home.resolve(NativeLibrary.ON_MAC ? "Library/Caches/tailfold" : ".cache/tailfold");
    }

    /** The key holds everything that shapes the binary: the compiler, its options, the device and the source. */
    public Optional<byte[]> read(String key) {
        if (folder == null) {
            return Optional.empty();
        }
        byte[] keyBytes = key.getBytes(UTF_8);
        Path file = folder.resolve(fileName(keyBytes));
        try {
            if (Files.size(file) > limitBytes) {
                return Optional.empty();
            }
            byte[] entry = Files.readAllBytes(file);
            int binaryStart = HEADER_BYTES + keyBytes.length;
            ByteBuffer header = ByteBuffer.wrap(entry);
            if (entry.length <= binaryStart
                    || header.getInt() != checksum(entry, Integer.BYTES)
                    || header.getInt() != keyBytes.length
                    || !Arrays.equals(entry, HEADER_BYTES, binaryStart, keyBytes, 0, keyBytes.length)) {
                return Optional.empty();
            }
            Files.setLastModifiedTime(file, FileTime.from(Instant.now()));
            return Optional.of(Arrays.copyOfRange(entry, binaryStart, entry.length));
        } catch (IOException absentOrUnreadable) {
            return Optional.empty();
        }
    }

    /** Returns whether the entry was kept. */
    public boolean write(String key, byte[] binary) {
        byte[] keyBytes = key.getBytes(UTF_8);
        long size = (long) HEADER_BYTES + keyBytes.length + binary.length;
        if (folder == null || size > limitBytes / 2) {
            return false;
        }
        ByteBuffer entry = ByteBuffer.allocate((int) size);
        entry.putInt(0).putInt(keyBytes.length).put(keyBytes).put(binary);
        entry.putInt(0, checksum(entry.array(), Integer.BYTES));
        try {
            if (bytesUntilTrim.addAndGet(-size) < 0) {
                bytesUntilTrim.set(limitBytes / 16);
                trim(folder, limitBytes - limitBytes / 16 - size);
            }
            Path draft = draftIn(folder);
            try {
                Files.write(draft, entry.array(), StandardOpenOption.CREATE_NEW);
                Files.move(draft, folder.resolve(fileName(keyBytes)), StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
            return true;
        } catch (IOException | DirectoryIteratorException fullOrReadOnly) {
            return false;
        }
    }

    private static boolean makePrivate(Path folder) throws IOException {
        if (!folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            // On Windows it inherits the access list of the user's profile.
            Files.createDirectories(folder);
            return true;
        }
        Set<PosixFilePermission> ownerOnly = PosixFilePermissions.fromString("rwx------");
        Files.createDirectories(folder, PosixFilePermissions.asFileAttribute(ownerOnly));
        if (!ownerOnly.containsAll(Files.getPosixFilePermissions(folder))) {
            return false;
        }
        // A new file shows who we are, even in a container whose user has no name.
        Path probe = Files.createFile(draftIn(folder));
        try {
            return Files.getOwner(probe).equals(Files.getOwner(folder));
        } finally {
            Files.deleteIfExists(probe);
        }
    }

    private record Stored(Path file, long bytes, FileTime used) {}

    /** Drafts that a killed process left behind age out with the rest. */
    private static void trim(Path folder, long keptBytes) throws IOException {
        List<Stored> entries = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*.{kernel,draft}")) {
            for (Path file : files) {
                stored(file).ifPresent(entries::add);
            }
        }
        entries.sort(Comparator.comparing(Stored::used).reversed());
        long total = 0;
        for (Stored entry : entries) {
            total += entry.bytes();
            if (total > keptBytes) {
                Files.deleteIfExists(entry.file());
            }
        }
    }

    private static Optional<Stored> stored(Path file) throws IOException {
        try {
            BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
            return Optional.of(new Stored(file, attributes.size(), attributes.lastModifiedTime()));
        } catch (NoSuchFileException removedByAnotherProcess) {
            return Optional.empty();
        }
    }

    private static Path draftIn(Path folder) {
        long unique = ThreadLocalRandom.current().nextLong();
        return folder.resolve(HexFormat.of().toHexDigits(unique) + ".draft");
    }

    private static String fileName(byte[] key) {
        return HexFormat.of().toHexDigits(checksum(key, 0)) + HexFormat.of().toHexDigits(Arrays.hashCode(key))
                + ".kernel";
    }

    private static int checksum(byte[] bytes, int start) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, start, bytes.length - start);
        return (int) crc.getValue();
    }
}
