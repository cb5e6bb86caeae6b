package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.tailfold.Engine;
import org.tailfold.InputException;
import org.tailfold.MathMode;
import org.tailfold.Options;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Suite;
import org.tailfold.Tensor;

/** A kill leaves some beginning of the file, so every beginning must resume to the same results and the same file. */
class CheckpointsTest {
    static final List<String> SETUPS = Engines.cardsAnd("cpu").stream()
            .map(device -> device + " tile.operations=30000")
            .toList();

    private static final Map<String, Tensor> X = Map.of(
            "x", Tensor.of(LongStream.range(0, 3001).map(i -> i * i % 1009).toArray()));

    /** Integers, and sums of them, so that the reference must agree exactly. */
    private static final List<String> FORMULAS = List.of(
            "s = sum(i, j in 0..<60: (x[i] + j) % 7); m = argmax(i: x[i] + s)",
            "r[t in 0..<2050] = sum(i in 0..<30: f64(x[i] * t)); top = max(t: r[t])",
            "r[a in 0..2, t in 0..<2500] = max(k in t..t + 40: x[k] - a)",
            "let w[t in 0..<3001] = sum(k in 0..t: x[k]); r[b in 0..<11] = count(i, j in 0..<9: (w[i] + j) % 11 == b)",
            "h = find(a in 1..70, b in a..70, c in 1..70, d in c..70: a^2 + b^2 == c^2 + d^2 and a < c and x[a] > 0)",
            "let h = find(i, j in 0..<9: x[i] + j == 50); s = sum(r: h[r, 0])",
            "y[p in 0..<40, t] = (3 * (y[p, t - 1] ?? p) + x[t]) % 101; let z[p, t] = max(z[p, t + 1] ?? 0, y[p, t]) - 1; r[p] = sum(t: z[p, t])",
            "s[r in 0..<3001] = largest(i: x[i], r); m = median(i, j in 0..2: x[i] + j); a[r in 0..3] = argsmallest(i: s[i], r)",
            "m[t in 0..<900] = median(k in t - 20..t + 20 if has(x[k]): x[k])");

    /** It has been stored by a release, so neither it nor the file beside this class may change. */
    private static final String STORED = """
            h = find(a in 1..40, b in a..40, c in 1..60: a^2 + b^2 == c^2)
            s = sum(i, j in 0..<60: f64(x[i] * j))
            r[t in 0..<1100] = any(i in 0..<400: x[i] > t)
            """;

    /** Likewise. */
    private static final String STORED_RANDOM = "r[i in 0..<40] = rand(7, i)";

    @TempDir
    private Path folder;

    @ParameterizedTest
    @FieldSource("SETUPS")
    void anyBeginningOfTheFileResumes(String setup) {
        Random random = new Random(1);
        // Planning so many tiles is slow, so the quick tests give OpenCL one fold and one search.
        boolean isSample = !Suite.SOAKS && setup.contains("opencl");
        for (String formula : isSample ? List.of(FORMULAS.get(0), FORMULAS.get(4)) : FORMULAS) {
            List<double[]> expected = new ArrayList<>();
            Engines.with(
                    "reference",
                    engine ->
                            expected.addAll(run(engine, formula, X, folder.resolve("reference" + formula.hashCode()))));
            Engines.with(setup, engine -> {
                Path file = folder.resolve("file" + formula.hashCode());
                assertThat(run(engine, formula, X, file)).as(formula).containsExactlyElementsOf(expected);
                byte[] whole = bytes(file);
                for (int length : new int[] {0, 30, random.nextInt(whole.length), whole.length - 1, whole.length}) {
                    write(file, Arrays.copyOf(whole, length));
                    assertThat(run(engine, formula, X, file))
                            .as("%s from %d", formula, length)
                            .containsExactlyElementsOf(expected);
                    // A tile that was done twice would be recorded twice; only the one in flight may be.
                    assertThat(bytes(file).length)
                            .as("%s from %d", formula, length)
                            .isBetween(whole.length, whole.length * 3 / 2);
                }
            });
        }
    }

    @Test
    void aDamagedRecordIsDoneAgain() {
        Path file = folder.resolve("damaged");
        Engines.with(SETUPS.getFirst(), engine -> {
            List<double[]> expected = run(engine, FORMULAS.get(1), X, file);
            byte[] damaged = bytes(file);
            damaged[damaged.length / 2] ^= 0x10;
            write(file, damaged);
            assertThat(run(engine, FORMULAS.get(1), X, file)).containsExactlyElementsOf(expected);
        });
    }

    @Test
    @Tag("soak")
    void anyBytesGiveTheResultOrARefusal() {
        Path file = folder.resolve("fuzzed");
        Random random = new Random(2);
        Engines.with(SETUPS.getFirst(), engine -> {
            List<double[]> expected = run(engine, STORED, X, file);
            byte[] whole = bytes(file);
            for (int trial = 0; trial < 30; trial++) {
                byte[] damaged = whole.clone();
                int from = random.nextInt(trial % 2 == 0 ? 300 : whole.length - 8);
                Arrays.fill(
                        damaged, from, from + 1 + random.nextInt(8), (byte) (trial % 3 == 0 ? 0x7f : random.nextInt()));
                write(file, damaged);
                try {
                    assertThat(run(engine, STORED, X, file)).containsExactlyElementsOf(expected);
                } catch (InputException refusal) {
                    assertThat(bytes(file)).isEqualTo(damaged);
                }
            }
        });
    }

    @Test
    void anotherRunsFileIsRefusedAndKept() {
        Path file = folder.resolve("kept");
        String formula = "param p = 2; s = sum(i: x[i] * p)";
        Tensor x = Tensor.of(new long[] {1, 2, 3});
        Engines.with("cpu", engine -> run(engine, formula, Map.of("x", x), file));
        byte[] before = bytes(file);
        Engines.with("cpu", engine -> {
            assertThatThrownBy(() -> run(engine, formula + " + 1", Map.of("x", x), file))
                    .hasMessageContaining("another formula");
            for (Map<String, ?> other : List.<Map<String, ?>>of(
                    Map.of("x", Tensor.of(new long[] {1, 2, 4})),
                    Map.of("x", x.slice(0, 2, -1, -1)),
                    Map.of("x", x, "p", 3))) {
                assertThatThrownBy(() -> run(engine, formula, other, file))
                        .isInstanceOf(InputException.class)
                        .hasMessageContaining("other inputs");
            }
        });
        Engines.with(
                "cpu",
                Options.defaults().withMath(MathMode.FAST),
                engine -> assertThatThrownBy(() -> run(engine, formula, Map.of("x", x), file))
                        .hasMessageContaining("math mode"));
        assertThat(bytes(file)).isEqualTo(before);
    }

    @Test
    void aUsersFileIsNotOverwritten() {
        Path file = folder.resolve("notes.txt");
        write(file, new byte[] {'h', 'i'});
        Engines.with(
                "cpu",
                engine -> assertThatThrownBy(() -> run(engine, "s = 1", Map.of(), file))
                        .hasMessageContaining("not a Tailfold checkpoint"));
        assertThat(file).hasContent("hi");
    }

    /** The file would grow if any tile were done again. */
    @ParameterizedTest
    @FieldSource("SETUPS")
    void version1OpensWholeOnAnyDevice(String setup) throws IOException {
        Path file = copyOf("version-1.checkpoint");
        byte[] before = bytes(file);
        List<double[]> expected = new ArrayList<>();
        Engines.with("reference", engine -> expected.addAll(run(engine, STORED, X, folder.resolve("reference"))));
        Engines.with(
                setup.substring(0, setup.indexOf(' ')),
                engine -> assertThat(run(engine, STORED, X, file)).containsExactlyElementsOf(expected));
        assertThat(bytes(file)).isEqualTo(before);
    }

    @Test
    void version1IsRefusedIfItHoldsRandomNumbers() throws IOException {
        Path file = copyOf("version-1-random.checkpoint");
        byte[] before = bytes(file);
        Engines.with(
                "cpu",
                engine -> assertThatThrownBy(() -> run(engine, STORED_RANDOM, Map.of(), file))
                        .isInstanceOf(InputException.class)
                        .hasMessageContainingAll("rand and randn gave other numbers", "delete the file"));
        assertThat(bytes(file)).isEqualTo(before);
    }

    /** Other random numbers would need another version. */
    @Test
    void version2OpensWholeAndHoldsThisReleasesRandomNumbers() throws IOException {
        Path file = copyOf("version-2.checkpoint");
        byte[] before = bytes(file);
        Engines.with(
                "cpu",
                engine -> assertThat(run(engine, STORED_RANDOM, Map.of(), file))
                        .containsExactlyElementsOf(run(engine, STORED_RANDOM, Map.of(), folder.resolve("fresh"))));
        assertThat(bytes(file)).isEqualTo(before);
    }

    private Path copyOf(String resource) throws IOException {
        Path file = folder.resolve("stored");
        try (InputStream stored = Objects.requireNonNull(getClass().getResourceAsStream(resource))) {
            Files.copy(stored, file);
        }
        return file;
    }

    private static List<double[]> run(Engine engine, String formula, Map<String, ?> bindings, Path checkpoint) {
        try (Results results = engine.run(Program.compile(formula), bindings, Map.of(), checkpoint)) {
            return results.names().stream()
                    .map(name -> results.get(name).toDoubleArray())
                    .toList();
        }
    }

    private static byte[] bytes(Path file) {
        try {
            return Files.readAllBytes(file);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static void write(Path file, byte[] bytes) {
        try {
            Files.write(file, bytes);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
