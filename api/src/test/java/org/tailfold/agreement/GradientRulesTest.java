package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.ElementType;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.TailfoldException;
import org.tailfold.Tensor;

/** What the manual says of {@code grad}: its values at corners, its types, its errors and its costs. */
class GradientRulesTest {
    private static final Map<String, Tensor> SMALL = Map.of(
            "x",
            Tensor.of(new double[] {4, 0, 4, -1}),
            "one",
            Tensor.of(new double[] {3}),
            "n",
            Tensor.of(new long[] {2, 0, 2, 9}),
            "f",
            Tensor.of(new float[] {1e-20f, 2e-20f, 3e-20f}),
            "far",
            Tensor.of(new float[] {1e7f, 1e7f + 1, 1e7f + 3}));

    private static Map<String, Tensor> inputsOf(Program program, Map<String, Tensor> all) {
        return program.inputs().stream()
                .collect(Collectors.toMap(name -> name, name -> Objects.requireNonNull(all.get(name))));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            g[a] = grad(min(i: -x[i]), x[a]) | -1 0 0 0
            g[a] = grad(largest(i: x[i], 1) + 2 * median(i: x[i]), x[a]) | 1 1 1 0
            g[a] = grad(max(i if x[i] > 9: x[i]), x[a]) | 0 0 0 0
            g[a] = grad(sum(i: max(x[i], 0) + abs(x[i]) + floor(x[i]) + (x[i] > 1)), x[a]) | 2 1 2 -1
            g[a] = grad(sum(i: x[i]^0 + x[i]^1 + 0^(x[i] + 2)), x[a]) | 1 1 1 1
            g[a] = grad(grad(prod(i: x[i]), x[1]), x[a]) | -4 0 -4 16
            g[a] = grad(grad(prod(i: x[i] - 4), x[0]), x[a]) | 0 0 20 0
            g[a] = grad(grad(sum(i: (x[i] - 4)^2), x[0]), x[a]) | 2 0 0 0
            let r[i] = sqrt(x[i]); g[a] = grad(sum(i if x[i] > 0: r[i]), x[a]) | 0.25 0 0.25 0
            let d[i] = x[i + 1] * x[i]; g[a] = grad(d[0] + d[2], x[a]) | 0 4 -1 4
            g[a] = grad(mean(i: sqrt(x[i]), x[i] > 0), x[a]) | 0.125 0 0.125 0
            g[a] = grad(std(i in 0..2 by 2: x[i]) + hypot(x[1], 0), x[a]) | 0 0 0 0
            g[a] = grad(imag(sqrt(complex(4, x[1])) + exp(complex(0, x[1]) + x[1])), x[a]) | 0 1.25 0 0
            g[a] = grad(sum(i: n[i] * n[i] + n[i] // 2), n[a]) | 4 0 4 18
            param s = 3; g = grad(sum(i in 0..<s: x[i] / (2 * s^2)), s) * 27 | -8
            g[a] = grad(one * one[0], one[a]) + 10 * grad(one * one[0], one) | 66
            g[a] = grad(logsumexp(i: far[i]), far[a]) | 0.0420101 0.1141952 0.8437947
            let y[t] = sum(k in 1..3: (y[t - k] ?? 0)) + x[t]; g[a] = grad(y[3]^2 + x[0] * 0, x[a]) / y[3] | 8 4 2 2
            g[a] = grad(var(i: far[i], where(i == 0, 1, 1e-20)), far[a]) | -2 0.5 1.5
            g[a] = grad(sum(i: 1 / (1 + exp(-1000 * x[i])) + (1 + exp(-1000 * x[i]))^-1), x[a]) | 0 500 0 0
            g[a] = grad(std(i: f[i]), f[a]) | -0.5 0 0.5
            g[a] = grad(corr(i: f[i], i^2), f[a]) * 1e-19 | 0.8006408 -1.6012815 0.8006408
            g[a] = grad(var(i: far[i]), far[a]) * 3 | -4 -1 5
            param s = 1; let v[t] = max(sqrt(v[t - 1] ?? 0) + s * (x[t] - 3), 0); g = grad(v[2], s) | 1
            let y[t] = where(t == 2, 0, (y[t - 1] ?? nan) * x[t]) + x[t]; g[a] = grad(y[3], x[a]) | 0 0 -1 5
            let y[b in 0..3, t in 0..2] = x[b] * (y[b, t - 1] ?? 1); g[b] = grad(y[b, 2], x[b]) | 48 0 48 3
            """)
    void cornersHaveTheirValues(String text, String values) {
        Program program = Program.compile(text);
        double[] expected =
                Stream.of(values.split(" ")).mapToDouble(Double::parseDouble).toArray();
        for (String setup : List.of("reference", "cpu")) {
            Engines.with(setup, engine -> {
                try (Results results = engine.run(program, inputsOf(program, SMALL))) {
                    assertThat(results.get("g").toDoubleArray()).as(setup).containsExactly(expected, within(2e-6));
                }
            });
        }
    }

    @Test
    void theTypeIsThatOfTheInput() {
        Program program = Program.compile("""
                param s = 2
                let L = sum(i: f[i] * s) + x[0] * n[0]
                a[i] = grad(L, f[i]); b[i] = grad(L, x[i]); c[i] = grad(L, n[i]); d = grad(L, s); e[i] = d * f[i]
                """);
        Engines.with(
                "cpu",
                engine -> assertThat(engine.describe(program, inputsOf(program, SMALL)))
                        .extracting(output -> output.type())
                        .containsExactly(
                                ElementType.F32, ElementType.F64, ElementType.F64, ElementType.F64, ElementType.F32));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            g = grad(x[0], 2 * x[0]) | grad differentiates by an element of an input
            let y[i] = x[i]; g[a] = grad(y[0], y[a]) | y[a] is no input or param
            g[a] = grad(x[a], a) | a is no input or param
            g = grad(x[0], pi) | pi is no input or param
            g[a] = grad(1j * x[0], x[a]) | this is complex
            param k = 1; g = grad(besselj(k, x[0]), k) | besselj has no derivative by its order
            y[t] = grad((y[t - 1] ?? 1) * x[t], x[t]) | own earlier values
            g = grad(grad(grad(prod(i: x[i]), x[0]), x[1]), x[2]) | no higher ones
            g = grad(x[0], x[4]) | index 4 is outside x
            g[a] = grad(sum(i in 0..3: x[i + 1]), x[a]) | index 4 is outside x
            g[a] = grad(sum(i: x[n[i]]), x[a]) | index 9 is outside x
            """)
    void whatHasNoDerivativeIsNamed(String text, String cause) {
        for (String setup : List.of("reference", "cpu")) {
            Engines.with(
                    setup,
                    engine -> assertThatThrownBy(() -> {
                                Program program = Program.compile(text);
                                engine.run(program, inputsOf(program, SMALL)).close();
                            })
                            .isInstanceOf(TailfoldException.class)
                            .hasMessageContaining(cause)
                            .hasMessageContaining("^"));
        }
    }

    /** Any of these would take hundreds of times its value's operations, if its structure were lost. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "L = sum(k: sin(x[at[k]]) * u[k])",
                "L = sum(t in 0..len(x) - 2000: corr(k in t..<t + 2000: x[k], u[k])^2)",
                "L = sum(t in 0..len(x) - 2000: u[t] * logsumexp(k in 0..<2000: x[t + k]))",
                "L = sum(t in 0..len(x) - 2000: u[t] * max(k in t..<t + 2000: x[k]))",
                "L = sum(t in 0..len(x) - 2001: u[t] * median(k in t..<t + 2001: x[k]))",
                "L = sum(t in 0..len(x) - 8000 by 3: std(k in t..<t + 8000: x[k], u[k]^2))",
                "L = sum(t: u[t] * mean(k if abs(k - t) <= 2000 and u[k] > 0: exp(x[k])))",
                "L = sum(t in 9..len(x) - 2009, l in -9..9: cov(k in t..<t + 2000: u[k], x[k + l])^2)",
                "L = sum(t in 1..<len(x): u[t] * var(k in 0..t: x[k]))",
                "let m[b in 0..max(i: at[i])] = mean(i if at[i] == b: x[i]); L = sum(i: (x[i] - m[at[i]])^4)",
                "L = sum(b in -4000..4000: sum(i if floor(1000 * u[i]) == b: x[i])^2)",
                "let D[i, j] = hypot(x[i], x[j]); L = sum(k: D[k, at[k]])",
                "let p[r in 0..9999] = 7 * r + at[r] % 7; L = sum(r in 0..<9999: sum(k in p[r]..<p[r + 1]: u[k] * x[at[k]])^2)",
                "L = sum(r in 0..<len(x): u[r] * smallest(i: x[i], r))",
                "let y[t] = 0.9 * (y[t - 1] ?? 0) + x[t]; L = sum(t: y[t]^2)"
            })
    void aWholeGradientCostsASmallMultiple(String value) {
        int length = 100_000;
        Map<String, Tensor> inputs = Map.of(
                "x", Tensor.of(new float[length]),
                "u", Tensor.of(new float[length]),
                "at", Tensor.of(new SplittableRandom(1).ints(length, 0, length).toArray()));
        Engines.with("cpu", engine -> {
            Program plain = Program.compile(value);
            Program both = Program.compile(value + "; G[a] = grad(L, x[a])");
            assertThat(engine.plan(both, inputsOf(both, inputs)).operations())
                    .isLessThan(30 * engine.plan(plain, inputsOf(plain, inputs)).operations());
        });
    }

    @Test
    void neitherPairsNorPathsAreStored() {
        Map<String, Tensor> inputs = Map.of("x", Tensor.of(new float[3000]));
        Engines.with("cpu", engine -> {
            for (String text : List.of(
                    "let K[i, j] = exp(-sum(d in 0..7: (x[i] - d * x[j])^2)); L = sum(i: sum(j: K[i, j])^2); G[a] = grad(L, x[a])",
                    "param s = 0.1; let S[p, t in 0..<3000] = (S[p, t - 1] ?? x[p]) * exp(s * randn(1, p, t)); G = grad(mean(p: max(S[p, 2999], 1)), s)")) {
                assertThat(engine.plan(Program.compile(text), inputs).bytes())
                        .as(text)
                        .isLessThan(3000 * 3000);
            }
        });
    }

    @Test
    void explainShowsTheDerivedFormula() {
        Program program = Program.compile("let m[i] = exp(x[i]); F[k] = grad(sum(i: m[i]^2), x[k])");
        Engines.with(
                "cpu",
                engine -> assertThat(
                                engine.plan(program, inputsOf(program, SMALL)).explain())
                        .contains("F[k in 0..<len(x)] = 2 * (m[k] * exp(x[k]))"));
    }

    /** Each let reads the last twice, so there are 2^60 paths; and a sum of many reads. */
    @Test
    void longFormulasTakeLinearTime() {
        String chain = IntStream.rangeClosed(1, 60)
                .mapToObj(at -> "let v%d[i] = (v%d[i] + abs(v%d[i])) / 2".formatted(at, at - 1, at - 1))
                .collect(Collectors.joining("\n", "let v0[i] = x[i]\n", "\ng[a] = grad(sum(i: v60[i]), x[a])"));
        String terms = IntStream.range(0, 1000)
                .mapToObj(at -> "%d * sin(x[%d])".formatted(at + 1, at % 4))
                .collect(Collectors.joining(" + ", "g[a] = grad(", ", x[a])"));
        Engines.with("cpu", engine -> {
            for (String text : List.of(chain, terms)) {
                Program program = Program.compile(text);
                try (Results results = engine.run(program, inputsOf(program, SMALL))) {
                    assertThat(results.get("g").toDoubleArray()[0])
                            .isCloseTo(text.equals(chain) ? 1 : 124_750 * Math.cos(4), within(1e-8));
                }
            }
        });
    }
}
