package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.DataException;
import org.tailfold.Engine;
import org.tailfold.Options;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** Checkpoints that a release stored, most with {@code tile.operations=5000}, so neither they nor their formulas may change. */
class ChangedPlansTest {
    private static final Map<String, String> FORMULAS = Map.of(
            "partial", "e[s in 0..<4] = sum(i in 0..<1000: x[1000 * s + i])",
            "other", "e[s in 0..<4] = sum(i in 0..<1000: x[999 * s + i])",
            "factor", "e[s in 0..<4] = sum(i in 0..<1000: x[1000 * s + i] * x[s + 2])",
            "moved", "e[s in 0..<4] = sum(i: x[i] * x[s + 2]); r[t in 0..<1100] = max(i in 0..<9: x[i] - x[t])",
            "outputs", "e[s in 0..<4] = sum(i: x[i] * x[s + 2]); r[t in 0..<4000] = x[t] * 2 + e[3]",
            "fault", "e[s in 0..<4] = sum(i: x[i] * x[s + 2]) + x[int(x[s]) - 1]");

    /** Those that later rewrites changed. */
    private static final Map<String, String> REWRITTEN = Map.of(
            "narrow", "e[s in 0..<4] = sum(i if i >= 2000 + s * s: x[i])",
            "mask", "e[s in 0..<4] = sum(i: where(i >= 300 * s * s, x[i], 0))",
            "reordered", "t = sum(i in 0..<50, j in 0..<50, k in 0..<50: x[i + j] * x[j + k])",
            "equations",
                    "h = find(a in 1..25, b in 1..25, c in 1..40, d in 1..25, e in 1..40: "
                            + "a^2 + b^2 == c^2 and a^2 + d^2 == e^2 and a < 25); t = x[2]",
            "twins",
                    "s = x[1] * count(a in 1..1500, b in 1..1500, c in 1..1500 if abs(c - b) <= 3: a^2 + b^2 == c^2)"
                            + " - count(a in 1..1500, b in 1..1500, c in 1..1500: a^2 + b^2 == c^2)");

    private static final Map<String, Tensor> X = Map.of(
            "x",
            Tensor.of(IntStream.range(0, 4000).mapToDouble(i -> i * i % 1009).toArray()));

    private static final String SAME_TILES = "cpu tile.operations=5000";

    @TempDir
    private Path folder;

    /** The partial sums of "factor" lack it. */
    @ParameterizedTest
    @ValueSource(strings = {"partial", "factor", "moved"})
    void everyBeginningGivesTheReferencesResults(String name) throws IOException {
        String stored = stored(name);
        List<double[]> expected = new ArrayList<>();
        Engines.with("reference", engine -> expected.addAll(run(engine, name, "")));
        Engines.with(SAME_TILES, engine -> {
            for (int at = stored.indexOf("phase "); at > 0; at = stored.indexOf("phase ", at + 1)) {
                assertThat(run(engine, name, stored.substring(0, at)))
                        .as("from %d", at)
                        .containsExactlyElementsOf(expected);
            }
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"partial", "factor", "moved", "outputs", "narrow", "mask", "reordered", "equations", "twins"})
    void finishedOutputsNeedNoWork(String name) throws IOException {
        assertThat(added("cpu", name, stored(name))).isEmpty();
    }

    @Test
    void partialSumsServeOnlyWhereTheirMeaningIsTheSame() throws IOException {
        assertThat(added("cpu", "partial", before("1 e F64", stored("partial"))))
                .contains("1 e F64")
                .doesNotContain("partial_total");
        assertThat(added(SAME_TILES, "factor", before("1 e F64", stored("factor"))))
                .containsPattern("stored \\p{XDigit}{32} 0 partial_total");
    }

    @ParameterizedTest
    @ValueSource(strings = {"narrow", "mask"})
    void partialSumsOfAWholeRangeDoNotServeANarrowedOne(String name) throws IOException {
        String stored = stored(name);
        List<double[]> expected = new ArrayList<>();
        Engines.with("reference", engine -> expected.addAll(run(engine, name, "")));
        Engines.with(
                SAME_TILES,
                engine -> assertThat(run(engine, name, stored.substring(0, stored.length() / 2)))
                        .containsExactlyElementsOf(expected));
    }

    @Test
    void aSearchGoesOnInTheOrderOfItsHits() throws IOException {
        assertThat(added("cpu", "equations", "")).contains(" then ");
        assertThat(added(
                        "cpu",
                        "equations",
                        before(
                                "find h/join of d, e[25, 40] a[25] b, c[25, 40] in 1 x 1/pass 0 from 512",
                                stored("equations"))))
                .contains("from 512")
                .doesNotContain(" then ", "from 0", "from 256");
    }

    /** The first count is no longer worth a join, so the second would get its number. */
    @Test
    void aCountTakesItsOwnHitsAlone() throws IOException {
        String stored = stored("twins");
        Engines.with("cpu", engine -> {
            for (String key : List.of("count 2 s_count/join/table", "after counts/storage")) {
                assertThat(run(engine, "twins", before(key, stored))).containsExactly(new double[] {78 - 2842});
            }
        });
        assertThat(added("cpu", "twins", before("after counts/storage", stored)))
                .doesNotContain("/join/");
    }

    /** With so little memory, no partial sum would fit. */
    @Test
    void aReorderedSumStaysSoUnderAnotherMemoryLimit() {
        String own = added("cpu", "reordered", "");
        assertThat(own).contains("reordered/1 t F64");
        Engines.with("cpu", Options.defaults().withMemoryLimit(1 << 10), engine -> run(engine, "reordered", own));
        assertThat(folder.resolve("reordered")).hasSize(own.length());
    }

    /** Left to itself, this engine would make one task of all r. */
    @Test
    void halfAnOutputIsKeptThoughItsStageHasAnotherNumber() throws IOException {
        assertThat(added("cpu", "outputs", before("2 r F64[4000] at [2000]", stored("outputs"))))
                .contains("2 r F64[4000] at [2000]")
                .doesNotContain("2 r F64[4000] at [0]", "1 e F64");
    }

    @Test
    void anotherStagesRecordHidesNoFault() throws IOException {
        String stored = stored("fault");
        assertThat(stored).contains("phase 0 tile 0 of ");
        Engines.with(
                SAME_TILES,
                engine -> assertThatThrownBy(() -> run(engine, "fault", stored)).isInstanceOf(DataException.class));
    }

    @Test
    void aStoredArrayServesOnlyTheDefinitionThatMadeIt() {
        String own = before("1 e F64", added(SAME_TILES, "partial", ""));
        assertThat(own).contains("partial_total F64[4, 4] at [0, 0]");
        assertThat(added("cpu", "partial", own)).doesNotContain("partial_total");
        // The records of one formula after the header of another stand for a plan that has changed.
        String header = before("storage", added(SAME_TILES, "other", ""));
        assertThat(added(SAME_TILES, "other", header + own.substring(header.length())))
                .contains("partial_total F64[4, 4] at [0, 0]");
    }

    /** A file's bytes are held as ISO 8859-1. */
    private String stored(String name) throws IOException {
        try (InputStream file =
                Objects.requireNonNull(getClass().getResourceAsStream("version-1-" + name + ".checkpoint"))) {
            return new String(file.readAllBytes(), StandardCharsets.ISO_8859_1);
        }
    }

    /** Up to the first record with such a key, which follows two lengths. */
    private static String before(String key, String file) {
        return file.substring(0, file.indexOf(key) - 2 * Integer.BYTES);
    }

    /** What a run appends to a file. */
    private String added(String setup, String name, String file) {
        Engines.with(setup, engine -> run(engine, name, file));
        try {
            return Files.readString(folder.resolve(name), StandardCharsets.ISO_8859_1)
                    .substring(file.length());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private List<double[]> run(Engine engine, String name, String file) {
        Program program = Program.compile(Objects.requireNonNull(FORMULAS.getOrDefault(name, REWRITTEN.get(name))));
        try (Results results = engine.run(
                program, X, Map.of(), Files.writeString(folder.resolve(name), file, StandardCharsets.ISO_8859_1))) {
            return results.names().stream()
                    .map(output -> results.get(output).toDoubleArray())
                    .toList();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
