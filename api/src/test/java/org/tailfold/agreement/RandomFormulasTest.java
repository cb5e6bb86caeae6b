package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tailfold.DataException;
import org.tailfold.Program;
import org.tailfold.Tensor;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.formula.Typing;

class RandomFormulasTest {
    private static final int CPU_FORMULAS = 600;

    /** A GPU's compiler takes most of a second for each formula. */
    @ParameterizedTest
    @CsvSource({
        "cpu, 0, " + CPU_FORMULAS,
        "cpu cpu.vectorize=always, 1000, 150",
        "simulated-cuda, 3000, 150",
        "simulated-cuda gpu.largestGroup=8, 3150, 30",
        Engines.SLICED_CUDA + ", 3180, 50",
        "simulated-opencl, 3230, 80",
        "simulated-opencl gpu.largestGroup=1, 3310, 20",
        "opencl, 2000, 10",
        "cuda, 2000, 60"
    })
    void aDeviceAgrees(String setup, long firstSeed, int count) {
        List<String> failures = new ArrayList<>();
        Engines.with(setup, engine -> RandomFormulas.compare(engine, firstSeed, count, failures::add));
        assertThat(failures).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "cpu cpu.vectorize=always, 1150, 150",
        "opencl, 2010, 20",
        "opencl gpu.largestGroup=64, 2030, 10",
        "opencl gpu.largestGroup=8, 2040, 10",
        "opencl gpu.largestGroup=1, 2050, 10",
        "simulated-cuda simulated.units=132, 4000, 200",
        "simulated-opencl gpu.largestGroup=64, 4200, 100"
    })
    @Tag("soak")
    void moreFormulasAgree(String setup, long firstSeed, int count) {
        aDeviceAgrees(setup, firstSeed, count);
    }

    @Test
    void theFormulasUseEveryFunctionAndReducer() {
        String texts = LongStream.range(0, CPU_FORMULAS)
                .mapToObj(seed -> Example.of(seed).text())
                .collect(Collectors.joining("\n"));
        for (Builtin builtin : Builtin.values()) {
            if (builtin.isFunction() && builtin != Builtin.GRAD && builtin.typing() != Typing.COMPLEX) {
                assertThat(texts).containsPattern("\\b" + builtin.spelling() + "\\(");
            }
        }
        for (Reduction reduction : Reduction.values()) {
            assertThat(texts).containsPattern("(?i)\\b" + reduction.spelling() + "\\(i\\d*( in | if |:)");
        }
        assertThat(texts).contains("let own1(", ", max(abs(");
    }

    @Test
    void theComparisonSeesWrongErrors() {
        Engines.with("reference", engine -> {
            Program program = Program.compile("r = 1 // x[x[0]] + 1 // x[1]");
            List<Optional<DataException>> failures = Stream.of(
                            new long[] {1, 0, 1}, new long[] {2, 0, 1}, new long[] {3, 1, 1}, new long[] {1, 1, 1})
                    .map(x -> Failures.of(engine, program, Map.of("x", Tensor.of(x))))
                    .toList();
            assertThat(Failures.difference(failures.getFirst(), failures.getFirst()))
                    .isEmpty();
            for (Optional<DataException> other : failures.subList(1, failures.size())) {
                assertThat(Failures.difference(failures.getFirst(), other)).isPresent();
            }
            assertThat(Failures.difference(failures.getLast(), failures.getLast()))
                    .isPresent();
        });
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
