package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.tailfold.Engine;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

class RandomNumbersTest {
    static final List<String> SETUPS = IntegersTest.SETUPS;
    static final List<String> OTHERS = Engines.cardsAnd("cpu cpu.vectorize=always");

    /** Philox run backwards, under the seed 1: from a block of zeros, one of ones, and one with only its last word's top bit. */
    private static final Map<String, Tensor> EXTREMES = Map.of(
            "a", Tensor.of(new long[] {2287084314298830509L, -2415034417545593999L, 1891275085662458813L}),
            "b", Tensor.of(new long[] {-3146776131830481100L, 2805331927053086389L, 5377705426574376589L}));

    @ParameterizedTest
    @FieldSource("SETUPS")
    void theTailsAreLongAndStayInside(String setup) {
        Engines.with(setup, engine -> {
            assertThat(values(engine, "r[i] = rand(1, a[i], b[i])", EXTREMES))
                    .containsExactly(0x1p-48, 1 - 0x1p-24, 0x1p-48);
            double far = Math.sqrt(-2 * Math.log(0x1p-41));
            assertThat(values(engine, "r[i] = randn(1, a[i], b[i])", EXTREMES))
                    .containsExactly(new double[] {far, 0x1p-11, -far}, within(3e-6));
        });
    }

    /** Five standard errors. */
    @ParameterizedTest
    @FieldSource("SETUPS")
    void equalArgumentsGiveIndependentValues(String setup) {
        String formula = """
                let u[i in 0..<40000] = rand(7, i); let z[i in 0..<40000] = randn(7, i)
                a = corr(i: u[i], z[i]); b = corr(i: u[i], z[i]^2); c = corr(i: (u[i] - 0.5)^2, z[i]); d = mean(i: z[i])
                e = std(i: z[i]) - 1
                """;
        Engines.with(
                setup,
                engine -> assertThat(values(engine, formula, Map.of())).containsExactly(new double[5], within(0.025)));
    }

    @ParameterizedTest
    @FieldSource("OTHERS")
    void everyDeviceGivesTheSameBits(String setup) {
        String uniform = "r[i in 0..<20000] = rand(-3, i)";
        String normal = "r[i in 0..<20000] = randn(-3, i)";
        List<double[]> expected = new ArrayList<>();
        Engines.with("reference", engine -> expected.add(values(engine, uniform, Map.of())));
        Engines.with("cpu", engine -> expected.add(values(engine, normal, Map.of())));
        Engines.with(setup, engine -> {
            assertThat(values(engine, uniform, Map.of())).isEqualTo(expected.getFirst());
            assertThat(values(engine, normal, Map.of())).isEqualTo(expected.getLast());
        });
    }

    private static double[] values(Engine engine, String formula, Map<String, ?> bindings) {
        try (Results results = engine.run(Program.compile(formula), bindings)) {
            return results.names().stream()
                    .flatMapToDouble(name -> DoubleStream.of(results.get(name).toDoubleArray()))
                    .toArray();
        }
    }
}
