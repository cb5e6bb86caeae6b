package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.tailfold.agreement.Operand.f32;
import static org.tailfold.agreement.Operand.f64;
import static org.tailfold.agreement.Operand.i64;
import static org.tailfold.agreement.Operand.i8;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.Options;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** Groups with few keys and many, even and skewed, of scalars, vectors and generated pairs. */
class RandomGroupsTest {
    /** For the reference, which tests each term against each output. */
    private static final int MOST_TESTS = 200_000;

    @ParameterizedTest
    @CsvSource({
        "cpu, 0, 25",
        "cpu cpu.vectorize=always, 100, 15",
        "simulated-cuda, 200, 25",
        "simulated-opencl gpu.largestGroup=8, 300, 25",
        "opencl, 400, 2",
        "cuda, 200, 30"
    })
    void randomGroupsAgree(String setup, long firstSeed, int count) {
        List<Job> jobs = LongStream.range(firstSeed, firstSeed + count)
                .mapToObj(SplittableRandom::new)
                .map(random -> random.nextInt(4) == 0 ? pairs(random) : stored(random))
                .toList();
        Engines.with(setup, engine -> assertThat(Job.differences(engine, jobs)).isEmpty());
    }

    @ParameterizedTest
    @CsvSource({
        "cpu, 1000, 200",
        "cpu cpu.vectorize=always, 2000, 100",
        "simulated-cuda, 3000, 150",
        "simulated-cuda gpu.largestGroup=1, 4000, 30",
        "simulated-opencl gpu.largestGroup=32, 5000, 100",
        "opencl, 6000, 10"
    })
    @Tag("soak")
    void moreGroupsAgree(String setup, long firstSeed, int count) {
        randomGroupsAgree(setup, firstSeed, count);
    }

    @ParameterizedTest
    @CsvSource({"cpu", "simulated-cuda", "cuda"})
    void theExtremesOfAKnownTermAreThatTerm(String setup) {
        Operand keys = keys(new SplittableRandom(1), 1000, 16);
        List<Job> jobs = Stream.of("-0.87", "f32(-0.87)", "2.5", "f32(0)")
                .map(
                        "r[b in 0..<16] = min(i if g[i] == b: %1$s); s[b in 0..<16] = max(i if g[i] == b: %1$s)"
                                ::formatted)
                .map(text -> new Job(text, keys))
                .toList();
        Engines.with(setup, engine -> assertThat(Job.differences(engine, jobs)).isEmpty());
    }

    private static Job stored(SplittableRandom random) {
        int width = pick(random, 1, 1, 3, 17, 33);
        int bins = pick(random, 8, 13, 40, width == 1 ? 300 : 40);
        int terms = random.nextInt(Math.max(65, bins), Math.max(200, Math.min(6000, MOST_TESTS / bins / width)));
        boolean isTurned = random.nextBoolean();
        long[] shape = isTurned ? new long[] {width, terms} : new long[] {terms, width};
        int kind = random.nextInt(6);
        Operand x = switch (kind) {
            case 0 -> i8("x", shape);
            case 1 -> i64("x", pick(random, 1L, 1L << 44), shape);
            case 2, 3 -> f64("x", shape);
            default -> f32("x", shape);
        };
        if (kind == 5) {
            x = x.with(Float.NaN, 3).with(Float.POSITIVE_INFINITY, 5, 17, 40).with(Float.NEGATIVE_INFINITY, 9, 22, 61);
        }
        String reducer = kind < 2
                ? pick(random, "sum", "sum", "mean", "max", "min", "argmin")
                : pick(random, "sum", "sum", "mean", "min", "max", "argmax", "argmin", "var", "logsumexp", "cov");
        // Some reducers have no value over nothing.
        boolean mayFilter = kind >= 2 && !reducer.startsWith("arg");
        String filter = mayFilter ? pick(random, "", " and i % 3 > 0", " and x[i, d] > -1", " and i > 2 * b") : "";
        String term = reducer.equals("cov")
                ? "x[i, d], abs(x[i, d])"
                : pick(random, "x[i, d]", "x[i, d]", kind < 2 ? "x[i, d] + b" : "x[i, d] * (b % 2 - 0.5)");
        String text = "r[" + pick(random, "b in 0..<B, d", "d, b in 0..<B").replace("B", "" + bins) + "] = " + reducer
                + "(i if g[i] == b" + filter + ": " + term + ")"
                + pick(random, "", "; n[b in 0..<" + bins + ", d] = count(i: g[i] == b and x[i, d] > 0)");
        Job job = new Job(text, keys(random, terms, bins), isTurned ? x.viewed(Tensor::transpose) : x);
        boolean isRounded = List.of("var", "cov", "logsumexp").contains(reducer);
        return isRounded ? job.within(8 * (kind < 4 ? Precision.F64 : Precision.F32).moment) : job;
    }

    /** Each group has a term if there are enough, and some terms have no group. */
    private static Operand keys(SplittableRandom random, int terms, int bins) {
        double skew = pick(random, 1, 1, 8, 1000);
        int[] keys = new int[terms];
        Arrays.setAll(keys, at -> at < bins ? at : (int) (Math.pow(random.nextDouble(), skew) * (bins + 3)) - at % 2);
        if (random.nextInt(4) == 0) {
            Arrays.sort(keys);
        }
        return Operand.of(
                "g",
                random.nextBoolean()
                        ? Tensor.of(keys, terms)
                        : Tensor.of(Arrays.stream(keys).asLongStream().toArray(), terms));
    }

    private static Job pairs(SplittableRandom random) {
        int rows = pick(random, 2, 7, 37);
        int columns = random.nextInt(257, 520);
        String range = pick(random, "0..<len(y)", "0..<len(y)", "7 * i + 1..<len(y)", "0..<len(y) - 5 * i");
        String key = pick(
                random,
                "int(2 * sqrt(sum(d: (x[i, d] - y[j, d])^2)))",
                "floor(3 * (x[i, 0] + y[j, 1]))",
                "int(4 * M[i, j])",
                "(i + j) % 11");
        String test = key + " == b" + pick(random, "", " and j > 9 * i", " and j <= 300 - i", " and i != j");
        String indices = "i in 0..<len(x), j in " + range;
        String fold = pick(
                random,
                "count(" + indices + ": " + test + ")",
                "sum(" + indices + " if " + test + ": x[i, 2] * y[j, 0])",
                "max(" + indices + " if " + test + ": f64(M[i, j]) - y[j, 2])");
        return new Job(
                "r[b in -1..8] = " + fold + "; s = x[0, 0] + y[0, 0] + M[0, 0]",
                f32("x", rows, 3),
                f32("y", columns, 3),
                random.nextBoolean()
                        ? f32("M", rows, columns)
                        : f32("M", columns, rows).viewed(Tensor::transpose));
    }

    @SafeVarargs
    private static <T> T pick(SplittableRandom random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    @ParameterizedTest
    @ValueSource(strings = {"cpu", "simulated-cuda"})
    void aTableThatPassesTheMemoryLimitGoesInPieces(String setup) {
        Program program = Program.compile("r[b in 0..<20001] = var(i in 0..<40002 if i % 20001 == b: f32(i % 2))");
        Engines.with(setup, Options.defaults().withMemoryLimit(1 << 20), engine -> {
            assertThat(engine.plan(program, Map.of()).explain()).contains("Schedule: group by b");
            try (Results results = engine.run(program, Map.of())) {
                assertThat(results.get("r").toDoubleArray()).containsOnly(0.5);
            }
        });
    }

    /** Each group has its own scale, from subnormal to huge, and one term that dwarfs the others by its own factor. */
    @ParameterizedTest
    @ValueSource(strings = {"cpu", "simulated-cuda", "opencl", "cuda"})
    void eachGroupMeetsTheBoundAtItsOwnScale(String setup) {
        int bins = 131;
        int terms = 40_003;
        Program program = Program.compile("r[b in 0..<131] = sum(i if i % 131 == b: x[i])");
        Engines.with(setup, engine -> {
            for (boolean isWide : new boolean[] {false, true}) {
                SplittableRandom random = new SplittableRandom(1);
                double[] values = new double[terms];
                float[] floats = new float[terms];
                BigDecimal[] sums = new BigDecimal[bins];
                Arrays.fill(sums, BigDecimal.ZERO);
                double[] magnitudes = new double[bins];
                for (int at = 0; at < terms; at++) {
                    int bin = at % bins;
                    int top = isWide ? bin * 16 - 1068 : bin * 2 - 143;
                    double value = Math.scalb(random.nextDouble(-0.5, 1), at < bins ? top : top - bin * 7 % 80);
                    floats[at] = (float) value;
                    values[at] = isWide ? value : floats[at];
                    sums[bin] = sums[bin].add(new BigDecimal(values[at]));
                    magnitudes[bin] += Math.abs(values[at]);
                }
                Map<String, Tensor> x = Map.of("x", isWide ? Tensor.of(values, terms) : Tensor.of(floats, terms));
                try (Results results = engine.run(program, x);
                        Results again = engine.run(program, x)) {
                    double[] found = results.get("r").toDoubleArray();
                    assertThat(again.get("r").toDoubleArray()).isEqualTo(found);
                    for (int bin = 0; bin < bins; bin++) {
                        assertThat(Math.abs(found[bin] - sums[bin].doubleValue()))
                                .as("group %d", bin)
                                .isLessThanOrEqualTo((isWide ? 1e-13 : 2e-6) * magnitudes[bin]);
                    }
                }
            }
        });
    }
}
