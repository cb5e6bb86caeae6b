package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.ElementType;
import org.tailfold.FormulaException;
import org.tailfold.Options;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** Recurrences that are taken in order: stored, read at their ends, and reduced along their axes. */
class RecurrencesTest {
    static final List<String> SETUPS = Engines.cardsAnd("cpu", "cpu cpu.vectorize=always");

    private static final Operand ROWS = Operand.f32("x", 70, 150);
    private static final Operand COLUMNS = Operand.f32("x", 150, 70).viewed(Tensor::transpose);
    private static final Operand SERIES = Operand.f64("x", 700);
    private static final Operand COUNTS = Operand.i64("n", 1, 70, 150);

    /** Exact, since eighths add up exactly. */
    private static final String WALK = "let S[p, t] = max((S[p, t - 1] ?? 1) + x[p, t], -3)\n";

    private static final List<String> NEVER_STORED = List.of(
            WALK + "r = mean(p: S[p, 149]); q[p] = S[p, 60]",
            WALK
                    + "a[p] = sum(t: S[p, t]); m[p] = argmax(t: S[p, t]); b = count(p: any(t: S[p, t] > 9) and S[p, 149] > 0)",
            WALK + "r[p] = sum(t in 40..<140 if x[p, t] > 0: S[p, t] * (S[p, t] - S[p, t - 2]))",
            WALK + "r[p] = S[p, (7 * p) % 150]; q[p in 0..<70] = S[p - 1, 149] ?? 5",
            WALK + "r[p] = max(t: S[p, t] - S[p, 149])",
            WALK + "a = sum(p, t in 0..<50: S[p, t]); v = var(p, t in 9..<60 if x[p, t] > 0: S[p, t]) > 1",
            WALK
                    + "r[p] = sum(m in 1..12: m * S[p, 12 * m - 1]) + argmax(m in 0..<20: S[p, 140 - 7 * m] - S[p, 139 - 7 * m])",
            WALK + "r[p] = mean(m in 1..4: S[p, 30 * m]) + sum(m in 0..<22: S[p, 7 * m + 2] ?? 1)",
            WALK + "r = sum(p in 0..<70, q in 0..<p: S[q, 149] * x[p, 0]); g[i in 0..<300] = S[i * i % 70, 99]",
            WALK + "h[b in -3..20] = count(p: int(S[p, 149]) == b); pairs = count(p, q: int(S[p, 99]) == int(S[q, 9]))",
            WALK + "let M[p, t] = max(M[p, t - 1] ?? 0, S[p, t] + S[p, t - 1] ?? 0); r[p] = min(t: S[p, t] - M[p, t])",
            "let B[p, t] = abs(B[p, t + 1] ?? 0) + x[p, t]; r[p] = argmin(t: B[p, t]) + B[p, 0]");

    private static final List<String> STORED = List.of(
            "y[p, t] = abs(y[p, t - 1] ?? 2) - x[p, t]; z[p, t] = min(z[p, t + 2] ?? 0, 3) + y[p, t]",
            "y[p, t] = x[p, t] - abs(y[p, t - 40] ?? 0) + max(y[p, t - 1] ?? 0, 0) * (t % 3 == 0)",
            "y[p, t] = max(k in t - 45..<t: y[p, k] ?? 0) - x[p, t]",
            "y[p, t] = x[p, t] + sign(sum(k in 1..5: x[0, k] * (y[p, t - k] ?? 0)))",
            "y[p, t] = x[p, t] + count(j in 0..<60: x[j, 0] > (y[p, t - 1] ?? 0)) % 3",
            "y[p, t] = x[p, t] + median(k in 1..5: y[p, t - k] ?? 0) - largest(k in 1..41: y[p, t - k] ?? 0, 20)",
            "y[p, t] = x[p, t] + argmax(k in t - 40..<t: y[p, k] ?? 0) % 3 - median(k in t - 40..t: x[p, k] ?? 0)",
            "y[p, t] = (y[p - 1, t] ?? false) != (x[p, t] > 0)",
            WALK
                    + "hits = find(p: S[p, 149] > 0 and any(t: S[p, t] < 0)); same = find(p, q: int(S[p, 99]) == int(S[q, 9]))",
            WALK + "hits = find(p in 0..<70, t in int(S[p, 9]) + 3..<150 if S[p, t] > 9: S[p, t] > S[p, 149])",
            WALK + "m[t] = sum(p: S[p, t]); g[i in 0..<300] = S[i % 70, i * i % 150]",
            WALK + "w[p, t in 0..<120] = sum(k in t..t + 30: S[p, k])",
            "let m[p, t in 0..<120] = sum(k in t..t + 30: x[p, k]); y[p, t] = abs(y[p, t - 1] ?? 0) - m[p, t]");

    private static final List<Job> JOBS = Stream.concat(
                    Stream.concat(NEVER_STORED.stream(), STORED.stream())
                            .flatMap(text -> Stream.of(new Job(text, ROWS), new Job(text, COLUMNS))),
                    Stream.of(
                            new Job("y[t] = tanh(0.5 * (y[t - 1] ?? 0)) + exp(x[t]) * randn(1, t)", SERIES)
                                    .within(1e-4),
                            new Job("y[t in 3..<700 by 4] = abs(y[t - 8] ?? 1) + (y[t - 3] ?? 2) - x[t]", SERIES),
                            new Job("let y[t] = abs(y[t - 1] ?? 1) - x[t]; s = sum(t: y[t]); e = y[699]", SERIES),
                            new Job("y[t] = abs(y[t + 100] ?? 1) - x[t]", SERIES),
                            new Job("y[t] = median(j in 0..98: abs(x[t, j] - (y[t - 1] ?? 0)))", ROWS),
                            new Job("y[t] = x[t] - median(k in 1..5: y[t - k] ?? 0)", SERIES),
                            new Job("k[t] = argsmallest(j: x[t, j], k[t - 1] ?? 40)", ROWS),
                            new Job(
                                    "let z[p, t] = 1j * (z[p, t - 1] ?? 1) + x[p, t]; r[p] = real(z[p, 149]) + sum(t in 3..149: imag(z[p, t]) * real(z[p, t - 1]))",
                                    ROWS),
                            new Job(
                                    "let z[t] = conj(z[t + 1] ?? 0) * 1j + x[t]; a[t] = real(z[t]); b[t] = imag(z[t])",
                                    SERIES),
                            new Job(
                                            "let z[k in 0..<40, t in 0..30] = (z[k, t - 1] ?? 0)^2 + complex(-0.01 * k, 0.2); r[k] = abs(z[k, 30])")
                                    .within(1e-12),
                            new Job("f[n in 0..92] = where(n < 2, n, f[n - 1] + f[n - 2])"),
                            new Job("f[n in 0..93] = where(n < 2, n, f[n - 1] + f[n - 2])").failing(),
                            new Job("let f[n in 0..200] = where(n < 2, n, f[n - 1] + f[n - 2]); r = f[92]"),
                            new Job("let f[n in 0..200] = where(n < 2, n, f[n - 1] + f[n - 2]); r = f[93] > 0")
                                    .failing(),
                            new Job(
                                    "r[s in 0..<40, t in 0..<50] = (6364136223846793005 * (r[s, t - 1] ?? s) + 1) % (2^61 - 1)"),
                            new Job(
                                    "let c[s in 1..99, t in 0..<130] = where(t == 0, s, where(c[s, t - 1] % 2 == 0, c[s, t - 1] // 2, 3 * c[s, t - 1] + 1))\n"
                                            + "r[s] = argmax(t: c[s, t] == 1)"),
                            new Job("k[p in 0..<70, t] = where(t == 0, p, n[k[p, t - 1], t] + 16)", COUNTS),
                            new Job(
                                            "k[p in 0..<70, t in 0..<150] = n[k[p, t - 1] ?? 0, t] + 16 + 60 * (p == 9)",
                                            COUNTS)
                                    .failing(),
                            new Job("let y[t in 0..800] = abs(y[t - 1] ?? 0) + x[t]; r = y[699]", SERIES),
                            new Job("let y[t in 0..800] = abs(y[t - 1] ?? 0) + x[t]; r = y[750]", SERIES).failing(),
                            new Job("y[t] = abs(y[t - 1]) + x[t]", SERIES).failing(),
                            new Job("y[t in 0..0] = (y[t - 1] ?? 4) + 1; z[t in 0..<0] = z[t - 1] ?? 0")))
            .toList();

    @ParameterizedTest
    @FieldSource("SETUPS")
    void everyUseAgrees(String setup) {
        Engines.with(setup, engine -> assertThat(Job.differences(engine, JOBS)).isEmpty());
    }

    @ParameterizedTest
    @CsvSource({
        "cpu, 0, 100",
        "cpu cpu.vectorize=always, 250, 30",
        "simulated-cuda, 400, 30",
        "simulated-opencl gpu.largestGroup=8, 500, 15",
        "cuda, 600, 20"
    })
    void randomRecurrencesAgree(String setup, long firstSeed, int count) {
        List<String> failures = new ArrayList<>();
        Engines.with(
                setup,
                engine -> RandomFormulas.compare(
                        engine,
                        seed -> new Statements(new Draft(seed)).withRecurrences(),
                        firstSeed,
                        count,
                        failures::add));
        assertThat(failures).isEmpty();
    }

    @Test
    void aLetThatIsOnlyReducedOrReadAtItsEndIsNeverStored() {
        Engines.with("cpu", engine -> {
            for (String text : NEVER_STORED) {
                String passes = engine.plan(Program.compile(text), new Job(text, ROWS).bindings())
                        .passes();
                assertThat(passes.substring(passes.indexOf("Pass: fuse recurrences")))
                        .as(text)
                        .doesNotContainPattern("(let|banded) [SMB]\\[");
            }
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"cpu", "simulated-cuda"})
    void aSmallMemoryCutsTheOtherAxes(String setup) {
        List<Job> jobs = Stream.concat(NEVER_STORED.stream(), STORED.stream())
                .map(text -> new Job(text, ROWS))
                .toList();
        Engines.with(
                setup,
                Options.defaults().withMemoryLimit(96 << 10),
                engine -> assertThat(Job.differences(engine, jobs)).isEmpty());
    }

    @Test
    void aCardTakesALongSeriesInRounds() {
        Job job = new Job(
                "let y[p in 0..1, t in 0..<150000] = ((y[p, t - 1] ?? p)^2 % 1013 + t * t % 17 + t // 3 % 5) % 1009; r[p] = sum(t: y[p, t])");
        Engines.with("simulated-cuda", engine -> {
            assertThat(engine.plan(job.program(), Map.of()).source()).contains("carried_");
            assertThat(Job.differences(engine, List.of(job))).isEmpty();
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            y[t] = (y[t - 1] ?? 100) * x[t]                          | F32
            y[t] = where(t == 0, 0, y[t - 1] / 2 + x[t])             | F32
            y[t] = f64(y[t - 1] ?? 0) + x[t]                         | F64
            y[t] = (y[t - 1] ?? 0) + (x[t] > 0)                      | I64
            y[t] = where(x[t] > 0, 1, (y[t - 1] ?? 0) / 2)           | F64
            y[t] = (y[t - 1] ?? false) or x[t] > 0                   | BOOL
            """)
    void theTypeIsTheLeastThatHoldsEveryStep(String text, ElementType type) {
        Engines.with("reference", engine -> {
            try (Results results = engine.run(Program.compile(text), Map.of("x", Tensor.of(new float[] {1, 2})))) {
                assertThat(results.get("y").type()).isEqualTo(type);
            }
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "y[p, t]",
                "y[p, 0]",
                "y[p, t // 2]",
                "y[p - 1, t - 1]",
                "y[t, p]",
                "y[p, t - 1] + y[p, t + 1]",
                "y[p, t - 1] + y[p - 1, t]",
                "sum(k in 0..2: y[p, t - k])",
                "sum(k in 1..t: y[p, t - k])",
                "y[p, t - p]"
            })
    void anyOtherReadOfItselfGivesTheRule(String body) {
        Program program = Program.compile("y[p in 0..3, t in 0..3] = " + body);
        Engines.with(
                "reference",
                engine -> assertThatThrownBy(() -> engine.run(program, Map.of()))
                        .isInstanceOf(FormulaException.class)
                        .hasMessageContainingAll("reads itself", "t - 1, t - 2"));
    }

    @Test
    void theReferenceTakesAMillionSteps() {
        Program program = Program.compile("let y[t in 0..<1e6] = (y[t + 1] ?? 0) + 2; r = y[0]");
        Engines.with("reference", engine -> {
            try (Results results = engine.run(program, Map.of())) {
                assertThat(results.get("r").getLong()).isEqualTo(2_000_000);
            }
        });
    }
}
