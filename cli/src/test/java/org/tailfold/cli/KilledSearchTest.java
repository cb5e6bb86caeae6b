package org.tailfold.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Stops real processes in mid-search, and reads their checkpoint as docs/checkpoints.md describes it. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "it needs signals, and GNU's env")
@Timeout(180)
class KilledSearchTest {
    private static final String SEARCH = "beal --bases 1..1500 --exponents 3..20 --all --device cpu --json";
    private static final int HEADER_BYTES = "Tailfold checkpoint\n".length() + 4 + 32 + 32;
    private static final int KILLED = 128 + 9;

    /** The tiles' keys, and the bytes after the last sound record. */
    private record Contents(List<String> tiles, int tornBytes) {}

    @Test
    @Tag("soak")
    void aSearchThatIsStoppedAgainAndAgainDoesEachTileOnce(@TempDir Path home, @TempDir Path work) throws Exception {
        Outcome unbroken = Outcome.of(SEARCH.split(" ", -1));
        assertThat(unbroken.out()).contains("3, 3, 6, 3, 3, 5");
        Path file = work.resolve("checkpoint");
        Random moments = new Random(1);
        List<String> done = List.of();
        try (Launcher launcher = new Launcher(home, work)) {
            ProcessBuilder search = launcher.command(
                    "-Dtailfold.tile.operations=100000", (SEARCH + " --checkpoint checkpoint").split(" ", -1));
            // What a shell starts in the background ignores SIGINT, and so would its children.
            search.command().addAll(0, List.of("env", "--default-signal=INT"));

            for (String signal : List.of("KILL", "INT", "KILL", "TERM", "KILL")) {
                Process process = search.start();
                try {
                    int tiles = done.size() + 1 + moments.nextInt(8);
                    while (process.isAlive() && read(file).tiles().size() < tiles) {
                        Thread.sleep(2);
                    }
                    new ProcessBuilder("bash", "-c", "kill -" + signal + " " + process.pid())
                            .start()
                            .waitFor();
                    Outcome stopped = launcher.finish(process);
                    if (signal.equals("KILL")) {
                        assertThat(stopped).isEqualTo(new Outcome(KILLED, "", ""));
                    } else {
                        assertThat(stopped).isEqualTo(new Outcome(1, "", "tailfold: cancelled\n"));
                        assertThat(read(file).tornBytes()).isZero();
                    }
                } finally {
                    process.destroyForcibly();
                }
                done = tilesAfter(done, file);
            }
            assertThat(launcher.finish(search.start())).isEqualTo(unbroken);
            tilesAfter(done, file);
        }
    }

    private static List<String> tilesAfter(List<String> earlier, Path file) throws IOException {
        List<String> tiles = read(file).tiles();
        assertThat(tiles).hasSizeGreaterThan(earlier.size()).doesNotHaveDuplicates();
        assertThat(tiles.subList(0, earlier.size())).isEqualTo(earlier);
        return tiles;
    }

    private static Contents read(Path file) throws IOException {
        byte[] bytes = Files.exists(file) ? Files.readAllBytes(file) : new byte[0];
        ByteBuffer numbers = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        List<String> tiles = new ArrayList<>();
        int at = HEADER_BYTES;
        while (at + 8 <= bytes.length) {
            int keyBytes = numbers.getInt(at);
            int end = at + 8 + keyBytes + numbers.getInt(at + 4);
            if (end + 4 > bytes.length) {
                break;
            }
            CRC32C checksum = new CRC32C();
            checksum.update(bytes, at, end - at);
            assertThat(numbers.getInt(end)).isEqualTo((int) checksum.getValue());
            String key = new String(bytes, at + 8, keyBytes, UTF_8);
            if (key.contains("/pass ")) {
                tiles.add(key);
            }
            at = end + 4;
        }
        return new Contents(tiles, bytes.length - at);
    }
}
