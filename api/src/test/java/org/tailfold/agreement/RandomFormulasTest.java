package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tailfold.Tensor;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.syntax.Function;

class RandomFormulasTest {
    private static final int CPU_FORMULAS = 300;

    /** A GPU's compiler takes most of a second for each formula. The reference must fail only where it is meant to. */
    @ParameterizedTest
    @CsvSource({
        "cpu, 0, " + CPU_FORMULAS,
        "cpu cpu.vectorize=always, 1000, " + CPU_FORMULAS,
        "opencl, 2000, 30",
        "opencl gpu.largestGroup=64, 2030, 10",
        "opencl gpu.largestGroup=8, 2040, 10",
        "opencl gpu.largestGroup=1, 2050, 10",
        "cuda, 2000, 60",
        "reference, 3000, 100"
    })
    void aDeviceAgrees(String setup, long firstSeed, int count) {
        List<String> failures = new ArrayList<>();
        Engines.with(setup, engine -> RandomFormulas.compare(engine, firstSeed, count, failures::add));
        assertThat(failures).isEmpty();
    }

    @Test
    void theFormulasUseEveryFunctionAndReducer() {
        String texts = LongStream.range(0, CPU_FORMULAS)
                .mapToObj(seed -> Example.of(seed).text())
                .collect(Collectors.joining("\n"));
        for (Function function : Function.values()) {
            assertThat(texts).containsPattern("\\b" + function.spelling() + "\\(");
        }
        for (Reduction reduction : Reduction.values()) {
            assertThat(texts).containsPattern("(?i)\\b" + reduction + "\\(i\\d*( in | if |:)");
        }
    }

    @Test
    void theComparisonSeesWrongValues() {
        Example.Tolerance tolerance = new Example.Tolerance(0, 1, true);
        Tensor expected = Tensor.of(new float[] {1, 0, Float.NaN});
        assertThat(RandomFormulas.difference(expected, Tensor.of(new float[] {1 + 0x1p-23f, 0, Float.NaN}), tolerance))
                .isEmpty();
        for (float[] wrong : List.of(
                new float[] {1 + 0x1p-22f, 0, Float.NaN},
                new float[] {Float.NaN, 0, Float.NaN},
                new float[] {1, -0f, Float.NaN},
                new float[] {1, 0, 0},
                new float[] {1, 0})) {
            assertThat(RandomFormulas.difference(expected, Tensor.of(wrong), tolerance))
                    .isPresent();
        }
    }
}
