package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.tailfold.agreement.Operand.f32;
import static org.tailfold.agreement.Operand.f64;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.Options;
import org.tailfold.Suite;

/** The few nearest of many points. Their distances are exact, and often tied. */
class NeighboursTest {
    static final List<String> SETUPS = Stream.concat(
                    Stream.of("cpu cpu.vectorize=always", "simulated-opencl", TensorCoresTest.SIMULATED),
                    Suite.REAL_CARDS.stream())
            .toList();

    private static final String DISTANCE = "let D[i, j] = sum(d: (x[i, d] - y[j, d])^2)\n";
    private static final String NEAREST = DISTANCE + "near[i, r in 0..<3] = argsmallest(j if j != i: D[i, j], r)";

    private static final Job TILED = new Job(
            NEAREST, f32("x", 259, 17), f32("y", 421, 17).with(Float.NaN, 40).with(Float.POSITIVE_INFINITY, 7000));

    private static final List<Job> JOBS = List.of(
            TILED,
            new Job(NEAREST, f32("x", 259, 3), f32("y", 421, 3)),
            new Job(
                    "s[r in 0..<60] = smallest(j: abs(y[j]), r); a[r in 0..<60] = argsmallest(j: sqrt(y[j]^2 + 1), r)",
                    f32("y", 60)
                            .with(-0f, 3)
                            .with(0f, 1)
                            .with(Float.intBitsToFloat(-1), 5)
                            .with(Float.NaN, 9)
                            .with(Float.NEGATIVE_INFINITY, 20)),
            new Job(DISTANCE + "far[i, r in 0..<2] = largest(j: D[i, j], r)", f64("x", 33, 16), f64("y", 2003, 16)));

    @ParameterizedTest
    @FieldSource("SETUPS")
    void neighboursAgree(String setup) {
        Engines.with(setup, engine -> assertThat(Job.differences(engine, JOBS)).isEmpty());
    }

    @ParameterizedTest
    @ValueSource(strings = {"cpu", "simulated-cuda"})
    void aSmallMemoryTakesBands(String setup) {
        Engines.with(
                setup,
                Options.defaults().withMemoryLimit(100 << 10),
                engine -> assertThat(Job.differences(engine, List.of(TILED))).isEmpty());
    }

    @Test
    void tensorCoresFindTheChunksMinima() {
        Engines.with(
                TensorCoresTest.SIMULATED,
                engine -> assertThat(
                                engine.plan(TILED.program(), TILED.bindings()).explain())
                        .contains("near_minima", "on tensor cores", "near_candidates"));
    }
}
