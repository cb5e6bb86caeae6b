package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;
import org.tailfold.Engine;
import org.tailfold.MemoryException;
import org.tailfold.Options;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** Medians, quantiles and ranks, by each way to find them, of terms with ties, zeros of both signs and far ends. */
class RanksTest {
    static final List<String> SETUPS = Engines.cardsAnd("cpu", "cpu cpu.vectorize=always");

    private static final int LENGTH = 70_001;

    /** A formula, and what the program has after its ranks are expanded. */
    private record Form(String text, String mark) {}

    private static final List<Form> FORMS = List.of(
            new Form(
                    "m[t in 0..<300] = median(k in t..t + 4: x[k]); a[t in 0..<99, r in 0..2] = arglargest(k in 0..8 if k != t: x[t + k], r)",
                    ""),
            new Form("m[t in 0..<50] = median(u in 0..2, v in 0..3 if t + u != 7: x[t + 90 * u + v])", ""),
            new Form(
                    "a[b in 0..8, r in 0..2] = argsmallest(i in 0..<2000 if i % 9 == b: x[i], r); s = largest(i in 3..99: x[i], 4)",
                    "least 3"),
            new Form("a[t in 0..<200] = arglargest(k in t..t + 40: x[k], 1)", "least 2"),
            new Form(
                    "a[r in 0..<7] = argsmallest(i if i % 3 > 0: x[i], r); s[r in 0..<40] = largest(i: x[i], r)",
                    "_minima"),
            new Form(
                    "m = median(i if x[i] == x[i]: x[i]); n = median(i: x[i]); a = arglargest(i: x[i], 30000)",
                    "_counts"),
            new Form("m[b in 0..8] = median(i if i % 10 == b and x[i] == x[i]: x[i])", "_counts"),
            new Form("m = median(i in 0..<130, j in 0..<i if x[i + j] == x[i + j]: x[i + j])", "_counts"),
            new Form(
                    "s[r in 0..<5003] = largest(i in 0..<5003: x[i], r); a[r in 0..<5003] = argsmallest(i in 0..<5003: x[i], r)",
                    "_sorted"),
            new Form(
                    "m[t in 0..<41] = median(k in 0..<150: x[200 * t + k]); a[t in 0..<41, r in 20..22] = argsmallest(k in 0..<150 if k != t: x[200 * t + k], r)",
                    "_sorted"),
            new Form(
                    "m[b in 0..<50] = median(i in 0..<3000 if i * i % 53 == b: x[i]); a[b in 0..<19] = argsmallest(i in 0..<3000 if i % 20 == b: x[i], 50)",
                    "_sorted"),
            new Form("m[t in 0..<500] = median(k in t - 20..t + 20 if has(x[k]) and x[k] == x[k]: x[k])", "_sorted"),
            new Form("m[t in 0..<100] = median(k in 0..t: x[k + 600])", "_sorted"),
            new Form("s[b in 0..<1030, r in 0..<9] = largest(i in 0..<9: x[9 * b + i], r)", "_sorted"),
            new Form(
                    "m[a in 1..9, b in 0..<11] = median(i in 0..<3000 if i % 10 == a and i * i % 13 == b: x[i])",
                    "a and b"),
            new Form(
                    "s = sum(r in 0..<count(i in 0..<900: x[i] > 0): r * argsmallest(i in 0..<900: x[i], r))",
                    "_ranks"),
            new Form("high = find(i in 0..<900: x[i] > largest(k in 0..<5003: x[k], 200))", "test_rank"),
            new Form(
                    "let p[s in 0..40] = count(k in 0..<30 * s: x[k] > 0); m[s in 0..<40] = median(k in p[s]..<p[s + 1]: x[k]); n = median(s in 0..<40, k in p[s]..<p[s + 1] if x[k] == x[k]: x[k])",
                    ""));

    private static final List<Job> JOBS = Stream.concat(
                    Stream.of(reals(false), reals(true), integers())
                            .flatMap(x -> FORMS.stream().map(form -> new Job(form.text, x))),
                    Stream.of(
                            new Job(
                                            "q[k in 0..8] = quantile(i: x[i], k / 8); p = quantile(i: x[i], 0.3)",
                                            Operand.f32("x", 9001))
                                    .within(1e-6),
                            new Job("m = median(i: abs(x[i] - median(j: x[j])))", Operand.i8("x", 9000)),
                            new Job(
                                    "n[i, r in 0..<3] = argsmallest(j if j != i: sum(d: (p[i, d] - p[j, d])^2), r)",
                                    Operand.f32("p", 401, 3)),
                            new Job(
                                    "n[i, r in 0..<2] = smallest(j: sum(d: (p[i, d] - q[j, d])^2), r); m[i in 0..9] = median(j: sum(d: p[i, d] * q[j, d]))",
                                    Operand.f32("p", 130, 9),
                                    Operand.f32("q", 517, 9)),
                            new Job(
                                    "m[s in 0..2] = median(k in p[s]..<p[s + 1]: x[k]); n = median(k in 0..<p[2]: x[k])",
                                    Operand.f32("x", 99),
                                    Operand.of("p", Tensor.of(new int[] {0, 7, 50, 99}))),
                            new Job("s[r in 0..3] = smallest(i if x[i] > 1.9: x[i], 9 * r)", Operand.f32("x", 99))
                                    .failing(),
                            new Job("s = quantile(i: x[i], 3 + x[0])", Operand.f32("x", 99)).failing()))
            .toList();

    private static Operand reals(boolean isWide) {
        double most = isWide ? Double.MAX_VALUE : Float.MAX_VALUE;
        double[] rare = {Double.NaN, -Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, most, -most};
        SplittableRandom random = new SplittableRandom(1);
        double[] values = new double[LENGTH];
        float[] narrow = new float[LENGTH];
        for (int at = 0; at < LENGTH; at++) {
            double usual = random.nextBoolean() ? Math.rint(random.nextGaussian()) : 1e-20 * random.nextGaussian();
            values[at] = random.nextInt(300) == 0 ? rare[random.nextInt(rare.length)] : usual;
            narrow[at] = (float) values[at];
        }
        return Operand.of("x", isWide ? Tensor.of(values) : Tensor.of(narrow));
    }

    private static Operand integers() {
        SplittableRandom random = new SplittableRandom(2);
        long[] ends = {Long.MIN_VALUE, Long.MAX_VALUE, 0};
        return Operand.of(
                "x",
                Tensor.of(random.longs(LENGTH)
                        .map(value -> value % 2 == 0 ? ends[Math.floorMod(value, 3)] : value >> (value & 62))
                        .toArray()));
    }

    @ParameterizedTest
    @FieldSource("SETUPS")
    void everyMethodAgrees(String setup) {
        // A simulator runs slowly, and OpenCL on a CPU compiles slowly, so each of those takes its own share of the
        // jobs.
        int shares = setup.startsWith("simulated") ? 7 : setup.equals("opencl") ? 11 : 1;
        List<Job> jobs = IntStream.range(0, JOBS.size())
                .filter(at -> (at + SETUPS.indexOf(setup)) % shares == 0)
                .mapToObj(JOBS::get)
                .toList();
        Engines.with(setup, engine -> assertThat(Job.differences(engine, jobs)).isEmpty());
    }

    @Test
    void eachFormTakesItsMethod() {
        Map<String, Tensor> bindings = Map.of("x", reals(false).whole());
        Engines.with(
                "cpu",
                engine -> FORMS.forEach(form -> assertThat(engine.plan(Program.compile(form.text), bindings)
                                .passes())
                        .as(form.text)
                        .contains(form.mark)));
    }

    @Test
    void theReferenceIsNumPys() {
        Program program = Program.compile("""
                q[k in 0..3] = quantile(i: x[i], k / 4); m = median(i: x[i]); e = median(i if false: x[i])
                a[r in 0..3] = arglargest(i: where(i == 1, nan, min(x[i], 4)), r)
                """);
        Engines.with("reference", engine -> {
            try (Results results = engine.run(program, Map.of("x", Tensor.of(new int[] {4, 1, 2, 10})))) {
                assertThat(results.get("q").toDoubleArray()).containsExactly(1, 1.75, 3, 5.5);
                assertThat(results.get("m").getDouble()).isEqualTo(3);
                assertThat(results.get("e").getDouble()).isNaN();
                assertThat(results.get("a").toLongArray()).containsExactly(0, 3, 2, 1);
            }
        });
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "s = smallest(i: x[i], i) | cannot use i",
                "s = smallest(i: x[i], 0.5) | a rank",
                "s = largest(i: x[i], -1) | rank -1",
                "s = smallest(i: x[i]) | two expressions",
                "s = argsmallest(i, j: x[i] + x[j], 0) | one index",
                "s = quantile(i: x[i], 50) | between 0 and 1"
            })
    void aMistakeIsNamed(String text, String cause) {
        Engines.with(
                "cpu",
                engine -> assertThatThrownBy(() ->
                                engine.run(Program.compile(text), Map.of("x", Tensor.of(new int[] {4, 1}))))
                        .hasMessageContaining(cause));
    }

    /** A card streams the terms, of which none is stored. Only a sort must hold them all. */
    @Test
    void smallMemoryServesAllButASort() {
        Operand x = reals(true);
        List<Job> jobs = List.of(
                new Job("m = median(i if x[i] == x[i]: x[i])", x), new Job("a[r in 0..4] = arglargest(i: x[i], r)", x));
        Engines.with("simulated-cuda", Options.defaults().withMemoryLimit(1 << 18), engine -> {
            assertThat(Job.differences(engine, jobs)).isEmpty();
            assertThatThrownBy(() -> sort(engine))
                    .isInstanceOf(MemoryException.class)
                    .hasMessageContaining("sorting");
        });
    }

    private static void sort(Engine engine) {
        engine.run(Program.compile("s[r in 0..<1e4] = smallest(k in 0..<1e5: k * k % 1009, 10 * r)"), Map.of())
                .close();
    }
}
