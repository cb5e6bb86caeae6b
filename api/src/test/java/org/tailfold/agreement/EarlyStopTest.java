package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.Engine;
import org.tailfold.Program;
import org.tailfold.Results;

/** {@code any} and {@code all} stop once they are decided, and still report every term's error. */
class EarlyStopTest {
    static final List<String> DEVICES = Engines.cardsAnd("cpu", "cpu cpu.vectorize=always");

    private static final List<Job> JOBS = Stream.concat(
                    Stream.of(
                            new Job("r[n in 2..700] = all(d in 2..<n: n % d != 0)"),
                            new Job("r = find(n in 2..300: all(d in 2..<n: n % d != 0))"),
                            new Job("r = any(a in 1..40, b in 0..<a, c in 0..<300: b - a >= c)"),
                            new Job("r = any(i in 0..5000: 7 // (4999 - i) >= 0)").failing(),
                            new Job("r = all(i in 0..3001: x[i] > 9)", Operand.f32("x", 3001)).failing()),
                    IntStream.range(0, 3).mapToObj(EarlyStopTest::spikes))
            .toList();

    /** Rows and columns that are decided at any place, or not at all. */
    private static Job spikes(int seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int rows = random.nextInt(17, 40);
        int columns = random.nextInt(600, 1500);
        return new Job(
                """
                r[i] = any(j: x[i, j] > 5); s[i] = all(j if j % 3 > 0: x[i, j] < 5)
                t[i] = any(j: y[j, i] > 5); u = any(i, j: y[j, i] > 5); v = all(i, j: x[i, j] < 10)""",
                Operand.f32("x", rows, columns)
                        .with(9, random.ints(rows, 0, rows * columns).toArray()),
                Operand.f32("y", columns, rows)
                        .with(
                                9,
                                random.ints(4L * seed * rows, 0, rows * columns).toArray()));
    }

    @ParameterizedTest
    @FieldSource("DEVICES")
    void agreesWithTheReference(String device) {
        Engines.with(device, engine -> assertThat(Job.differences(engine, JOBS)).isEmpty());
    }

    /** Each would take hours if it did not stop. */
    @Test
    void theCpuSkipsWhatFollowsADecidingTerm() {
        Engines.with("cpu", engine -> {
            assertThat(values(engine, "r = any(i in 0..<1e13: i % 1000003 == 289)"))
                    .containsExactly(1);
            assertThat(values(engine, "r = all(i in 1..1e6, j in 1..1e7: i * j != 1001)"))
                    .containsExactly(0);
            assertThat(values(engine, "r[n in 0..2] = any(i in 0..<1e13: i + n == 77)"))
                    .containsExactly(1, 1, 1);
            assertThat(values(engine, "r = count(n in 1..20000: any(d in 1..1e9: (n + d) % 9 == 0))"))
                    .containsExactly(20000);
            assertThat(values(engine, "r = count(n in 1..100: any(d in 1..1e11: d > n))"))
                    .containsExactly(100);
        });
    }

    /** The simulator would take minutes. */
    @ParameterizedTest
    @ValueSource(strings = {"simulated-cuda", "simulated-opencl"})
    void aCardSkipsThemToo(String device) {
        Engines.with(device + " simulated.units=1", engine -> {
            assertThat(values(engine, "r = any(i in 0..<1e10: i > 5)")).containsExactly(1);
            assertThat(values(engine, "r[n in 0..1] = any(i in 0..<1e10: i > n)"))
                    .containsExactly(1, 1);
        });
    }

    @Test
    void aTruncatedRealHasBounds() {
        Engines.with("cpu", engine -> {
            Program primes = Program.compile("p = count(n in 2..1000000: all(d in 2..int(sqrt(n)): n % d != 0))");
            assertThat(engine.plan(primes, Map.of()).passes()).doesNotContain("raise");
        });
    }

    /** A bound that is too tight would drop a check, or a test that can go either way. */
    @ParameterizedTest
    @FieldSource("DEVICES")
    void boundsOfRealsHoldEveryValue(String device) {
        List<Job> jobs = List.of(
                new Job("""
                        a[n in 0..400] = int(sqrt(n)) == 20; b[n in 1..256] = int(1e9 * (n - 99.5) / 0.125)
                        c[n in -9..90] = int(floor(-abs(f32(n)) * 0.25)) < -22; d[n in 0..99] = int(n * 3e7 + 0.5)
                        e[i] = int(where(x[i] < 1, max(x[i], -3), 7)); f[n in 1..90] = int(2.5^(n / 3) / 1e4)""", Operand.f32("x", 50).with(Float.NaN, 3).with(Float.NEGATIVE_INFINITY, 4)),
                new Job("r[n in -1..40] = int(sqrt(n))").failing(),
                new Job("r[n in 0..40] = int(log(n - 0.5))").failing(),
                new Job("r[n in 0..44] = int(exp(n))").failing(),
                new Job("r[n in -9..9] = int(n / n)").failing(),
                new Job("r[n in 0..49] = x[int(sqrt(n))]", Operand.f32("x", 7)).failing(),
                new Job("r[i] = int(min(max(x[i], 0), 9))", Operand.f32("x", 50).with(Float.NaN, 3)).failing());
        Engines.with(device, engine -> assertThat(Job.differences(engine, jobs)).isEmpty());
    }

    private static long[] values(Engine engine, String text) {
        try (Results results = engine.run(Program.compile(text), Map.of())) {
            return results.get("r").toLongArray();
        }
    }
}
