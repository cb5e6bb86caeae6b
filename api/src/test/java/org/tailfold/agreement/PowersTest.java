package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.tailfold.Engine;
import org.tailfold.MathMode;
import org.tailfold.Options;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** Whole and half powers, against {@link StrictMath#pow}. */
class PowersTest {
    static final List<String> SETUPS = Engines.cardsAnd("cpu", "cpu cpu.vectorize=always");
    private static final double[] EXPONENTS = {
        0.5, 1.5, 2.5, 3, 3.5, 4.5, 5, 6, 7, 12, 15.5, -0.5, -1.5, -2, -2.5, -3, -3.5, -4, -5, -6, -7, -8, -12, -15, -16
    };

    @ParameterizedTest
    @FieldSource("SETUPS")
    void powersAreWithinFourUlp(String setup) {
        String formula = IntStream.range(0, EXPONENTS.length)
                .mapToObj(at -> "y%d[i] = x[%d, i]^(%s)".formatted(at, at, EXPONENTS[at]))
                .collect(Collectors.joining("\n"));
        Engines.with(setup, engine -> {
            for (boolean isSingle : new boolean[] {true, false}) {
                double[] all = DoubleStream.of(EXPONENTS)
                        .flatMap(exponent -> DoubleStream.of(bases(exponent, isSingle)))
                        .toArray();
                Tensor x = tensor(all, isSingle, EXPONENTS.length, all.length / EXPONENTS.length);
                try (Results results = engine.run(Program.compile(formula), Map.of("x", x))) {
                    for (int at = 0; at < EXPONENTS.length; at++) {
                        double exponent = EXPONENTS[at];
                        assertClose(
                                results.get("y" + at).toDoubleArray(),
                                bases(exponent, isSingle),
                                base -> StrictMath.pow(base, exponent),
                                isSingle);
                    }
                }
            }
        });
    }

    /** The dividend is so small that the quotient is finite where the divisor's reciprocal is not. */
    @ParameterizedTest
    @FieldSource("SETUPS")
    void aDivisionByAPowerKeepsItsRange(String setup) {
        double[] bases = DoubleStream.concat(
                        DoubleStream.of(bases(1.5, true)).filter(base -> !(base > 0 && base < 0x1p-84)),
                        DoubleStream.of(0x1p-90, 0x1p-98))
                .toArray();
        Tensor x = tensor(bases, true, bases.length);
        Engines.with(setup, engine -> {
            for (String quotient : List.of("a / x[i]^1.5", "sum(j in 0..<40: where(j == 7, a, 0) / x[i]^1.5)")) {
                boolean isSum = quotient.startsWith("sum");
                assertClose(
                        run(engine, "y[i] = " + quotient, Map.of("x", x, "a", 0x1p-30)),
                        bases,
                        base -> isSum && base == 0 ? Double.NaN : 0x1p-30 / overflowed(StrictMath.pow(base, 1.5)),
                        true);
            }
        });
    }

    @Test
    void onlyExactMathCallsPow() {
        Program forces = Program.compile("f[i] = sum(j: (x[j] - x[i]) / (0.01 + (x[j] - x[i])^2)^1.5)");
        for (MathMode math : List.of(MathMode.ACCURATE, MathMode.EXACT)) {
            Engines.with("simulated-cuda", Options.defaults().withMath(math), engine -> {
                String source = engine.plan(forces, Map.of("x", Tensor.of(new float[300])))
                        .source();
                assertThat(source.contains("powf(")).isEqualTo(math == MathMode.EXACT);
                assertThat(source.contains("normal_rsqrtf(v")).isEqualTo(math == MathMode.ACCURATE);
            });
        }
    }

    private static double overflowed(double value) {
        return value > Float.MAX_VALUE ? Double.POSITIVE_INFINITY : value;
    }

    /** Special values, and others whose powers lie near 1, anywhere, and around both ends of the type's range. */
    private static double[] bases(double exponent, boolean isSingle) {
        SplittableRandom random = new SplittableRandom(Double.hashCode(exponent));
        double top = isSingle ? 128 : 1024;
        DoubleStream logarithms = DoubleStream.concat(
                DoubleStream.concat(random.doubles(200, -8, 8), random.doubles(100, -1.3 * top, 1.3 * top)),
                DoubleStream.concat(random.doubles(30, top - 4, top + 4), random.doubles(70, -top - 56, -top + 8)));
        DoubleStream special = DoubleStream.of(
                0,
                1,
                2,
                Double.POSITIVE_INFINITY,
                Double.NaN,
                isSingle ? Float.MIN_VALUE : Double.MIN_VALUE,
                isSingle ? Float.MAX_VALUE : Double.MAX_VALUE);
        return DoubleStream.concat(
                        special.flatMap(base -> DoubleStream.of(base, -base)),
                        logarithms.map(each -> Math.pow(2, each / exponent) * (random.nextInt(8) == 0 ? -1 : 1)))
                .map(base -> isSingle ? (float) base : base)
                .toArray();
    }

    private static void assertClose(double[] actual, double[] bases, DoubleUnaryOperator model, boolean isSingle) {
        for (int at = 0; at < bases.length; at++) {
            double exact = model.applyAsDouble(bases[at]);
            double rounded = isSingle ? (float) exact : exact;
            double ulp = isSingle ? Math.ulp((float) exact) : Math.ulp(exact);
            boolean isClose = (Double.isFinite(rounded) && exact != 0)
                    ? Math.abs(actual[at] - exact) <= 4 * ulp
                    : Double.compare(actual[at], rounded) == 0;
            assertThat(isClose)
                    .as("%s gives %s for %s", bases[at], actual[at], exact)
                    .isTrue();
        }
    }

    private static Tensor tensor(double[] values, boolean isSingle, long... shape) {
        float[] singles = new float[values.length];
        for (int at = 0; at < values.length; at++) {
            singles[at] = (float) values[at];
        }
        return isSingle ? Tensor.of(singles, shape) : Tensor.of(values, shape);
    }

    private static double[] run(Engine engine, String formula, Map<String, ?> bindings) {
        try (Results results = engine.run(Program.compile(formula), bindings)) {
            return results.get("y").toDoubleArray();
        }
    }
}
