package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.tailfold.MathMode;
import org.tailfold.Options;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** A card's approximate logarithm flushes subnormal arguments to zero, so it serves only where there are none. */
class FastMathTest {
    static final List<String> SETUPS = Engines.CARDS;
    private static final Options FAST = Options.defaults().withMath(MathMode.FAST);

    @ParameterizedTest
    @FieldSource("SETUPS")
    void logarithmsKeepTheirRange(String setup) {
        float[] x = {1e-40f, 1e-30f, 0.25f, 0.99999994f, 7, 1e30f};
        Program logarithms = Program.compile("a[i] = log(x[i]); b[i] = log(1 + x[i]); c[i] = log(1 - min(x[i], x[3]))"
                + "; d[i] = sum(j: w[j] * log(1 + w[j] * x[i]))");
        Engines.with(setup, FAST, engine -> {
            try (Results results =
                    engine.run(logarithms, Map.of("x", Tensor.of(x), "w", Tensor.of(new float[] {0, 1, 2})))) {
                for (int i = 0; i < x.length; i++) {
                    assertThat(results.get("a").toDoubleArray()[i]).isCloseTo(Math.log(x[i]), within(1e-4));
                    assertThat(results.get("b").toDoubleArray()[i]).isCloseTo(Math.log1p(x[i]), within(1e-4));
                    assertThat(results.get("d").toDoubleArray()[i])
                            .isCloseTo(Math.log1p(x[i]) + 2 * Math.log1p(2.0 * x[i]), within(1e-3));
                    assertThat(results.get("c").toDoubleArray()[i])
                            .isCloseTo(Math.log1p(-Math.min(x[i], x[3])), within(1e-4));
                }
            }
        });
    }

    @Test
    void aConstantAddendSparesTheTestForSubnormals() {
        Engines.with(
                "simulated-cuda",
                FAST,
                engine -> Map.of("1 + x[i]", true, "1 + x[i] * x[i]", true, "x[i]", false, "x[i] + 1e-37", false)
                        .forEach((argument, isSpared) -> {
                            Program program = Program.compile("y[i] = log(%s)".formatted(argument));
                            String source = engine.plan(program, Map.of("x", Tensor.of(new float[300])))
                                    .source();
                            assertThat(source.contains("* 0.6931472f"))
                                    .as(argument)
                                    .isEqualTo(isSpared);
                        }));
    }
}
