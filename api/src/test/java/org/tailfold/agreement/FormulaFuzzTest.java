package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.tailfold.DataException;
import org.tailfold.Device;
import org.tailfold.ElementType;
import org.tailfold.Engine;
import org.tailfold.MathMode;
import org.tailfold.Options;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Run;
import org.tailfold.Suite;
import org.tailfold.TailfoldException;
import org.tailfold.Tensor;

/** Any text gives a result or a TailfoldException, in little memory; or else it is long work that can be cancelled. */
class FormulaFuzzTest {
    private static final long FIRST_SEED = Long.getLong("tailfold.fuzz.seed", 0);
    private static final int CASES = Integer.getInteger("tailfold.fuzz.cases", Suite.SOAKS ? 960 : 480);
    private static final Duration LONG_WORK = Duration.ofMillis(500);
    private static final Duration HUNG = Duration.ofSeconds(Integer.getInteger("tailfold.fuzz.hung", 60));
    private static final long MOST_GARBAGE = 2L << 30;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final Options OPTIONS = Options.defaults().withMemoryLimit(4 << 20);

    /** An integer that comes of these, such as an argmin, may differ by their rounding. */
    private static final Pattern ROUNDING = Pattern.compile("exp|log|sin|tan|hypot");

    /** Without these, exact math gives every device the same reals. */
    private static final Pattern INEXACT = Pattern.compile(ROUNDING.pattern() + "|var|std|cov|prod|\\^");

    private static final Pattern SINGLE = Pattern.compile("\\b(x|f32)\\b");

    private static final List<String> FORMULAS = List.of(
            "r = sum(i: n[i] * m[i] + 3); s = argmax(i: x[i] * 2 - y[i])",
            "param steps = 9; let u[t in 0..steps by 2] = t * 3\nr[t] = sum(i: n[i] * m[i] * u[t])",
            "let P[i, j] = abs(n[i] - m[j])^2\nr[j] = sum(i: P[i, j]); s[i] = min(j: P[i, j] % 7)",
            "r[a in -2..2, t in 0..<len(n)] = sum(k in t - 10..<t + 11 if has(n[k + a]) and has(m[k]): n[k + a] * m[k])",
            "r[a in -1..1, t in 0..<len(y) by 3] = cov(k in t - 9..t + 9 if has(x[k + a]) and has(y[k]): x[k + a], y[k])",
            "r[t in 0..<20] = max(k in 2 * t..2 * t + 18: n[k] ?? -1); s[t in 0..<40] = sum(k in 0..t: m[k])",
            "r[b in 0..max(i: g[i])] = count(i: g[i] == b); s[b in -2..5] = sum(i if n[i] // 4 == b: m[i])",
            "r[a in 0..3, b in 0..3] = max(i if g[i] == a and n[i] % 4 == b: x[i])",
            "r[a in 0..<9] = sum(i in g[a]..<g[a + 1] + 5 by 2: n[i]); s = sum(i, j in 0..<i: n[i] > m[j])",
            "r = find(a in 1..9, i in 2..4, b in a..9, j in 2..4, c in 1..9: a^i + b^j == c^2 and gcd(a, b) == 1)",
            "let h = find(a in 1..13, b in a..13, c in 1..13 by 1: a^3 + b^3 == c^3 + 1)\nr[t] = h[t, 0] * h[t, 2]",
            "r = count(i, j: n[i]^30 - 1 == m[j]^30 - 1); s = any(a in -5..5, b in 0..9: a * a == 2 * b + 1)",
            "r[i] = where(n[i] > 0 or not m[i] != 2, 100 // n[i], -m[g[i]]) + int(round(x[i] * 3)) % 5",
            "r[j] = argmin(i: M[i, j] * g[i + 1]); s[i] = prod(j in 0..2: sign(M[i, j]) + 2); u = all(i, j: M[i, j] < 9)",
            "let p = sum(i: m[i]); let q[i] = p * n[i] - 1; r[i in 1..<len(n)] = q[i] - q[i - 1] + len(M, 1)",
            "r[j] = sum(i: abs(x[i] - y[j]) / 3); s = mean(i if n[i] > 0: y[i] * 0.1 + m[i])",
            "let c = mean(i: y[i]); r[i] = (y[i] - c) / sqrt(1 + sum(j in 0..i: y[j] * y[j]))",
            "r[i] = logsumexp(j: M[i, j] * x[j] / 16); s[t in 0..<30] = sum(k in t..t + 9: exp(y[k] / 4))");

    private static final Map<String, Tensor> INPUTS = Map.of(
            "x", Operand.f32("x", 40).whole(),
            "y", Operand.f64("y", 40).whole(),
            "n", Operand.i64("n", 1, 40).whole(),
            "m", Operand.i8("m", 40).whole(),
            "g", Tensor.of(new SplittableRandom(1).ints(40, 0, 6).toArray()),
            "M", Operand.i64("M", 1, 5, 40).whole());

    private final Engine cpu = Engine.open(Device.cpu(), OPTIONS);
    private final Engine exactCpu = Engine.open(Device.cpu(), OPTIONS.withMath(MathMode.EXACT));

    @AutoClose
    private final Engine reference = Engine.open(Device.reference(), OPTIONS);

    private int refused;
    private int compared;
    private int comparedReals;
    private int comparedExactly;

    @Test
    void anyTextGivesAResultOrOurOwnError() throws InterruptedException {
        List<String> faults = new ArrayList<>();
        for (long seed = FIRST_SEED; seed < FIRST_SEED + CASES; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            Mutations mutations = new Mutations(random);
            String text =
                    seed % 8 == 0 ? mutations.soup() : mutations.of(FORMULAS.get(random.nextInt(FORMULAS.size())));
            try {
                check(text);
            } catch (RuntimeException | Error fault) {
                faults.add("seed %d: %s%n  %s at %s"
                        .formatted(
                                seed,
                                text,
                                fault,
                                Arrays.stream(fault.getStackTrace()).limit(3).toList()));
                System.out.println(faults.getLast());
            }
        }
        System.out.printf(
                "Of %d texts, %d were refused, and %d were compared with the reference: %d with reals, %d of them exactly.%n",
                CASES, refused, compared, comparedReals, comparedExactly);
        assertThat(faults).isEmpty();
        // Only now, since they would wait for a run that hangs.
        cpu.close();
        exactCpu.close();
        assertThat(refused).isGreaterThan(CASES / 5);
        assertThat(compared).isGreaterThan(CASES / 5);
        assertThat(comparedReals).isGreaterThan(CASES / 20);
        assertThat(comparedExactly).isGreaterThan(CASES / 40);
    }

    private void check(String text) throws InterruptedException {
        long before = THREADS.getTotalThreadAllocatedBytes();
        Program program;
        Optional<Results> actual;
        try {
            program = Program.compile(text);
            actual = finished(cpu, program);
        } catch (TailfoldException refusal) {
            assertThat(refusal.reason()).doesNotContain("Exception", "java.", "null");
            refused++;
            return;
        } finally {
            assertThat(THREADS.getTotalThreadAllocatedBytes() - before).isLessThan(MOST_GARBAGE);
        }
        if (actual.isPresent()) {
            try (Results results = actual.get()) {
                Optional<Results> judged;
                try {
                    judged = finished(reference, program);
                } catch (DataException _) {
                    // An error in a value that no output needs may go unreported.
                    return;
                }
                if (judged.isPresent()) {
                    try (Results expected = judged.get()) {
                        compare(text, expected, results);
                        compareExactly(text, program, expected);
                    }
                }
            }
        }
    }

    private void compare(String text, Results expected, Results actual) {
        for (String name : expected.names()) {
            Tensor wanted = expected.get(name);
            assertThat(actual.get(name)).hasToString(wanted.toString());
            if (wanted.type().isReal()) {
                assertSame(name, expected, actual, tolerance(text, wanted));
            } else if (!ROUNDING.matcher(text).find()) {
                assertSame(name, expected, actual, Example.Tolerance.NONE);
            }
        }
        compared++;
        comparedReals += hasReals(expected) ? 1 : 0;
    }

    /** A mutant's terms are unknown, so the contract's widest bound is taken of its largest result, or of 1. */
    private static Example.Tolerance tolerance(String text, Tensor wanted) {
        Precision precision =
                wanted.type() == ElementType.F32 || SINGLE.matcher(text).find() ? Precision.F32 : Precision.F64;
        double scale = Arrays.stream(wanted.toDoubleArray())
                .filter(Double::isFinite)
                .map(Math::abs)
                .reduce(1, Math::max);
        return Example.Tolerance.absolute(precision.moment * scale);
    }

    private void compareExactly(String text, Program program, Results expected) throws InterruptedException {
        if (hasReals(expected) && !INEXACT.matcher(text).find()) {
            finished(exactCpu, program).ifPresent(actual -> {
                try (actual) {
                    expected.names().forEach(name -> assertSame(name, expected, actual, Example.Tolerance.NONE));
                    comparedExactly++;
                }
            });
        }
    }

    private static boolean hasReals(Results results) {
        return results.names().stream()
                .anyMatch(name -> results.get(name).type().isReal());
    }

    private static void assertSame(String name, Results expected, Results actual, Example.Tolerance tolerance) {
        assertThat(RandomFormulas.difference(expected.get(name), actual.get(name), tolerance))
                .as(name)
                .isEmpty();
    }

    /** Empty if it was long work, and stopped when cancelled. */
    private static Optional<Results> finished(Engine engine, Program program) throws InterruptedException {
        Map<String, Tensor> bindings = new HashMap<>(INPUTS);
        bindings.keySet().retainAll(program.inputs());
        Run run = engine.start(program, bindings);
        boolean isQuick = run.await(LONG_WORK);
        run.cancel();
        assertThat(run.await(HUNG))
                .as("%s stops when cancelled", engine.device())
                .isTrue();
        try (run) {
            return isQuick ? Optional.of(run.results()) : Optional.empty();
        }
    }
}
