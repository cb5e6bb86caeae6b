package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.Engine;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** Folds that the CPU reads in several streams take each term once. The terms are small integers, so sums are exact. */
class CpuStreamsTest {
    /** The lengths leave many sizes of tail, and some are too short for any stream. */
    @ParameterizedTest
    @ValueSource(strings = {"cpu", "cpu cpu.vectorize=always"})
    void longRowsOfAnyLength(String setup) {
        float[] x = integers(150_000);
        Program program = Program.compile("""
                total[g in 0..<12, h in 0..<11] = sum(i in 0..<13003 * g + 37 * h: abs(x[i] - (11 * g + h)))
                place[g in 0..<12, h in 0..<11] = argmax(i in 0..13003 * g + 37 * h: abs(x[i] - (11 * g + h)))
                """);
        Engines.with(setup, engine -> {
            try (Results results = run(engine, program, Map.of("x", Tensor.of(x)), "i: serial 8, serial, lanes 1024")) {
                for (int row = 0; row < 132; row++) {
                    double total = 0;
                    int place = 0;
                    for (int i = 0; i < 13003 * (row / 11) + 37 * (row % 11); i++) {
                        total += Math.abs(x[i] - row);
                        place = Math.abs(x[i + 1] - row) > Math.abs(x[place] - row) ? i + 1 : place;
                    }
                    assertThat(results.get("total").getDouble(row / 11, row % 11))
                            .isEqualTo((float) total);
                    assertThat(results.get("place").getDouble(row / 11, row % 11))
                            .isEqualTo(place);
                }
            }
        });
    }

    /** The last run has a whole pass and a short one, and the last strip no whole vector. */
    @ParameterizedTest
    @ValueSource(strings = {"cpu", "cpu cpu.vectorize=always"})
    void columnsInPasses(String setup) {
        int rows = 75;
        int columns = 8195;
        float[] m = integers(rows * columns);
        Program program = Program.compile("total[j] = sum(i: M[i, j])");
        double[] expected = IntStream.range(0, columns)
                .mapToDouble(j -> IntStream.range(0, rows)
                        .mapToDouble(i -> m[i * columns + j])
                        .sum())
                .toArray();
        Engines.with(setup, engine -> {
            try (Results results =
                    run(engine, program, Map.of("M", Tensor.of(m, rows, columns)), "i: serial, serial 4, serial 8")) {
                assertThat(results.get("total").toDoubleArray()).isEqualTo(expected);
            }
        });
    }

    private static Results run(Engine engine, Program program, Map<String, ?> bindings, String schedule) {
        assertThat(engine.plan(program, bindings).explain()).contains(schedule);
        return engine.run(program, bindings);
    }

    private static float[] integers(int count) {
        SplittableRandom random = new SplittableRandom(1);
        float[] values = new float[count];
        for (int at = 0; at < count; at++) {
            values[at] = random.nextInt(-20_000, 20_000);
        }
        return values;
    }
}
