package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.Device;
import org.tailfold.Engine;
import org.tailfold.NoDeviceException;
import org.tailfold.Tensor;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.syntax.Function;

class RandomFormulasTest {
    private static final String VECTORIZE = "tailfold.cpu.vectorize";
    private static final int CPU_FORMULAS = 300;
    /** A GPU's compiler takes most of a second for each. */
    private static final int GPU_FORMULAS = 60;

    @Test
    void theCpuAgrees() {
        assertAgrees(Engine.open(Device.cpu()), 0, CPU_FORMULAS);
    }

    @Test
    void theCpusVectorCodeAgrees() {
        String before = System.setProperty(VECTORIZE, "always");
        try {
            assertAgrees(Engine.open(Device.cpu()), 1000, CPU_FORMULAS);
        } finally {
            if (before == null) {
                System.clearProperty(VECTORIZE);
            } else {
                System.setProperty(VECTORIZE, before);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"opencl", "cuda"})
    void aGpuAgrees(String device) {
        assertAgrees(openOrSkip(Device.parse(device)), 2000, GPU_FORMULAS);
    }

    @Test
    void theFormulasFailOnlyWhereTheyAreMeantTo() {
        assertAgrees(Engine.open(Device.reference()), 3000, 100);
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

    private static Engine openOrSkip(Device device) {
        try {
            return Engine.open(device);
        } catch (NoDeviceException missing) {
            return abort(missing.reason());
        }
    }

    private static void assertAgrees(Engine engine, long firstSeed, int count) {
        List<String> failures = new ArrayList<>();
        try (engine) {
            RandomFormulas.compare(engine, firstSeed, count, failures::add);
        }
        assertThat(failures).isEmpty();
    }
}
