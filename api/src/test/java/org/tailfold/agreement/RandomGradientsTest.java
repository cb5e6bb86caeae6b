package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Reduction;

class RandomGradientsTest {

    @ParameterizedTest
    @CsvSource({
        "reference, 0, 250",
        "cpu, 1000, 80",
        // A lag that varies from step to step.
        "cpu, 5119, 1",
        "simulated-cuda, 5119, 1",
        "cpu cpu.vectorize=always, 1080, 20",
        "simulated-cuda, 2000, 25",
        "simulated-opencl, 2025, 10",
        "cuda, 3000, 30"
    })
    void aDeviceAgrees(String setup, long firstSeed, int count) {
        List<String> failures = new ArrayList<>();
        Engines.with(setup, engine -> RandomGradients.compare(engine, firstSeed, count, failures::add));
        assertThat(failures).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "reference, 250, 1500",
        "cpu, 1100, 300",
        "simulated-cuda, 2035, 100",
        "opencl, 3000, 15",
        "cpu, " + GradientFormulas.FIRST_LONG_SEED + ", 20"
    })
    @Tag("soak")
    void moreGradientsAgree(String setup, long firstSeed, int count) {
        aDeviceAgrees(setup, firstSeed, count);
    }

    @Test
    void theFormulasUseEveryFunctionAndReducer() {
        String texts = LongStream.range(0, 500)
                .mapToObj(seed -> GradientFormulas.of(seed).text())
                .collect(Collectors.joining("\n"));
        Stream<String> names = Stream.concat(
                Arrays.stream(Builtin.values()).filter(Builtin::isFunction).map(Builtin::spelling),
                Arrays.stream(Reduction.values()).map(Reduction::spelling));
        assertThat(names.filter(name ->
                        !Pattern.compile("\\b" + name + "\\(").matcher(texts).find()))
                .isEmpty();
    }

    /** A gradient of 0, or a wide tolerance, would let most faults pass. */
    @Test
    void mostGradientsAreHeldToSomeDigits() {
        assertThat(LongStream.range(0, 50)
                        .mapToObj(RandomGradients::example)
                        .map(GradientOracle::judge)
                        .filter(GradientOracle.Verdict::isSharp))
                .hasSizeGreaterThan(35);
    }

    @Test
    void theComparisonSeesAWrongGradient() {
        GradientExample example = new GradientExample(
                Precision.F64,
                GradientInputs.Data.PLAIN,
                Map.of("s", 0.5),
                List.of(),
                List.of(),
                "s^3",
                Collections.nCopies(2, new GradientExample.Variable("s", List.of())),
                GradientExample.Spelling.INLINE);
        GradientOracle.Verdict verdict = GradientOracle.judge(example);
        Engines.with("reference", engine -> {
            assertThat(RandomGradients.difference(engine, example, "gradient = 6 * s", verdict))
                    .isEmpty();
            assertThat(RandomGradients.difference(engine, example, "gradient = 6 * s + 1e-10", verdict))
                    .isPresent();
            assertThat(RandomGradients.difference(engine, example, "gradient = nan * s", verdict))
                    .isPresent();
        });
    }
}
