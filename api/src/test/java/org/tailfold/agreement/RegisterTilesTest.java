package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.tailfold.agreement.Operand.f32;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.CardlessCuda;
import org.tailfold.Device;
import org.tailfold.Engine;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

class RegisterTilesTest {
    @ParameterizedTest
    @CsvSource({
        "cpu, 0, 30",
        "cpu cpu.vectorize=always, 100, 20",
        "simulated-cuda, 200, 20",
        "simulated-opencl, 300, 8",
        "simulated-opencl gpu.largestGroup=8, 400, 6",
        "cuda, 200, 60"
    })
    void randomContractionsAgree(String setup, long firstSeed, int count) {
        List<String> failures = new ArrayList<>();
        Engines.with(setup, engine -> RandomTiles.compare(engine, firstSeed, count, failures::add));
        assertThat(failures).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "cpu, 1000, 60",
        "simulated-cuda, 2000, 40",
        "simulated-cuda gpu.largestGroup=1, 3000, 6",
        "opencl, 4000, 6"
    })
    @Tag("soak")
    void moreContractionsAgree(String setup, long firstSeed, int count) {
        randomContractionsAgree(setup, firstSeed, count);
    }

    @Test
    void aCardTilesEveryRandomContraction() {
        try (Engine engine = CardlessCuda.open(_ -> {})) {
            for (long seed = 0; seed < 60; seed++) {
                Example example = RandomTiles.example(seed);
                assertThat(engine.plan(Program.compile(example.text()), example.bindings())
                                .explain())
                        .as("%s", example)
                        .contains("Schedule: register tile");
            }
        }
    }

    @Test
    void aSecondReductionStoresNoPairs() {
        Job job = new Job("r[i] = sum(j: exp(-sum(k: (x[i, k] - y[j, k])^2)))", f32("x", 1000, 64), f32("y", 1000, 64));
        for (Supplier<Engine> opening :
                List.<Supplier<Engine>>of(() -> Engine.open(Device.cpu()), () -> CardlessCuda.open(_ -> {}))) {
            try (Engine engine = opening.get()) {
                assertThat(engine.plan(job.program(), job.bindings()).bytes())
                        .isLessThan(Float.BYTES * 1000 * 1000 / 4);
            }
        }
    }

    /** Each row has ones among terms just under half their ulp, which a run loses whole: in some runs, or in one. */
    @ParameterizedTest
    @ValueSource(strings = {"cpu", "simulated-cuda", "cuda"})
    void theBoundHoldsAtAnyLength(String setup) {
        int[] periods = {16, 17, 32, 33, 256, 257, 4096, Integer.MAX_VALUE};
        Program program = Program.compile("C[i, j] = sum(k: A[i, k] * B[k, j])");
        Engines.with(setup, engine -> {
            for (int length : new int[] {32, 256, 257, 511, 70_001}) {
                float[] rows = new float[periods.length * length];
                double[] exact = new double[periods.length];
                for (int at = 0; at < rows.length; at++) {
                    rows[at] = at % length % periods[at / length] == 0 ? 1 : Math.nextDown(0x1p-24f);
                    exact[at / length] += rows[at];
                }
                float[] ones = new float[8 * length];
                Arrays.fill(ones, 1);
                try (Results results = engine.run(
                        program,
                        Map.of("A", Tensor.of(rows, periods.length, length), "B", Tensor.of(ones, length, 8)))) {
                    double[] sums = results.get("C").toDoubleArray();
                    for (int at = 0; at < sums.length; at++) {
                        assertThat(sums[at])
                                .as("%d terms, row %d", length, at / 8)
                                .isCloseTo(exact[at / 8], within(2e-6 * exact[at / 8]));
                    }
                }
            }
        });
    }
}
