package org.tailfold.agreement;

import static org.tailfold.agreement.Operand.f32;
import static org.tailfold.agreement.Operand.f64;
import static org.tailfold.agreement.Operand.i64;
import static org.tailfold.agreement.Operand.i8;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Transposes, normalised rows, stencils and running totals, at sizes that get their schedules on a card of 1 unit. */
final class MemoryTable {
    private static final String TURNED = "tile_[";
    private static final String HELD = "i: grid / j: registers, threads";
    private static final String COLUMNS = "i: grid, registers / j: grid, threads";
    private static final String SCANNED = "t: serial, threads, registers";

    /** For results of at most 8, from a few roundings and one sum or moment. */
    private static final double ROUNDED = 8 * Precision.F32.moment;

    private static final String STENCIL =
            "o[i in 0..len(A) - len(w), j in 0..len(A, 1) - len(w, 1)] = sum(a, b: w[a, b] * A[i + a, j + b])";

    private MemoryTable() {}

    static List<Job> transposes() {
        String plain = "T[j, i] = A[i, j]";
        return List.of(
                new Job(plain, f32("A", 179, 191)).gpu("j: grid, registers, threads 4 / i: grid, threads 64"),
                new Job(plain, f64("A", 65, 129)).gpu(TURNED),
                new Job(plain, i8("A", 7001, 3)).gpu(TURNED),
                new Job(plain, i64("A", 1L << 50, 2, 9001)).gpu(TURNED),
                new Job("T[k, b, i] = A[i, b, k] * 2 + b", f32("A", 33, 5, 70)).gpu(TURNED),
                new Job(
                                "r[i, j] = A[i, j] + (B[j + 1, i] ?? 7); s[i, j] = B[j, i] > v[j]",
                                f32("A", 97, 131),
                                f32("B", 131, 97),
                                f32("v", 131))
                        .gpu(TURNED),
                new Job(
                                "r[i, j] = A[i, j] - i",
                                f32("A", 140, 90).viewed(a -> a.slice(1, 3, 88).transpose()))
                        .gpu(TURNED),
                new Job("T[j, i] = A[i, j] * A[i, j]", i64("A", 1L << 28, 70, 90))
                        .failing()
                        .gpu(TURNED));
    }

    static List<Job> rows() {
        String softmax = "let z[i] = logsumexp(j: x[i, j]); p[i, j] = exp(x[i, j] - z[i])";
        return List.of(
                new Job(softmax, f32("x", 5, 4099)).within(ROUNDED).gpu(HELD),
                new Job(
                                softmax,
                                f32("x", 37, 100)
                                        .with(Float.NaN, 99)
                                        .with(Float.POSITIVE_INFINITY, 100)
                                        .with(Float.NEGATIVE_INFINITY, 3699))
                        .within(ROUNDED)
                        .gpu(HELD),
                new Job(
                                "let m[i] = max(j: x[i, j]); let e[i, j] = exp(x[i, j] - m[i]); let s[i] = sum(j: e[i, j]); p[i, j] = e[i, j] / s[i]",
                                f64("x", 301, 9))
                        .within(1e-12)
                        .gpu(HELD),
                new Job(
                                "m[i] = mean(j: x[i, j]); let v[i] = mean(j: (x[i, j] - m[i])^2); p[i, j] = (x[i, j] - m[i]) / sqrt(v[i] + 1) * g[j]",
                                f32("x", 19, 777),
                                f32("g", 777))
                        .within(ROUNDED)
                        .gpu(HELD),
                new Job(
                                "p[b, i, j] = (x[b, i, j] - mean(j2: x[b, i, j2])) / sqrt(var(j2: x[b, i, j2]) + 1)",
                                f32("x", 3, 7, 65))
                        .within(ROUNDED)
                        .gpu("i: grid / j2: registers, threads"),
                new Job(
                        "let a[i] = argmax(j if x[i, j] < 9: x[i, j]); p[i, j] = x[i, j] - x[i, a[i]] + (j == a[i])",
                        i8("x", 67, 130)),
                new Job("let s[i] = sum(j: x[i, j]); p[i, j] = x[i, j] * s[i]", i64("x", 1L << 28, 9, 300)).failing(),
                // These need other rows' results.
                new Job("let s[i] = sum(j: x[i, j]); p[i, j] = x[i, j] * s[j]", f32("x", 40, 40)).gpu("Kernel 2"),
                new Job("let s[i] = sum(j: x[i, j]); p[i, j] = x[i, j] * (s[i + 1] ?? s[i])", f32("x", 40, 50))
                        .gpu("Kernel 2"),
                new Job("let s[i] = sum(j: x[i, j]); p[i, j] = x[i, j] * s[i]; t = max(i: s[i])", f32("x", 40, 50)));
    }

    static List<Job> stencils() {
        return List.of(
                new Job(STENCIL, f32("A", 131, 67), f32("w", 3, 3)).gpu("i: grid, threads, registers 8"),
                new Job(STENCIL, f32("A", 53, 55), f32("w", 7, 7)).gpu(COLUMNS),
                new Job(STENCIL, f64("A", 181, 179), f64("w", 9, 9)).gpu("a: serial / " + COLUMNS),
                new Job(STENCIL, f32("A", 299, 305).with(Float.NaN, 0, 91194), f32("w", 3, 10)).gpu(COLUMNS),
                new Job(
                                "o[i, j] = A[i, j] + sum(a, b: w[a, b] * (A[i + a - 3, j + b - 3] ?? 0))",
                                f32("A", 45, 47),
                                f32("w", 7, 7))
                        .gpu(COLUMNS),
                new Job(
                                "o[i, j] = A[i, j] - max(a in -1..1, b in -2..2: A[(i + a) % 101, min(max(j + b, 0), 89)])",
                                i8("A", 101, 90))
                        .gpu(COLUMNS),
                new Job(
                                "o[i in 0..<9, j in 0..<13, k in 0..<19] = sum(a, b, c: w[a, b, c] * A[i + a, j + b, k + c])",
                                f32("A", 13, 17, 23),
                                f32("w", 5, 5, 5))
                        .gpu("j: grid, registers / k: grid, threads"));
    }

    /** The reference takes time by the square of a total's length. */
    static List<Job> totals() {
        return List.of(
                new Job(
                                "c[t in 0..<1027] = sum(k in 0..t: x[k])",
                                f32("x", 1027).with(Float.POSITIVE_INFINITY, 1025))
                        .gpu(SCANNED),
                new Job("c[t in 0..<1100] = sum(k in t + 1..<1100: x[k]) * x[t]", f64("x", 1100)).gpu(SCANNED),
                new Job("c[i, t in 0..<513] = min(k in 0..t if k == 0 or x[i, k] > -1: x[i, k])", f32("x", 2, 513))
                        .gpu(SCANNED),
                // Its state is too wide for a scan in 32 KiB, so the cards differ in their schedule.
                new Job("c[i, t in 0..<513] = argmin(k in 0..t if k == 0 or x[i, k] > -1: x[i, k])", f32("x", 2, 513)),
                new Job("c[t in 0..<600] = sum(k in 0..t: abs(x[k]))", i64("x", 1L << 51, 600)).failing());
    }

    /** The first of equal terms wins, whichever way a schedule takes them. */
    static List<Job> ties() {
        return Stream.of("argmin", "argmax")
                .flatMap(reducer -> Stream.of(
                        new Job("c[t in 0..<700] = " + reducer + "(k in 0..t: x[k] // 8)", i8("x", 700)).gpu(SCANNED),
                        new Job("c[t in 0..<700] = " + reducer + "(k in t..<700: x[k] // 8)", i8("x", 700))
                                .gpu(SCANNED),
                        new Job("c[t in 0..<700] = " + reducer + "(k in 0..t: x[t - k] // 8)", i8("x", 700)),
                        new Job(
                                "c[t in 0..<699] = " + reducer + "(k in t + 1..<700 if k % 3 == 0: x[k] // 8)",
                                i8("x", 700)),
                        new Job("p[i, j] = A[i, j] + " + reducer + "(k: A[i, k] // 8)", i8("A", 9, 700))
                                .gpu("k: registers, threads"),
                        new Job(
                                "o[i in 0..<90, j] = " + reducer + "(a in 0..6: A[i + 6 - a, j] // 8)",
                                i8("A", 96, 97))))
                .toList();
    }

    /** One of the first three kinds, at random lengths and types. */
    static Job random(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int rows = random.nextInt(2, 300);
        int columns = random.nextInt(2000, 9000) / rows + 9;
        Operand x = switch (random.nextInt(3)) {
            case 0 -> f32("A", rows, columns);
            case 1 -> f64("A", rows, columns);
            default -> i8("A", rows, columns);
        };
        String reducer = List.of("sum", "max", "min").get(random.nextInt(3));
        return switch ((int) (seed % 3)) {
            case 0 -> new Job("r[j, i] = A[i, j] * B[j, i] - (A[i - 1, j + 2] ?? 1)", x, f32("B", columns, rows));
            case 1 -> new Job("r[i, j] = A[i, j] - " + reducer + "(k: A[i, k] * B[i, k])", x, f32("B", rows, columns));
            default ->
                new Job(
                        "r[i, j] = A[i, j] + %s(a in -1..%d, b in -1..%d: (A[i + a, j + b] ?? 2) * (a - b))"
                                .formatted(reducer, random.nextInt(9), random.nextInt(3)),
                        x);
        };
    }
}
