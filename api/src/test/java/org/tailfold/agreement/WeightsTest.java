package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** Weighted means and moments, of unit noise on an offset, under weights of very different sizes. */
class WeightsTest {
    static final List<String> SETUPS = Engines.cardsAnd("cpu", "cpu cpu.vectorize=always");

    private static final int LENGTH = 1501;
    private static final double[] NOISE =
            new SplittableRandom(1).doubles(4L * LENGTH, -1, 1).toArray();

    private static final List<String> FORMS = List.of(
            "r = R(i: B); s[k in 0..1] = R(i in k..<2: B)",
            "r[b in 0..4] = R(i if i % 5 == b: B)",
            "r[b in 0..59] = R(i if i % 60 == b: B)",
            "r[t in 0..<400] = R(i in 3 * t..3 * t + 40: B)",
            "r[t in 0..<300] = R(i in 0..t: B)");

    private static final List<Job> JOBS = Stream.of(
                    jobs(false, 1e5, at -> 1 + noise(2, at), 1e-5),
                    jobs(true, 1e13, at -> 1e-200 * Math.exp(9 * noise(2, at)), 1e-11),
                    jobs(true, 0, at -> at == 150 ? -1 : at % 7 == 3 ? 0 : 1, 1e-11))
            .flatMap(List::stream)
            .toList();

    private static double noise(int stream, int at) {
        return NOISE[stream * LENGTH + at];
    }

    private static List<Job> jobs(boolean isWide, double offset, IntToDoubleFunction weight, double error) {
        Operand x = vector("x", isWide, at -> weight.applyAsDouble(at) == 0 ? Double.NaN : offset + noise(0, at));
        Operand y = vector("y", isWide, at -> noise(1, at) - offset);
        Operand w = vector("w", isWide, weight);
        return FORMS.stream()
                .flatMap(form -> Stream.of(
                        new Job(form.replace("R", "mean").replace("B", "x[i], w[i]"), x, w)
                                .within((offset + 1) * error / 5),
                        new Job(form.replace("R", "std").replace("B", "x[i], w[i]"), x, w).within(error),
                        new Job(form.replace("R", isWide ? "corr" : "cov").replace("B", "x[i], y[i], w[i]"), x, y, w)
                                .within(error)))
                .toList();
    }

    private static Operand vector(String name, boolean isWide, IntToDoubleFunction value) {
        double[] wide = IntStream.range(0, LENGTH).mapToDouble(value).toArray();
        float[] narrow = new float[LENGTH];
        IntStream.range(0, LENGTH).forEach(at -> narrow[at] = (float) wide[at]);
        return Operand.of(name, isWide ? Tensor.of(wide) : Tensor.of(narrow));
    }

    @ParameterizedTest
    @FieldSource("SETUPS")
    void everyScheduleKeepsTheBound(String setup) {
        Engines.with(setup, engine -> assertThat(Job.differences(engine, JOBS)).isEmpty());
    }

    @ParameterizedTest
    @FieldSource("SETUPS")
    void aFarValueOfNoAccountCostsNoDigits(String setup) {
        Operand x = vector("x", true, at -> at == 0 ? 1e17 : noise(0, at));
        Operand w = vector("w", true, at -> Math.pow(1.3, at - LENGTH));
        Operand times = Operand.of(
                "n",
                Tensor.of(IntStream.range(0, LENGTH)
                        .mapToLong(at -> (1L << 62) + at % 3)
                        .toArray()));
        List<Job> jobs = List.of(
                new Job("v = var(i: x[i], w[i]); u = var(i: x[i], w[1500 - i] * (i > 0))", x, w).within(1e-11),
                new Job("v[b in 0..59] = var(i if i % 60 == b: x[i], w[i]^2)", x, w).within(1e-11),
                new Job("v = var(i: n[i], w[i]); c = cov(i: n[i], n[i], i % 3)", times, w).within(1e-11));
        Engines.with(setup, engine -> assertThat(Job.differences(engine, jobs)).isEmpty());
    }

    /** The weights 1, 2 and 1 give the divisor 4 - 6 / 4. */
    @Test
    void theReferenceIsNumPys() {
        Program program =
                Program.compile("m = mean(i: x[i], w[i]); v = var(i: x[i], w[i]); e = var(i: x[i], 3) - var(i: x[i])");
        Map<String, Tensor> bindings =
                Map.of("x", Tensor.of(new double[] {0, 1, 6}), "w", Tensor.of(new int[] {1, 2, 1}));
        Engines.with("reference", engine -> {
            try (Results results = engine.run(program, bindings)) {
                assertThat(results.names().stream()
                                .map(name -> results.get(name).getDouble()))
                        .containsExactly(2.0, 22 / 2.5, 0.0);
            }
        });
    }
}
