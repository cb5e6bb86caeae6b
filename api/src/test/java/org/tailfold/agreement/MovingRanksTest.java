package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.Options;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** Ranks of windows and of running ranges. */
class MovingRanksTest {
    static final List<String> SETUPS = Engines.cardsAnd("cpu", "cpu cpu.vectorize=always");

    private static final Operand TIED = Operand.f32("x", 1500).with(Float.NaN, 0, 250, 251, 900);

    private static final Operand ENDS = Operand.of(
            "x",
            Tensor.of(new Random(1)
                    .longs(400)
                    .map(value -> value % 3 == 0 ? Long.MAX_VALUE : value)
                    .toArray()));

    private static final List<Job> JOBS = List.of(
            new Job("m[t in 0..<700] = median(k in t..<t + 64: x[k])", TIED),
            new Job("m[t in 0..<600] = median(k in t - 20..t + 20 if has(x[k]) and x[k] == x[k]: x[k])", TIED),
            new Job("a[t in 0..<450, r in 17..19] = arglargest(k in 0..<35: x[3 * t + k], r)", TIED),
            new Job("a[t in 0..<300] = argsmallest(k in 0..<40: x[t + 50 - k], t * t % 40)", TIED),
            new Job("m[t in 0..<502] = median(k in 0..<33: x[2 * t + 3 * k])", TIED),
            new Job("q[t in 0..<300, p in 0..4] = quantile(k in t..t + 40: x[k], p / 4)", TIED),
            new Job("m[t in 0..<128] = median(k in 0..t: x[k + 1])", TIED),
            new Job("a[t in 0..<100] = argsmallest(k in t..<130: x[k], (130 - t) // 2)", TIED),
            new Job("a[t in 0..<300] = argsmallest(k in t..t + 39 if k % 4 > 0: x[k], 29)", ENDS),
            new Job("m[t in 0..<290, c] = median(k in t..t + 32: x[k, c])", Operand.i8("x", 330, 3)),
            new Job("m[t in 0..<150] = median(k in t..t + 40: sum(c: x[k, c]))", Operand.f64("x", 200, 11)));

    @ParameterizedTest
    @FieldSource("SETUPS")
    void everyShapeOfRangeAgrees(String setup) {
        Engines.with(setup, engine -> assertThat(Job.differences(engine, JOBS)).isEmpty());
    }

    @ParameterizedTest
    @ValueSource(strings = {"cpu", "simulated-cuda"})
    void smallMemoryTakesAFewBlocksAtATime(String setup) {
        Engines.with(
                setup,
                Options.defaults().withMemoryLimit(1 << 16),
                engine -> assertThat(Job.differences(engine, List.of(JOBS.getFirst(), JOBS.get(2), JOBS.get(9))))
                        .isEmpty());
    }

    @Test
    void everyShapeOfRangeSlides() {
        Engines.with(
                "cpu",
                engine -> JOBS.forEach(job -> assertThat(
                                engine.plan(job.program(), job.bindings()).explain())
                        .as("%s", job)
                        .contains("wavelet matrix")));
    }

    /** HotSpot never compiles a method of over 8000 bytes, which a loop over a hundred scratch arrays would be. */
    @Test
    void aNetworksLoopsPassFewValues() {
        Job job = new Job("m[t in 0..<1400] = median(k in t..t + 30: x[k])", TIED);
        Engines.with(
                "cpu",
                engine -> assertThat(engine.plan(job.program(), job.bindings())
                                .source()
                                .split("#pragma omp simd"))
                        .extracting(loop -> Pattern.compile("step_\\d*\\[lane")
                                .matcher(loop)
                                .results()
                                .count())
                        .anyMatch(arrays -> arrays > 0)
                        .allMatch(arrays -> arrays < 60));
    }

    /** Terms that alternate in sign and shrink, so that the median jumps across all others from one output to the next. */
    @ParameterizedTest
    @ValueSource(strings = {"cpu", "cuda"})
    void aLongWindowOfAlternatingTerms(String setup) {
        Program program = Program.compile("""
                m[t in 0..<500000] = smallest(k in t..t + 40000: where(k % 2 == 0, 600000 - k, k - 600000), 20000)
                """);
        Engines.with(setup, engine -> {
            try (Results results = engine.run(program, Map.of())) {
                assertThat(Arrays.mismatch(
                                results.get("m").toLongArray(),
                                LongStream.range(0, 500_000)
                                        .map(t -> t % 2 == 0 ? 560_000 - t : t - 560_000)
                                        .toArray()))
                        .isNegative();
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"cpu, 1, 0, 6", "cpu cpu.vectorize=always, 3, 6, 6", "simulated-cuda, 1, 12, 3", "cuda, 1, 15, 20"})
    void randomWindowsAgree(String setup, int threads, long firstSeed, int count) {
        List<Job> jobs = LongStream.range(firstSeed, firstSeed + count)
                .mapToObj(MovingRanksTest::randomJob)
                .toList();
        Engines.with(
                setup,
                Options.defaults().withThreads(threads),
                engine -> assertThat(Job.differences(engine, jobs)).isEmpty());
    }

    @Tag("soak")
    @ParameterizedTest
    @CsvSource({"cpu, 2, 100, 200", "opencl, 1, 300, 40"})
    void manyRandomWindowsAgree(String setup, int threads, long firstSeed, int count) {
        randomWindowsAgree(setup, threads, firstSeed, count);
    }

    private static Job randomJob(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Function<List<String>, String> pick = choices -> choices.get(random.nextInt(choices.size()));
        int window = random.nextInt(33, random.nextBoolean() ? 70 : 300);
        int length = random.nextInt(window, window + 700);
        int hop = random.nextBoolean() ? 1 : random.nextInt(2, window);
        String range = pick.apply(List.of(
                "t..<t + W", "t - W..<t", "t..<t + 2 * W by 2", "max(0, t - W)..t", "0..t", "t..<len(x)", "0..<W"));
        String term = range.equals("0..<W") ? "x[t - k, c]" : "x[k, c]";
        String head = "k in " + range.replace("W", Integer.toString(window));
        if (random.nextBoolean()) {
            term = "(" + term + " ?? 0)";
        } else {
            head += " if has(" + term + ")" + pick.apply(List.of("", " and " + term + " > -1"));
        }
        String name = pick.apply(List.of("median", "quantile", "smallest", "largest", "argsmallest", "arglargest"));
        String count = "count(" + head + ": true)";
        String value = switch (name) {
            case "median" -> "median(%s: %s)".formatted(head, term);
            case "quantile" -> "quantile(%s: %s, t %% 5 / 4)".formatted(head, term);
            default -> "where(%1$s > 0, %2$s(%3$s: %4$s, t * t %% %1$s), 0)".formatted(count, name, head, term);
        };
        int columns = random.nextInt(1, 3);
        Operand x = switch (random.nextInt(3)) {
            case 0 -> Operand.f32("x", length, columns).with(Float.NaN, random.nextInt(length));
            case 1 -> Operand.f64("x", length, columns);
            default -> Operand.i8("x", length, columns);
        };
        String batch = "c in 0..<" + columns;
        String times = "t in 0..<" + length + " by " + hop;
        return new Job("m[" + (random.nextBoolean() ? times + ", " + batch : batch + ", " + times) + "] = " + value, x);
    }
}
