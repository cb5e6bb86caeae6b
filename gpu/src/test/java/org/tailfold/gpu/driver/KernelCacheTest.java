package org.tailfold.gpu.driver;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

final class KernelCacheTest {
    private static final byte[] BINARY = {1, 2, 3};
    private static final long LIMIT = 100_000;

    private final Path folder;

    KernelCacheTest(@TempDir Path temporary) {
        folder = temporary.resolve("kernels");
    }

    @Test
    void anotherProcessFindsAnEntryByItsKeyAlone() {
        KernelCache.in(folder, LIMIT).write("key", BINARY);
        assertThat(KernelCache.in(folder, LIMIT).read("key")).contains(BINARY);
        assertThat(KernelCache.in(folder, LIMIT).read("other")).isEmpty();
    }

    @Test
    void anyDamageIsAMiss() throws IOException {
        KernelCache cache = KernelCache.in(folder, LIMIT);
        cache.write("key", BINARY);
        Path file = files().getFirst();
        byte[] whole = Files.readAllBytes(file);
        for (int i = 0; i < whole.length; i++) {
            Files.write(file, Arrays.copyOf(whole, i));
            assertThat(cache.read("key")).isEmpty();
            byte[] flipped = whole.clone();
            flipped[i] ^= 1;
            Files.write(file, flipped);
            assertThat(cache.read("key")).isEmpty();
        }
        cache.write("key", BINARY);
        assertThat(cache.read("key")).contains(BINARY);
    }

    @Test
    void theLeastRecentlyUsedEntriesMakeRoom() throws IOException {
        KernelCache cache = KernelCache.in(folder, LIMIT);
        for (int i = 0; i < 100; i++) {
            for (Path file : i == 0 ? List.<Path>of() : files()) {
                long aged = Files.getLastModifiedTime(file).toMillis() - 10_000;
                Files.setLastModifiedTime(file, FileTime.fromMillis(aged));
            }
            cache.write("key" + i, new byte[5000]);
            assertThat(cache.read("key0")).isPresent();
            assertThat(files().stream()
                            .mapToLong(file -> file.toFile().length())
                            .sum())
                    .isLessThanOrEqualTo(LIMIT);
        }
        assertThat(cache.read("key1")).isEmpty();
        assertThat(cache.read("key99")).isPresent();
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "a rename there may fail under a reader, which is a miss")
    void readersNeverSeeHalfAnEntry() {
        byte[] binary = new byte[20_000];
        IntStream.range(0, 200).parallel().forEach(_ -> {
            KernelCache cache = KernelCache.in(folder, 100 * LIMIT);
            cache.write("key", binary);
            assertThat(cache.read("key")).contains(binary);
        });
    }

    @Test
    void aFolderThatCannotBeMadeKeepsNothing() throws IOException {
        KernelCache cache = KernelCache.in(Files.createFile(folder).resolve("below"), LIMIT);
        assertThat(cache.write("key", BINARY)).isFalse();
        assertThat(cache.read("key")).isEmpty();
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void onlyAPrivateFolderIsTrusted() throws IOException {
        KernelCache.in(folder, LIMIT).write("key", BINARY);
        assertThat(Files.getPosixFilePermissions(folder)).isEqualTo(PosixFilePermissions.fromString("rwx------"));
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
        assertThat(KernelCache.in(folder, LIMIT).read("key")).isEmpty();
    }

    @Test
    @DisabledOnOs({OS.WINDOWS, OS.MAC})
    void theEnvironmentChoosesThePlace() {
        assertThat(KernelCache.place(Map.of("TAILFOLD_CACHE", "/a", "XDG_CACHE_HOME", "/b"), "/c"))
                .hasToString("/a");
        assertThat(KernelCache.place(Map.of("XDG_CACHE_HOME", "/b"), "/c")).hasToString("/b/tailfold");
        assertThat(KernelCache.place(Map.of("XDG_CACHE_HOME", "relative"), "/c"))
                .hasToString("/c/.cache/tailfold");
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.toList();
        }
    }
}
