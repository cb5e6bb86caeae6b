package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

class CpuRemaindersTest {
    private static final long MODULUS = 1_000_000_007;

    @ParameterizedTest
    @ValueSource(strings = {"cpu", "cpu cpu.vectorize=always"})
    void aSumThatOverflowsInSomeLanesIsExact(String setup) {
        long[] a = new SplittableRandom(1).longs(101).toArray();
        a[20] = Long.MAX_VALUE - 3;
        a[70] = Long.MIN_VALUE + 3;
        long[] expected = Arrays.stream(a)
                .map(value -> LongStream.range(-20, 20)
                        .map(k -> Math.floorMod(value % MODULUS + k, MODULUS))
                        .sum())
                .toArray();
        Program program = Program.compile("s[i] = sum(k in -20..<20: (a[i] + k) % " + MODULUS + ")");
        Engines.with(setup, engine -> {
            try (Results results = engine.run(program, Map.of("a", Tensor.of(a)))) {
                assertThat(results.get("s").toLongArray()).isEqualTo(expected);
            }
        });
    }
}
