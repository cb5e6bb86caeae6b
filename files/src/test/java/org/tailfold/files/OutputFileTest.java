package org.tailfold.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.DataException;
import org.tailfold.Device;
import org.tailfold.ElementType;
import org.tailfold.Engine;
import org.tailfold.Options;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;
import org.tailfold.files.format.PartialFile;

class OutputFileTest {
    private static final String GRID = "c[lag in -1..1, t in 0..10 by 10] = lag + t";

    private final Path folder;

    @AutoClose
    private final Engine engine =
            Engine.open(Device.reference(), Options.defaults().withMemoryLimit(100_000));

    @AutoClose
    private final Sources sources = new Sources();

    OutputFileTest(@TempDir Path folder) {
        this.folder = folder;
    }

    @Test
    void writesTheHeaderThatNumpyWrites() throws IOException {
        String text = Files.readString(write(GRID, "c.npy"), ISO_8859_1);
        assertThat(text).startsWith("\u0093NUMPY\1\0v\0{'descr': '<i8', 'fortran_order': False, 'shape': (3, 2), } ");
        assertThat(text.charAt(127)).isEqualTo('\n');
        assertThat(text).hasSize(128 + 6 * Long.BYTES);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                GRID,
                "c = 2.5",
                "c[i in 0..2] = i > 0",
                "c[i in 0..<0, j in 0..2] = 1",
                "c[i in 0..9000] = f32(i)"
            })
    void readsBackWhatWasComputed(String formula) {
        try (Results results = engine.run(Program.compile(formula), Map.of())) {
            Path copied = folder.resolve("copied.npy");
            try (OutputFile file = OutputFile.create(copied, results.outputs(), List.of())) {
                file.commit(results);
            }
            for (String source : List.of(copied + "", write(formula, "c.npy") + "", write(formula, "c.npz") + ":c")) {
                assertThat(sources.array(source)).hasToString(results.get("c").toString());
                assertThat(sources.array(source).toDoubleArray())
                        .isEqualTo(results.get("c").toDoubleArray());
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {".npz", ".mat", ".h5"})
    void resultsInMemoryGiveTheSameFileInAnyLayout(String extension) {
        String formula = GRID + "; none[i in 0..<0] = i; odd[i in 0..2] = i == 1; v[i in 1..5] = f32(i); s = 7";
        Path inPlace = write(formula, "in-place" + extension);
        try (Arena arena = Arena.ofShared()) {
            Tensor wide = Tensor.of(arena.allocate(12 * Long.BYTES, Long.BYTES), ElementType.I64, 12);
            for (Tensor c : List.of(
                    wide.slice(0, 3, 9).reshape(3, 2),
                    wide.slice(0, 3, 9).reshape(2, 3).transpose(),
                    wide.reshape(3, 4).slice(1, 0, 4, 2),
                    Tensor.of(new long[6], 3, 2))) {
                Path copied = folder.resolve("copied" + extension);
                try (Results results = engine.run(Program.compile(formula), Map.of(), Map.of("c", c));
                        OutputFile file = OutputFile.create(copied, results.outputs(), List.of())) {
                    file.commit(results);
                }
                assertThat(copied).hasSameBinaryContentAs(inPlace);
            }
        }
    }

    @Test
    void anArchiveHoldsAxisValuesBesideItsArrays() throws IOException {
        Path path = write(GRID + "; total = 1; long[i in 1..9000] = true", "c.npz");
        try (ZipFile zip = new ZipFile(path.toFile())) {
            assertThat(zip.stream().map(ZipEntry::getName))
                    .containsExactly("c.npy", "total.npy", "long.npy", "c_lag.npy", "c_t.npy", "long_i.npy");
        }
        assertThat(sources.array(path + ":c_lag").toLongArray()).containsExactly(-1, 0, 1);
        assertThat(sources.array(path + ":c_t").toLongArray()).containsExactly(0, 10);
        assertThat(sources.array(path + ":long_i[-2:]").toLongArray()).containsExactly(8999, 9000);
    }

    @Test
    void anNpyLargerThanTheMemoryLimitIsComputedInItsFile() {
        Path path = write("x[i in 0..<50000] = i", "x.npy");
        assertThat(sources.array(path.toString()).getLong(49_999)).isEqualTo(49_999);
    }

    @ParameterizedTest
    @ValueSource(strings = {"old.npy", "old.npz"})
    void aFailedRunLeavesTheOldFileAndNothingElse(String name) throws IOException {
        Path old = Files.writeString(folder.resolve(name), "old");
        assertThatThrownBy(() -> write("x[i in 0..5] = 1 // (i - 5)", name)).isInstanceOf(DataException.class);
        assertThat(old).hasContent("old");
        assertThat(folder.toFile().list()).containsExactly(name);
    }

    @Test
    void replacesTheFileBehindALinkAndKeepsItsPermissions() throws IOException {
        Path old = Files.writeString(folder.resolve("old.npy"), "old");
        Files.setPosixFilePermissions(old, PosixFilePermissions.fromString("rw-r-----"));
        Path link = Files.createSymbolicLink(folder.resolve("link.npy"), old);
        write("x = 7", "link.npy");
        assertThat(link).isSymbolicLink();
        assertThat(sources.array(old.toString()).getLong()).isEqualTo(7);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(old)))
                .isEqualTo("rw-r-----");
    }

    @Test
    void aFinishedFileOutlivesItsWriterUntilItIsPutInPlace() throws IOException {
        Path old = Files.writeString(folder.resolve("old.txt"), "old");
        Path whole;
        try (Results results = engine.run(Program.compile("x = 7"), Map.of());
                OutputFile file = OutputFile.createWith(
                        old,
                        (all, to) ->
                                Files.writeString(to, "x is " + all.get("x").getLong()),
                        List.of())) {
            whole = file.finish(results);
        }
        assertThat(old).hasContent("old");
        OutputFile.putInPlace(whole, old);
        assertThat(old).hasContent("x is 7");
        assertThat(folder.toFile().list()).containsExactly("old.txt");
    }

    @Test
    void onlyTheLeftoversOfTheGivenPathsAreRemoved() throws IOException {
        Path real =
                Files.createFile(Files.createDirectory(folder.resolve("far")).resolve("real.npy"));
        Path link = Files.createSymbolicLink(folder.resolve("link.npy"), real);
        try (PartialFile left = PartialFile.replacing(folder.resolve("a.npy"), List.of());
                PartialFile linked = PartialFile.replacing(link, List.of());
                PartialFile other = PartialFile.replacing(folder.resolve("b.npy"), List.of())) {
            PartialFile.removeLeftovers(List.of(folder.resolve("a.npy"), link, folder.resolve("absent/b.npy")));
            assertThat(left.path()).doesNotExist();
            assertThat(linked.path()).doesNotExist();
            assertThat(other.path()).exists();
        }
    }

    @Test
    void neverOverwritesAnInputUnderAnyName() throws IOException {
        Path input = write("x = 7", "x.npy");
        sources.array(input.toString());
        Files.createSymbolicLink(folder.resolve("soft.npy"), input);
        Files.createLink(folder.resolve("hard.npy"), input);
        for (String name : List.of("x.npy", "./x.npy", "soft.npy", "hard.npy")) {
            assertRefused("x = 8", name, "never overwrites an input");
        }
    }

    @Test
    void refusesBeforeTheWorkStarts() throws IOException {
        Files.createDirectory(folder.resolve("folder.npy"));
        assertRefused("a = 1; b = 2", "x.npy", "has 2 (a, b); write an .npz");
        assertRefused(GRID + "; c_t = 1", "x.npz", "c_t, but that name is taken");
        assertRefused("a = 1", "x.xyz", "use .npy, .npz");
        assertRefused("a = 1", "absent/x.npy", "no such file or folder");
        assertRefused("a = 1", "folder.npy", "not a regular file");
        assertRefused("m[i in 0..<100000000, j in 0..<100000000] = i", "x.npy", "too large for the disk");
        assertThat(folder.toFile().list()).containsExactly("folder.npy");
    }

    private void assertRefused(String formula, String name, String words) {
        assertThatThrownBy(() -> write(formula, name))
                .isInstanceOf(FileException.class)
                .hasMessageContaining(words);
    }

    private Path write(String formula, String name) {
        Program program = Program.compile(formula);
        Path path = folder.resolve(name);
        try (OutputFile file = OutputFile.create(path, engine.describe(program, Map.of()), sources.files());
                Results results = engine.run(program, Map.of(), file.targets())) {
            file.commit(results);
        }
        return path;
    }
}
