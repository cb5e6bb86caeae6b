package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.MathMode;
import org.tailfold.Options;
import org.tailfold.Program;
import org.tailfold.Tensor;

/** A filter or a mask that is a range or a group costs what that does, and means what it says. */
class RespellingsTest {
    static final List<String> DEVICES = Engines.cardsAnd("cpu");

    private static final int N = 150;

    private static final List<String> TESTS = List.of(
            "k <= t",
            "t + 3 > k",
            "k >= t - 5",
            "not k < t",
            "abs(k - t) <= 20",
            "abs(t - k) < 2.5",
            "abs(k - 2 * t) <= 30.0",
            "k > t - 40.0 and k <= t",
            "3 * k <= 2 * t - 7",
            "t - 2 * k < 4",
            "k < t / 3",
            "not k > x[t] * 70",
            "k <= m[t]",
            "m[t] <= k and k < m[t] + t",
            "max(k, 2 * t - k) < t + 25",
            "k < 31",
            "k >= 120",
            "k <= 700 // (t + 1)",
            "g[k] == t",
            "k % 3 > 0");

    private static final Operand[] OPERANDS = {
        Operand.f32("x", N).with(Float.NaN, 140).with(Float.POSITIVE_INFINITY, 90),
        Operand.f32("y", N),
        Operand.f32("z", N).with(Float.NEGATIVE_INFINITY, 77),
        Operand.i64("m", 12, N),
        Operand.i8("g", N)
    };

    private static final List<Job> JOBS = Stream.concat(
                    IntStream.range(0, Integer.getInteger("respellings", 30)).mapToObj(RespellingsTest::random),
                    Stream.of(
                            job("r[t in 0..<150] = sum(k: (k <= t) * z[k] * (k > t - 30))"),
                            job(
                                    "r[b in -16..16] = sum(k: (g[k] == b) * z[k]); s[b in 0..16] = sum(k: y[k] * (g[k] == b) / y[k])"),
                            job("r[b in 0..16] = sum(k: (g[k] == b) / (y[k] - 2))")
                                    .within(1e-3),
                            job("r[b in 0..16] = sum(k: (g[k] == b) * m[k] * m[k])"),
                            job("r[b in 0..16] = sum(k: (g[k] == b) * m[k] * 2^58)")
                                    .failing(),
                            job("r[t in 0..<100] = sum(k in 0..<150 if k <= t: y[k + 51])")
                                    .failing(),
                            job("r[t in 0..<100] = sum(k in 0..<150 if k <= t: y[k + 50])"),
                            job("r[t in 0..<100] = sum(k in 0..<150: (k <= t) * y[k + 1])")
                                    .failing(),
                            job("r[t in 0..<100] = count(k in 0..<150 if 9 // (k - 149) < 0: k <= t)")
                                    .failing(),
                            job(
                                    "r[t in 0..<150] = sum(k in 0..<150 if abs(k - t) <= 20: 1000 // (k + 1) + 1000 // (150 - k))"),
                            job(
                                    "r[t in 0..<150] = sum(k in 0..<150: where(k <= t, y[t - k], 0)) + sum(k in 0..<150: where(k < t, 99 // (t - k), 0))"),
                            job("r[t in -30..<180] = count(k in 0..<150 by 3 if t % 4 > 0: abs(k - t) <= 20); s[t in -30..<180] = mean(k if abs(k - t) < 20: y[k])")
                                    .within(1e-6),
                            job("r[t in 0..<150] = argmax(k if abs(k - t) <= 20: y[k])"),
                            job("r[t in 0..<170] = argmax(k if abs(k - t) < 20: y[k])")
                                    .failing(),
                            job(
                                    "r[i in 0..<20, j in 0..<20] = sum(a in 0..<50, b in 0..<50 if max(abs(a - i), abs(b - j)) <= 9: y[a + 2 * b])"),
                            job(
                                    "r = sum(i, j if abs(i - j) <= 4: y[i] * y[j]); s = any(i, j: j > i + 70 and y[i] + y[j] > 3.9)"),
                            job("let c[t in 0..<150] = sum(k in 0..t: y[k]); r[i] = c[abs(m[i]) % 150]"),
                            job("let c[t in 0..<150] = sum(k in 0..t: y[k + 1]); r[i] = c[abs(m[i]) % 149]")))
            .toList();

    private static Job random(int seed) {
        SplittableRandom random = new SplittableRandom(seed);
        String test = TESTS.get(seed % TESTS.size());
        String other = random.nextInt(3) == 0 ? pick(random, TESTS) : "true";
        String range = pick(random, List.of("0..<150", "0..<150", "7..140", "0..<150 by 2", "0..t", "t..<150"));
        String term = pick(random, List.of("y[k]", "z[k]", "x[k]", "m[k]", "y[k - 9] ?? 1", "k % 5", "y[abs(g[k])]"));
        String reducer = pick(
                random,
                List.of(
                        "sum(k in %s if %s and %s: %s)",
                        "max(k in %s if %3$s and %2$s: f64(%4$s))",
                        "count(k in %s if %3$s: %2$s and (%4$s) > 0)",
                        "any(k in %s if %s: %s and (%s) > 1.9)",
                        "sum(k in %s: where(%s and %s, %s, 0))",
                        "sum(k in %s if %3$s: where(not (%2$s), 0, %4$s) * y[k])",
                        "sum(k in %s: (%s) * (%4$s) * (%3$s))",
                        "sum(k in %s if %3$s: (%4$s) * (%2$s))"));
        return job("r[t in 0..<150] = " + reducer.formatted(range, test, other, term));
    }

    private static String pick(SplittableRandom random, List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static Job job(String text) {
        Program program = Program.compile(text);
        return new Job(
                text,
                Stream.of(OPERANDS)
                        .filter(operand -> program.inputs().contains(operand.name()))
                        .toArray(Operand[]::new));
    }

    @ParameterizedTest
    @FieldSource("DEVICES")
    void agreesWithTheReference(String device) {
        Engines.with(device, engine -> assertThat(Job.differences(engine, JOBS)).isEmpty());
    }

    @ParameterizedTest
    @ValueSource(strings = "cpu")
    void agreesUnderExactMath(String device) {
        Engines.with(
                device,
                Options.defaults().withMath(MathMode.EXACT),
                engine -> assertThat(Job.differences(engine, JOBS)).isEmpty());
    }

    @Test
    void aGatheredTotalMayPassTheUsualLimitOnWhatIsStored() {
        Program program = Program.compile(
                "let c[t in 0..<6e7] = sum(k in 0..t: f64(k % 3)); s = sum(i in 0..<6e7: c[int(6e7 * rand(1, i)) % 60000000])");
        Engines.with(
                "cpu",
                Options.defaults().withMemoryLimit(4L << 30),
                engine ->
                        assertThat(engine.plan(program, Map.of()).operations()).isLessThan(1e11));
    }

    /** As written, each has 10^10 terms. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "r[t in 0..<len(x)] = sum(k if k <= t: x[k])",
                "r[t in 0..<len(x)] = max(k if t - 5 < k: x[k])",
                "r[t in 0..<len(x)] = count(k: 2 * k < t and x[k] > 0)",
                "r[t in 0..<len(x)] = var(k if abs(k - t) <= 2000.5: x[k])",
                "r[t in 0..<len(x)] = argmin(k if k >= t - 2e3 and t >= k: x[k])",
                "r[t in 0..<len(x)] = sum(k in 0..t if k > t - 2000: x[k])",
                "r[t in 0..<len(x)] = sum(k if abs(k - t) < 3: x[k] * (k - t))",
                "r[t in 0..<len(x)] = sum(k: where(k > t, 0, x[g[k]]))",
                "r[t in 0..<len(x)] = sum(k: (k <= t) * x[k] * (k > t - 2000))",
                "r[t] = sum(k if k <= g[t]: x[k])",
                "r[b in 0..<len(x)] = sum(i: where(g[i] == b, x[i], 0))",
                "r[b in 0..<len(x)] = mean(i: (g[i] == b) * x[i] / 3)",
                "r[b in 0..<len(g)] = sum(i: (g[i] == b) * g[i] * g[i])",
                "r[b in 0..<len(x)] = sum(i if g[i] == b: x[g[i]])",
                "r = sum(i, j if abs(i - j) <= 4: x[i] * x[j])",
                "let c[t in 0..<len(x)] = sum(k in 0..t: x[k]); r[i] = c[g[i]]",
                "let w[t in 0..<50000] = max(k in t..t + 40000: x[k]); r[i in 0..<20000] = w[g[i]]",
                "let h[b in 0..<len(x)] = sum(i if g[i] == b: x[i]); r[i] = h[g[i]]"
            })
    void costsWhatTheRangeOrTheGroupDoes(String text) {
        int n = 100_000;
        Program program = Program.compile(text);
        Map<String, Tensor> inputs = new HashMap<>(Map.of("x", Tensor.of(new float[n]), "g", Tensor.of(new long[n])));
        inputs.keySet().retainAll(program.inputs());
        Engines.with(
                "cpu",
                engine -> assertThat(engine.plan(program, inputs).operations()).isLessThan(600.0 * n));
    }
}
