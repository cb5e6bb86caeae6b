package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.tailfold.agreement.Operand.f32;
import static org.tailfold.agreement.Operand.f64;
import static org.tailfold.agreement.Operand.i64;
import static org.tailfold.agreement.Operand.i8;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.tailfold.Tensor;

/** Formulas at which a rewrite could go wrong, and which random ones seldom reach. */
class CornersTest {
    static final List<String> SETUPS = Engines.cardsAnd("cpu", "cpu cpu.vectorize=always", Engines.SLICED_CUDA);

    private static final List<Job> JOBS = Stream.of(widths(), bools(), empties(), guards(), scopes(), factors(), ties())
            .flatMap(List::stream)
            .toList();

    @ParameterizedTest
    @FieldSource("SETUPS")
    void aDeviceAgrees(String setup) {
        Engines.with(setup, engine -> assertThat(Job.differences(engine, JOBS)).isEmpty());
    }

    /** Values on both sides of what 32 and 64 bits hold. */
    private static List<Job> widths() {
        int[] ends = {Integer.MIN_VALUE, Integer.MIN_VALUE + 1, -2, -1, 1, 3, Integer.MAX_VALUE - 1, Integer.MAX_VALUE};
        Operand a = Operand.of(
                "a", Tensor.of(IntStream.range(0, 64).map(at -> ends[at / 8]).toArray()));
        Operand b = Operand.of(
                "b", Tensor.of(IntStream.range(0, 64).map(at -> ends[at % 8]).toArray()));
        return List.of(
                new Job("""
                        s[i] = a[i] + b[i]; d[i] = a[i] - b[i]; p[i] = a[i] * b[i]; n[i] = -a[i]; m[i] = abs(a[i])
                        q[i] = a[i] // b[i]; r[i] = a[i] % b[i]; g[i] = gcd(a[i], b[i]); l[i] = a[i] < b[i]
                        h[i] = a[i] // 2^40; k[i] = a[i] % 2^32; t[i] = a[i] * b[i] // 2^32; z[i] = sign(a[i])
                        """, a, b),
                new Job("""
                        s = sum(i: a[i] + 1); lo = min(i: a[i]); hi = max(i if a[i] < -5: a[i] + 0 * b[i])
                        first = argmax(i if a[i] == -2^31: a[i]); last = argmin(i if a[i] == 2^31 - 1: a[i])
                        """, a, b),
                new Job("""
                        r[i in 2^31 - 40..2^31 + 40] = i + 1
                        s = sum(i in 2^31 - 200..2^31 - 1: i); m = argmax(i in 2^31 - 200..2^31 - 1 if i > 5: i)
                        t = sum(i in -2^31..2^31 by 2^24: abs(i))
                        """),
                new Job("""
                        let top = 2^62 - 1 + 2^62
                        c = count(i in top - 200..top: i % 2 == 0); d = max(i in -top - 1..<-top + 200 by 7: i)
                        """),
                new Job("""
                        let top = 2^62 - 1 + 2^62
                        r = argmax(i in top - 200..top if i % 2 == 1: i)
                        """),
                new Job("r[i] = count(j in -v[i]..v[i] by 2^61: j >= 0)", i64("v", 1L << 57, 40)),
                new Job("r[i] = x[v[i]] ?? 9; h[i] = has(x[v[i] + 1])", i64("v", 1L << 32, 40), f32("x", 9)),
                new Job("r[i] = f32(v[i] + 2^30 + 1); s[i] = int(f64(v[i]))", i64("v", 1L << 54, 40)));
    }

    private static List<Job> bools() {
        return List.of(
                new Job("""
                        let p[i] = x[i] > 0; let q[i] = y[i] > 0
                        e[i] = p[i] == q[i]; n[i] = p[i] != q[i]; l[i] = p[i] < q[i]; m[i] = min(p[i], q[i])
                        w[i] = where(p[i], q[i], not q[i]); s[i] = p[i] + q[i]; a[i] = abs(p[i])
                        """, f32("x", 70), f32("y", 70)),
                new Job("m = max(i: x[i] > 1); a = argmax(i: x[i] > 1); p = prod(i: x[i] > -3)", f32("x", 170)));
    }

    private static List<Job> empties() {
        return List.of(
                new Job("r[i] = e[v[i]] ?? 1; s[i in 0..40] = e[i - 1] ?? 2", f32("e", 0), i8("v", 41)),
                new Job("r[i] = E[v[i], 1] ?? 1; s[j] = sum(k: E[k, j])", f32("E", 0, 3), i8("v", 41)),
                new Job("r[i] = e[v[i]]", f32("e", 0), i8("v", 41)).failing(),
                new Job("""
                        let t[k] = sum(j: E[k, j]); o[k] = max(j: E[k, j])
                        r[i] = (t[v[i]] ?? 1) + (t[-v[i]] ?? 2) + (o[v[i]] ?? 4)
                        """, f32("E", 0, 30), i8("v", 41)),
                new Job("""
                        s[i] = sum(j in 0..<v[i]: 1.5); m[i] = mean(j in 0..<v[i]: 2); p[i] = prod(j in 0..<v[i]: -1)
                        a[i] = all(j in 0..<v[i]: i < 0); c[i] = count(j in 0..<v[i], k in 0..<j: true)
                        """, i8("v", 41)),
                new Job("r[i in 0..40] = sum(j in 0..<i - 20: max(k in 0..j: k))"),
                new Job("r[i in 0..40] = sum(j in 0..<i - 20: max(k in 0..<j: k))").failing());
    }

    /** A guard must hide the errors of a stored let, of a fold that is written out and of a separated one. */
    private static List<Job> guards() {
        String stored = "let t[i in 0..40] = sum(j in 0..<50: 1000 // (i - 7) + x[j])\n";
        return List.of(
                new Job(stored + "r[i in 0..39] = where(i != 7 and i != 6, t[i] + t[i + 1], 0)", i8("x", 50)),
                new Job(stored + "r[i in 0..39] = where(i != 7, t[i] + t[i + 1], 0)", i8("x", 50)).failing(),
                new Job("r[i] = sum(k in -1..1 if has(x[i + k]): x[i + k]) + x[i]", f32("x", 70)),
                new Job("r[i] = sum(k in 0..2 if k != v[i]: 12 // (k - v[i]))", i8("v", 70)),
                new Job("r[i] = sum(k in 0..2 if k <= v[i]: 12 // (k - v[i]))", i8("v", 70)).failing(),
                new Job("r[i] = sum(k in 0..<v[i]: 1 // (i - i) + 5 // k)", i8("v", 70)).failing(),
                new Job("r[i] = where(v[i] > 99, sum(j: 1 // (v[j] - 1)), 5)", i8("v", 170)),
                new Job("r[i in 0..<70] = sum(j in 0..<i: sum(k in 0..<40: x[i - j - 1 + k]))", f32("x", 108)),
                new Job(
                        "let t[i in -9..9 by 3] = 9 // (i - 3)\nr[i] = where(v[i] == 3, 0, t[v[i]] ?? 77)",
                        i8("v", 170)));
    }

    /** One let, or one index's name, inside itself. */
    private static List<Job> scopes() {
        return List.of(
                new Job("""
                        let f[i in 0..<40] = sum(k in 0..<40: M[i, k])
                        r[i] = sum(k: M[k, i] * f[k]) + f[i]; s[k] = f[abs(int(f[k])) % 40]
                        """, f64("M", 40, 40)),
                new Job("let s = sum(i: x[i]); r = sum(i: x[i] * s) + s; m = max(i: x[i] - s)", f64("x", 170)),
                new Job("""
                        let t[i, j] = M[i, j] + 2 * M[j, i]
                        r[i, j] = t[j, i] - t[i, i]; q[j, i] = r[i, j] + sum(k: r[k, j] * t[i, k])
                        """, f64("M", 33, 33)),
                new Job("a[i] = sum(j: M[i, j]); b[j] = sum(i: M[i, j]); c[i] = a[i] - b[i] + a[0]", f32("M", 40, 40)));
    }

    /** The first of ties wins, also where a window or a running total takes its terms backwards. */
    private static List<Job> ties() {
        return List.of(
                new Job("r[t in 0..99] = argmax(k in 0..<40: v[k - t + 99] // 8)", i8("v", 140)),
                new Job("r[t in 0..<340] = argmin(k in t..<340: v[k] // 8)", i8("v", 340)));
    }

    /** A factor that has left a sum must not reach a sum over nothing, nor hide an overflow. */
    private static List<Job> factors() {
        Operand special = f32("y", 40).with(Float.NaN, 3).with(Float.POSITIVE_INFINITY, 5);
        return List.of(
                new Job("r[j] = sum(i if x[i] > 9: x[i] * y[j])", f32("x", 70), special),
                new Job("r[j] = sum(i in 0..<j - 9: x[i] * y[j])", f32("x", 70), special),
                new Job("r[j] = sum(i: abs(x[i]) * y[j])", f32("x", 70), special),
                new Job(
                        "r[j] = sum(i: x[i] * y[j] * y[j])",
                        f32("x", 2).with(0x1p100f, 0, 1),
                        f32("y", 2).with(0x1p-100f, 0, 1)),
                new Job(
                        "r[j] = sum(i: x[i] / y[j])",
                        Operand.of("x", Tensor.of(new float[] {0x1p-140f, 0x1p-139f})),
                        Operand.of("y", Tensor.of(new float[] {0x1p-140f, 0x1p-130f}))),
                new Job("r[j] = sum(i in -20..20: i * v[j])", i64("v", 1L << 57, 40)).failing(),
                new Job("r[j] = sum(i in -20..21: i * v[j])", i64("v", 1L << 53, 40)));
    }
}
