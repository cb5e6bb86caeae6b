package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.Options;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** Complex arrays, whose parts take turns in memory, under each kind of schedule. tests/test_complex.py judges the arithmetic. */
class ComplexTest {
    static final List<String> SETUPS = Engines.cardsAnd("cpu", "cpu cpu.vectorize=always");

    private static final Operand Z = Operand.c64("z", 1031);
    private static final Operand W = Operand.c128("w", 1031);
    private static final Operand A = Operand.c64("a", 70, 67);
    private static final Operand B = Operand.c64("b", 67, 75);

    private static final List<Job> JOBS = List.of(
            new Job("r[i] = z[i] * conj(z[1030 - i]) + (z[i - 1] ?? 1j); m[i] = real(z[i]); s[i] = z[i] * w[i]", Z, W),
            new Job("r[i] = 2 * z[i]", Z.viewed(z -> z.slice(0, 1, 1000, 3))),
            new Job(
                    "r[i] = z[i] + 1",
                    Operand.f32("z", 2, 500).viewed(parts -> parts.transpose().asComplex())),
            new Job("r[i] = exp(z[i]) / sqrt(z[i]); t[i] = angle(z[i])", Z).within(1e-5),
            new Job("s = sum(i: z[i] * conj(w[i])); g[b in 0..6] = sum(i if i % 7 == b: z[i])", Z, W),
            new Job("r[j, i] = conj(a[i, j])", A),
            new Job("r[i] = sum(j: a[i, j]); c[j] = sum(i: a[i, j]); d[i, j] = a[i, j] - r[i]", A),
            new Job("c[i, j] = sum(k: a[i, k] * b[k, j])", A, B),
            new Job("c[i, j] = sum(k if k % 5 > 0: a[k, i] * conj(a[k, j]))", A),
            new Job("r[t in 0..<900] = sum(k in t..t + 99: z[k]); c[t in 0..1030] = sum(k in 0..t: w[k])", Z, W),
            new Job("r[i, t in 0..<40] = sum(k in t..t + 20: a[i, k]); c[t in 0..<70, j] = sum(k in 0..t: a[k, j])", A),
            new Job("r[t in 0..<900] = sum(k in 0..<20: z[t + k] * z[k])", Z),
            new Job("r[t in 0..<300] = cov(k in t..t + 49: w[k], z[k], 1 + k % 3)", Z, W).within(1e-10),
            new Job("p[i] = prod(j: a[i, j] / abs(a[i, j]))", A).within(1e-4),
            new Job("y[i, t] = 1j * (y[i, t - 1] ?? 1) + a[i, t]", A),
            new Job("r[k in 0..<50] = sum(i: z[i] * exp(-2 * pi * 1j * k * i / 1031))", Z).within(2e-3));

    @ParameterizedTest
    @FieldSource("SETUPS")
    void everyScheduleAgrees(String setup) {
        Engines.with(setup, engine -> assertThat(Job.differences(engine, JOBS)).isEmpty());
    }

    @ParameterizedTest
    @ValueSource(strings = {"cpu cpu.vectorize=always", "simulated-cuda"})
    void aSmallMemoryChangesNothing(String setup) {
        Engines.with(
                setup,
                Options.defaults().withMemoryLimit(64 << 10),
                engine -> assertThat(Job.differences(engine, JOBS)).isEmpty());
    }

    @ParameterizedTest
    @ValueSource(strings = {"cpu", "simulated-cuda"})
    void partsThatTakeTurnsCountAsContiguous(String setup) {
        Engines.with(setup, engine -> {
            Map<String, Tensor> a = Map.of("a", Operand.c64("a", 1024, 1024).whole());
            assertThat(engine.plan(Program.compile("r[j, i] = a[i, j]"), a).explain())
                    .containsPattern("transposed tile|tiles that turn");
            assertThat(engine.plan(Program.compile("r[i] = sum(j: a[i, j])"), a).explain())
                    .contains("a is contiguous along j");
        });
    }

    @Test
    void tasksAgreeFromAfar() {
        Engines.with(
                "cpu cpu.vectorize=always tile.operations=3000",
                _ -> PoolsTest.withCouriers(
                        Options.defaults(),
                        engine -> assertThat(Job.differences(engine, JOBS.subList(0, 7)))
                                .isEmpty()));
    }

    @Test
    void aCheckpointHoldsBothParts(@TempDir Path folder) {
        Job job = JOBS.getFirst();
        Engines.with("cpu cpu.vectorize=always tile.operations=3000", engine -> {
            for (int run = 0; run < 2; run++) {
                try (Results plain = engine.run(job.program(), job.bindings());
                        Results recorded =
                                engine.run(job.program(), job.bindings(), Map.of(), folder.resolve("checkpoint"))) {
                    for (String name : plain.names()) {
                        assertThat(RandomFormulas.difference(
                                        plain.get(name), recorded.get(name), Example.Tolerance.NONE))
                                .isEmpty();
                    }
                }
            }
        });
    }
}
