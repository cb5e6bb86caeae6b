package org.tailfold.agreement;

import static org.tailfold.agreement.Operand.f32;
import static org.tailfold.agreement.Operand.f64;
import static org.tailfold.agreement.Operand.i8;

import java.util.List;
import java.util.stream.Stream;
import org.tailfold.Tensor;

/** Contractions that must get register tiles: every layout, with sizes on and off the tiles' edges. */
final class TileTable {
    private static final String PRODUCT = "C[i, j] = sum(k: A[i, k] * B[k, j])";
    private static final String DISTANCE = "sum(k: (x[i, k] - y[j, k])^2)";
    private static final double MOMENT = 2 * Precision.F32.moment;

    static final List<Job> JOBS = Stream.concat(
                    products().map(job -> job.cpu("k: serial, staged").gpu("i: grid / j: grid / k: serial")),
                    reducedAgain()
                            .map(job -> job.cpu("j: serial / i: grid, lanes / k: serial, staged")
                                    .gpu("i: grid / j: serial / k: serial")))
            .toList();

    private TileTable() {}

    private static Stream<Job> products() {
        return Stream.of(
                new Job(PRODUCT, f32("A", 132, 48), f32("B", 48, 136)),
                new Job(PRODUCT, f32("A", 197, 19), f32("B", 19, 259)),
                new Job(
                        PRODUCT,
                        f32("A", 300, 36).viewed(Tensor::transpose),
                        f32("B", 20, 300).viewed(Tensor::transpose)),
                new Job(PRODUCT, f32("A", 9, 2308), f32("B", 2308, 11)),
                new Job(
                        PRODUCT,
                        f32("A", 35, 42).viewed(a -> a.slice(1, 1, 41)),
                        f32("B", 40, 90).viewed(b -> b.slice(1, 1, 89, 2))),
                new Job(PRODUCT, f64("A", 37, 301), f64("B", 301, 34)),
                new Job(PRODUCT, i8("A", 33, 270), i8("B", 270, 24)),
                new Job(
                        PRODUCT,
                        f32("A", 20, 300)
                                .with(Float.POSITIVE_INFINITY, 5, 640)
                                .with(Float.NEGATIVE_INFINITY, 299)
                                .with(Float.NaN, 1000),
                        f32("B", 300, 17)),
                // The total passes what an f32 holds, and the mean does not.
                new Job(
                        "C[i, j] = mean(k: abs(A[i, k] * 2^60) * abs(B[k, j] * 2^60))",
                        f32("A", 9, 512),
                        f32("B", 512, 9)),
                new Job(
                        "C[b, i, j] = max(sum(k: A[b, i, k] * B[b, j, k] * w[k]) + c[j], 0)",
                        f32("A", 3, 21, 33),
                        f32("B", 3, 18, 33),
                        f32("w", 33),
                        f32("c", 18)),
                new Job("C[i, j] = min(k: A[i, k] + B[k, j])", f32("A", 70, 40).with(Float.NaN, 45), f32("B", 40, 68)),
                new Job(
                        "C[i, j] = argmax(k if A[i, k] < B[j, k]+ 3: A[i, k] * B[j, k]); n[i, j] = count(k: A[i, k] == B[j, k] and k < i + j)",
                        f32("A", 17, 290),
                        f32("B", 12, 290)),
                new Job(
                        "C[i, j] = sum(k: abs(A[i, k] - A[j, k]) * s[j] * M[i, j])",
                        f32("A", 40, 21),
                        f32("s", 40),
                        f32("M", 40, 40)),
                new Job(
                        "C[i, j in 0..<23] = sum(k in 0..<30: (A[at[i], k] ?? 1) * (B[k + 3, j] ?? 2))",
                        f32("A", 9, 30),
                        i8("at", 31),
                        f32("B", 25, 23)),
                new Job("C[i, j] = cov(k: A[i, k] + 100, A[j, k])", f32("A", 19, 130)).within(MOMENT),
                new Job(
                                "C[i, j] = sum(k: sin(A[i, k] * B[j, k]))",
                                f32("A", 24, 50).with(0x1p90f, 77),
                                f32("B", 18, 50))
                        .within(50 * (Precision.F32.relativeError("sin") + Precision.F32.sum)),
                new Job(
                        "C[b in 0..2, i, j] = sum(k in 0..<n[b] * 2: A[i, k] * A[j, k])",
                        Operand.of("n", Tensor.of(new byte[] {0, 37, 120})),
                        f32("A", 12, 254)));
    }

    private static Stream<Job> reducedAgain() {
        return Stream.of(
                new Job("r[i] = min(j: " + DISTANCE + ")", f32("x", 140, 32), f32("y", 264, 32)),
                new Job(
                        "r[i] = argmin(j if j != i: " + DISTANCE + "); m[i] = max(j: " + DISTANCE + ")",
                        f32("x", 37, 13),
                        f32("y", 203, 13)),
                new Job("r[i] = sum(j: " + DISTANCE + " * b[j])", f32("x", 9, 9), f32("y", 2101, 9), f32("b", 2101)),
                new Job(
                        "r[i] = max(j: sum(k: x[i, k] * y[k, j]) - c[i])",
                        f64("x", 18, 300),
                        f64("y", 300, 20),
                        f64("c", 18)),
                new Job(
                                "r[b, i] = logsumexp(j: sum(k: x[b, i, k] * y[b, j, k]) / 64)",
                                f32("x", 2, 21, 24),
                                f32("y", 2, 99, 24))
                        .within(Precision.F32.sum + 16 * Precision.F32.relativeError("log")),
                new Job("r = max(i, j: sum(k: abs(x[i, k] - y[j, k])))", f32("x", 30, 20), f32("y", 50, 20)));
    }
}
