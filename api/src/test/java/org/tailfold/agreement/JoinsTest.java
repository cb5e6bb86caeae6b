package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.Engine;
import org.tailfold.Options;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** Joins in {@code count} and {@code any}, and joins whose tables do not fit. */
class JoinsTest {
    static final List<String> DEVICES = Engines.cardsAnd("cpu");

    private static final List<Job> COUNTS = Stream.of(
                    new Job("r[n in 5..400 by 5] = count(a in 0..20, b in a..20: a^2 + b^2 == n)"),
                    new Job("r[c in -30..30] = any(a in 1..30, b in 1..30 if a % 2 == 0: a^2 + b^2 == c^2)"),
                    new Job(
                            "let w[c in 1..9, z in 2..3] = count(a in 1..40, b in 1..40: a^2 + b == c^z); r = w[3, 3] + sum(c: w[c, 2])"),
                    new Job(
                            "r = count(i, j: k[i] == m[j] + 1); s = any(i, j: 1000 + k[i] == m[j])",
                            Operand.i8("k", 131),
                            Operand.i8("m", 67)),
                    new Job(
                            "r = count(i, j: x[i] == y[j])",
                            Operand.f32("x", 131)
                                    .with(0f, 1)
                                    .with(Float.NaN, 2)
                                    .with(7f, 3)
                                    .with(7f, 4),
                            Operand.f32("y", 67).with(-0f, 5).with(Float.NaN, 6).with(7f, 7)))
            .toList();

    private static final List<Job> SYSTEMS = List.of(
            new Job(
                    "h = find(a in 1..7, b in a..7, c in 1..7, d in c..7, e in 1..9, f in e..9: a^2 + b^2 == c^2 + d^2 and c^2 + d^2 == e^2 + f^2 and a <= c)"),
            new Job("h = find(a in -20..20, b in 0..30, c in 2..40 by 2: a^2 == b and a^2 == c + 1 - 3)"),
            new Job(
                    "h = find(a in 1..9, b in 1..9, c in 1..9, d in 1..12, e in 1..12: a + b == d and a + c == e and b * c == a + 2)"),
            new Job(
                    "h = find(a in 1..6, b in 1..6, c in 1..6, d in 1..8, e in 1..8, f in 1..8: a + b == d and a + c == e and b + c == f)"),
            new Job("h = find(a in 1..20, b in 1..20, c in 1..12, d in 1..20: a^2 == 4 * b and a * c == d^2)"),
            new Job("h = find(a in 1..12, b in 1..12, c in 1..12, d in 1..12: a^40 == b^20 and c^3 == d^2)"),
            new Job(
                    "r[n in 1..30] = count(a in 0..6, b in 0..6, c in 0..6, d in 0..6: a^2 + b^2 == n and c^2 + 2 * d^2 == n)"),
            new Job(
                    "r = any(i, j, l: x[i] == y[j] and k[l] == j - 12); s = count(i, j, l: x[i] == y[j] and k[l] == i)",
                    Operand.f32("x", 31),
                    Operand.f32("y", 27),
                    Operand.i8("k", 29)),
            new Job(
                            "h = find(a in 1..20, b in 1..20, c in 1..20: a == 2 * b and a + b == c and k[a] > 0 and a < 5)",
                            Operand.i8("k", 12))
                    .failing());

    @ParameterizedTest
    @FieldSource("DEVICES")
    void countsAreJoinedAndExact(String device) {
        Engines.with(device + " search.join=always", engine -> {
            for (Job job : COUNTS) {
                assertThat(engine.plan(job.program(), job.bindings()).explain())
                        .as("%s", job)
                        .contains("Schedule: join");
            }
            assertThat(Job.differences(engine, COUNTS)).isEmpty();
            for (int seed = 0; seed < 12; seed++) {
                Equation equation = new Equation(seed);
                assertThat(values(engine, "n = count(" + equation.text() + ")", Map.of()))
                        .as(equation.text())
                        .containsExactly(equation.solutions().length / 4);
            }
        });
    }

    @ParameterizedTest
    @FieldSource("DEVICES")
    void tablesPastTheMemoryLimitGoInSlices(String device) {
        String text = "h = find(a in 1..150, b in a..150, c in 1..150, d in c..150: a^3 + b^3 == c^3 + d^3 and a < c)";
        String powers =
                "h = find(a in 2..90, x in 2..70, b in 2..90, y in 2..4, c in 2..40, z in 2..4: b^y + a^x == c^z)";
        List<long[]> expected = new ArrayList<>();
        Engines.with(
                "cpu", engine -> Stream.of(text, powers).forEach(each -> expected.add(values(engine, each, Map.of()))));
        assertThat(expected.getFirst()).startsWith(1, 12, 9, 10, 1, 103, 64, 94);
        Engines.with(device, Options.defaults().withMemoryLimit(12_000), engine -> {
            assertThat(engine.plan(Program.compile(text), Map.of()).explain()).contains("slices");
            assertThat(values(engine, text, Map.of())).isEqualTo(expected.getFirst());
        });
        Engines.with(
                device,
                Options.defaults().withMemoryLimit(100_000),
                engine -> assertThat(values(engine, powers, Map.of())).isEqualTo(expected.getLast()));
    }

    @ParameterizedTest
    @FieldSource("DEVICES")
    void everyEquationIsAJoin(String device) {
        Engines.with(device + " search.join=always", engine -> {
            for (Job job : SYSTEMS) {
                assertThat(engine.plan(job.program(), job.bindings()).source())
                        .as("%s", job)
                        .contains("later_residue");
            }
            assertThat(Job.differences(engine, SYSTEMS)).isEmpty();
        });
        for (String setup : List.of(device + " search.modulus=7", device + " search.buckets=0")) {
            Engines.with(
                    setup + " search.join=always",
                    Options.defaults().withMemoryLimit(12_000),
                    engine -> assertThat(Job.differences(engine, SYSTEMS)).isEmpty());
        }
    }

    @Test
    void aSystemCostsAboutWhatItsLargestEquationDoes() {
        String cubes = "h = find(a in 1..500, b in a..500, c in 1..500, d in c..500, e in 1..500, f in e..500: "
                + "a^3 + b^3 == c^3 + d^3 and c^3 + d^3 == e^3 + f^3 and a < c and c < e)";
        String bricks = "n = count(a in 1..300, b in a..300, c in b..300, d in 1..500, e in 1..500, f in 1..500: "
                + "a^2 + b^2 == d^2 and a^2 + c^2 == e^2 and b^2 + c^2 == f^2)";
        Engines.with("cpu", engine -> {
            for (String text : List.of(cubes, bricks)) {
                assertThat(engine.plan(Program.compile(text), Map.of()).operations())
                        .isLessThan(1e10);
            }
            assertThat(values(engine, cubes, Map.of()))
                    .containsExactly(11, 493, 90, 492, 346, 428, 167, 436, 228, 423, 255, 414);
            // 44, 117 and 240; and 240, 252 and 275.
            assertThat(values(engine, bricks, Map.of())).containsExactly(2);
        });
    }

    @Test
    void aJoinCountsPast64BitsOfPoints() {
        Engines.with("cpu", engine -> {
            String text =
                    "n = count(a in 1..9000, x in 3..900, b in 1..9000, y in 3..900, c in 1..9000, z in 3..900: a % 2 == 0 and a^x + b^y == c^z)";
            assertThat(engine.plan(Program.compile(text), Map.of()).explain())
                    .contains("Schedule: join", "probes", "Expect it to take");
            assertThat(values(engine, "n = count(a in 1..3000000, b in 1..3000000: a * a == 4 * b * b * b)", Map.of()))
                    .containsExactly(114);
        });
    }

    @ParameterizedTest
    @FieldSource("DEVICES")
    void sidesOfManyThousandBitsAreJoined(String device) {
        String text =
                "h = find(a in 2..3, x in 30000..30003, b in 2..3, y in 30000..30003, c in 2..3, z in 30000..30003: a^x + b^y == c^z)";
        Engines.with(device, engine -> {
            assertThat(engine.plan(Program.compile(text), Map.of()).explain()).contains("Schedule: join");
            assertThat(values(engine, text, Map.of()))
                    .isEqualTo(LongStream.range(30_000, 30_003)
                            .flatMap(n -> LongStream.of(2, n, 2, n, 2, n + 1))
                            .toArray());
        });
    }

    /** The solutions of a Pell equation. */
    @ParameterizedTest
    @ValueSource(strings = {"cpu", "opencl", "cuda"})
    @Tag("soak")
    void aLargeTableIsProbedInOneGo(String device) {
        assumeTrue(Runtime.getRuntime().maxMemory() > 3L << 29, "the table needs a heap of 1.5 GiB");
        String text = "h = find(a in 1..20000000, c in 1..17000000: a^2 == 7 * c^2 + 1)";
        Engines.with(device, engine -> {
            assertThat(engine.plan(Program.compile(text), Map.of()).explain()).contains("a table of 17,000,000.");
            assertThat(values(engine, text, Map.of()))
                    .containsExactly(8, 3, 127, 48, 2024, 765, 32257, 12192, 514088, 194307, 8193151, 3096720);
        });
    }

    /** Both sides are mostly zeros, so that testing every pair is quicker than listing the hits. */
    @Test
    void commonHitsAreCountedPlainly() {
        long[] x = LongStream.range(0, 30_000).map(i -> i % 1000 == 0 ? i : 0).toArray();
        Engines.with(
                "cpu",
                engine -> assertThat(values(engine, "n = count(i, j: x[i] == x[j])", Map.of("x", Tensor.of(x))))
                        .containsExactly(29_971L * 29_971 + 29));
    }

    private static long[] values(Engine engine, String text, Map<String, ?> bindings) {
        try (Results results = engine.run(Program.compile(text), bindings)) {
            return results.get(results.names().getLast()).toLongArray();
        }
    }
}
