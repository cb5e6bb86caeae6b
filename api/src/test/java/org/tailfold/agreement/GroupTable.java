package org.tailfold.agreement;

import static org.tailfold.agreement.Operand.f32;
import static org.tailfold.agreement.Operand.i8;

import java.util.List;
import java.util.stream.Stream;

/** Formulas whose terms are grouped by a key. */
final class GroupTable {
    private static final String GROUPED = "Schedule: group by";

    static final List<Job> JOBS = Stream.of(
                    new Job("r[b in -20..20] = count(i: k[i] == b)", i8("k", 4099)),
                    new Job(
                            "r[b in -9..30 by 3] = sum(i if k[i] + 1 == b and x[i] > 0: x[i] * x[i] + b)",
                            i8("k", 1031),
                            f32("x", 1031)),
                    new Job(
                            "r[b in 0..<1009] = any(i in 0..<3000: (i * i) % 1009 == b); s[b in 0..<1009] = max(i in 0..<3000 if (i * i) % 1009 == b: f32(i))"),
                    new Job(
                            "r[b in -8..8] = count(i: floor(4 * x[i]) == b)",
                            f32("x", 2051).with(Float.NaN, 7).with(1e30f, 9)),
                    new Job(
                            "r[j, b in 0..9] = sum(i if b == (i + k[i]) % 10: M[i, j])",
                            i8("k", 257), f32("M", 257, 5)),
                    new Job("r[b in -20..20] = sum(i if k[i] == b: f32(1.5))", i8("k", 1031)),
                    new Job("r[b in 0..9] = argmax(i if i % 10 == b: x[i])", f32("x", 1031)),
                    new Job("r[b in 0..11] = var(i if i % 10 == b: x[i])", f32("x", 1031))
                            .within(2 * Precision.F32.moment),
                    new Job("r[b in 0..9] = prod(i if i % 10 == b: sign(x[i]))", f32("x", 1031)),
                    new Job("r[b in 0..<131] = prod(i if i * i % 131 == b: sign(x[i]))", f32("x", 1031)),
                    new Job("r[i, b in -8..8] = sum(j if k[i, j] == b: x[j])", i8("k", 9, 131), f32("x", 131)),
                    new Job("r[b in -8..8, j] = sum(i if k[i, j] == b: x[i])", i8("k", 131, 37), f32("x", 131)),
                    new Job("r[b in -8..8] = max(i, j if k[i] == b: M[i, j])", i8("k", 21), f32("M", 21, 259)),
                    new Job("r[b in -4..4, j] = sum(i if k[i] == b: exp(0 * M[i, j]))", i8("k", 67), f32("M", 67, 259)),
                    new Job(
                            "r[b in -9..9, a in -2..3] = sum(i if k[i] == b and floor(2 * x[i]) == a: x[i] * a + b)",
                            i8("k", 1031),
                            f32("x", 1031)),
                    new Job(
                            "r[b in 0..8, j, a in 0..6 by 3, c in 0..1] = max(i if c == i % 2 and k[i] == a and i % 9 == b and i > a + b: M[i, j])",
                            i8("k", 517), f32("M", 517, 3)),
                    new Job("r[b in 0..15] = count(i, j in 0..<200: abs(k[i] - k[j]) == b)", i8("k", 200)),
                    new Job("r[b in 0..<150] = count(i, j in i + 1..<len(k): abs(k[i] - k[j]) == b)", i8("k", 67)),
                    new Job("r[j in 0..2, b in -70..70] = sum(i if k[i] + j == b: k[i])", i8("k", 1031)),
                    new Job(
                            "r[j in 0..1, b in -70..70] = argmax(i in -70..1000 if b == where(i <= 70, i, k[abs(i)] // 9): x[abs(i)] * j)",
                            i8("k", 1031),
                            f32("x", 1031)),
                    new Job("r[b in 0..<131] = var(i if i * i % 131 == b: x[i])", f32("x", 1031))
                            .within(2 * Precision.F32.moment))
            .map(job -> job.cpu(GROUPED).gpu(GROUPED))
            .toList();

    private GroupTable() {}
}
