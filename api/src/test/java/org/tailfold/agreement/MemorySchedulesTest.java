package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Suite;
import org.tailfold.Tensor;

class MemorySchedulesTest {
    private static final List<Job> JOBS = Stream.of(
                    MemoryTable.transposes(),
                    MemoryTable.rows(),
                    MemoryTable.stencils(),
                    MemoryTable.totals(),
                    MemoryTable.ties(),
                    LongStream.range(0, 6).mapToObj(MemoryTable::random).toList())
            .flatMap(List::stream)
            .toList();

    static Stream<String> smallCards() {
        return Engines.CARDS.stream().map(card -> card + " simulated.units=1 gpu.units=1");
    }

    @ParameterizedTest
    @MethodSource("smallCards")
    void eachIsChosenAndAgrees(String setup) {
        Engines.with(
                setup,
                engine -> assertThat(JOBS.stream().flatMap(job -> Strategies.faults(engine, job).stream()))
                        .isEmpty());
    }

    static Stream<String> otherSetups() {
        return Stream.concat(
                Stream.of("cpu", Engines.SLICED_CUDA, "simulated-opencl simulated.units=1 gpu.largestGroup=8"),
                Suite.REAL_CARDS.stream());
    }

    @ParameterizedTest
    @MethodSource("otherSetups")
    void otherDevicesAgree(String setup) {
        Engines.with(setup, engine -> assertThat(Job.differences(engine, JOBS)).isEmpty());
    }

    /** Several levels of tiles, and rows that one group takes whole. The sums are exact. */
    @ParameterizedTest
    @CsvSource({
        "simulated-cuda gpu.largestGroup=32, 1, 140001",
        "simulated-cuda simulated.units=2, 17, 4100",
        "simulated-opencl, 3, 6144"
    })
    void longTotalsAgree(String setup, int rows, int length) {
        Tensor x = Operand.f32("x", rows, length).whole();
        float[] expected = x.toFloatArray();
        for (int at = 0; at < expected.length; at++) {
            expected[at] += at % length == 0 ? 0 : expected[at - 1];
        }
        Program program = Program.compile("c[i, t in 0..<len(x, 1)] = sum(k in 0..t: x[i, k])");
        Engines.with(setup, engine -> {
            assertThat(Schedules.has(engine.plan(program, Map.of("x", x)).explain(), "t: serial, threads, registers"))
                    .isTrue();
            try (Results results = engine.run(program, Map.of("x", x))) {
                assertThat(results.get("c").toFloatArray()).isEqualTo(expected);
            }
        });
    }
}
