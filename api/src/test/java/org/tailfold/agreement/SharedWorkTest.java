package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.tailfold.agreement.Operand.f32;
import static org.tailfold.agreement.Operand.f64;
import static org.tailfold.agreement.Operand.i8;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.tailfold.Device;
import org.tailfold.Engine;
import org.tailfold.Options;
import org.tailfold.Plan;
import org.tailfold.Program;
import org.tailfold.Tensor;

/** Factors that an output axis shares, and matrices of moments. */
class SharedWorkTest {
    static final List<String> SETUPS = Engines.cardsAnd("cpu", "cpu cpu.vectorize=always", TensorCoresTest.SIMULATED);

    private static final String DISTANCE = "sum(d: (x[i, d] - y[j, d])^2)";
    private static final String ATTENTION = """
            let s[i, j] = sum(d: q[i, d] * k[j, d]) / 64
            let z[i] = logsumexp(j: s[i, j])
            o[i, e] = sum(j: exp(s[i, j] - z[i]) * v[j, e])""";

    private static final List<Job> IN_REGISTERS = List.of(
            new Job(
                    "a[i, e] = sum(j: " + DISTANCE + "^2 * b[j, e])",
                    f64("x", 130, 3),
                    f64("y", 77, 3),
                    f64("b", 77, 5)),
            new Job(
                    "a[e, i] = sum(j if j != i: abs(" + DISTANCE + " - 9) * b[e, j]) + e",
                    f32("x", 99, 3),
                    f32("y", 70, 3),
                    f32("b", 16, 70)),
            new Job(
                    "a[i, e] = argmax(j: " + DISTANCE + " * b[j, e])",
                    f32("x", 20, 12),
                    f32("y", 50, 12),
                    f32("b", 50, 3)),
            new Job("a[i, e] = sum(j: A[i, j] * b[j, e])", f32("A", 9, 3001), f32("b", 3001, 3)),
            new Job("a[i, e] = sum(j: A[i, j] // (b[j, e] - 1))", i8("A", 9, 301), i8("b", 301, 3)).failing(),
            new Job(
                            "F[i, e] = sum(j: m[j] * (y[j, e] - x[i, e]) / (1 + " + DISTANCE + ")^1.5)",
                            f32("x", 100, 3),
                            f32("y", 90, 3),
                            f32("m", 90))
                    .within(90 * 4 * Precision.F32.sum),
            // The reciprocals of these divisors are 0, subnormal and infinite.
            new Job(
                    "r[i, e] = sum(j: b[j, e] * w[i] / (w[i] * 4 ^ (j % 2)))",
                    f32("b", 40, 3),
                    Operand.of("w", Tensor.of(new float[] {0x1p-140f, 0x1p118f, 0, 1, Float.POSITIVE_INFINITY}))));

    private static final List<Job> IN_BANDS = List.of(
            new Job(ATTENTION, f32("q", 150, 12), f32("k", 67, 12), f32("v", 67, 9)).within(1e-4),
            new Job("""
                    let s[b, i, j] = sum(d: q[b, i, d] * k[j, d])
                    top[b, i] = max(j: s[b, i, j])
                    let low[i, b] = min(j: s[b, i, j] - top[b, i])
                    o[b, e, i] = sum(j: (s[b, i, j] - top[b, i]) * v[j, e]) + low[i, b]""", f64("q", 3, 23, 9), f64("k", 50, 9), f64("v", 50, 6)),
            // Here a row needs another row's result.
            new Job("""
                    let s[i, j] = sum(d: q[i, d] * k[j, d]); let top[i] = max(j: s[i, j])
                    o[i, e] = sum(j: (s[i, j] - top[89 - i]) * v[j, e])""", f32("q", 90, 10), f32("k", 64, 10), f32("v", 64, 8)),
            new Job(
                    "a[i, e] = min(j if b[j, e] > 0: " + DISTANCE + " + i)",
                    f32("x", 131, 10).with(Float.NaN, 30),
                    f32("y", 45, 10),
                    f32("b", 45, 18)));

    private static final List<Job> MOMENTS = List.of(
            new Job("C[a, b] = cov(t: x[a, t] + 2^20, x[b, t] + 2^20)", f32("x", 19, 530)).within(2e-4),
            new Job("C[a, b] = corr(t: y[t, b] * 2.0^-100, x[a, t] * 2.0^100)", f32("x", 33, 130), f32("y", 130, 35))
                    .within(Precision.F32.moment),
            new Job("C[n, a, b] = corr(t if w[t] > 0: x[n, a, t] + 2^45, x[n, b, t])", f64("x", 2, 9, 99), f32("w", 99))
                    .within(Precision.F64.moment),
            new Job(
                            "C[a, b] = corr(t: x[a, t] * (a % 5), x[b, t])",
                            f32("x", 12, 40).with(Float.NaN, 45).with(Float.POSITIVE_INFINITY, 130))
                    .within(Precision.F32.moment),
            new Job("C[a, b] = cov(t if t > 38: x[a, t], x[b, t])", f32("x", 12, 40)),
            new Job("best[a] = max(b if b != a: corr(t: x[a, t], x[b, t]))", i8("x", 21, 70))
                    .within(Precision.F64.moment));

    @ParameterizedTest
    @FieldSource("SETUPS")
    void aDeviceAgrees(String setup) {
        List<Job> jobs =
                Stream.of(IN_REGISTERS, IN_BANDS, MOMENTS).flatMap(List::stream).toList();
        Engines.with(setup, engine -> assertThat(Job.differences(engine, jobs)).isEmpty());
    }

    @ParameterizedTest
    @FieldSource("SETUPS")
    void thinBandsAgree(String setup) {
        Engines.with(setup, Options.defaults().withMemoryLimit(48 << 10), engine -> {
            Job first = IN_BANDS.getFirst();
            assertThat(engine.plan(first.program(), first.bindings()).explain()).contains(" bands.");
            assertThat(Job.differences(engine, IN_BANDS)).isEmpty();
        });
    }

    @Test
    void attentionTakesTwoProductsAndLittleMemory() {
        int n = 20_000;
        Tensor rows = Tensor.of(new float[n * 64], n, 64);
        try (Engine engine = Engine.open(Device.cpu())) {
            Plan plan = engine.plan(Program.compile(ATTENTION), Map.of("q", rows, "k", rows, "v", rows));
            assertThat(plan.explain().split("Schedule: register tile", -1)).hasSize(3);
            assertThat(plan.explain()).contains(" bands.");
            assertThat(plan.operations()).isLessThan(10.0 * 64 * n * n);
        }
    }

    @Test
    void aMatrixOfMomentsIsAPlainProduct() {
        Job job = MOMENTS.getFirst();
        try (Engine engine = Engine.open(Device.cpu())) {
            assertThat(engine.plan(job.program(), job.bindings()).explain())
                    .containsPattern("b \\(19\\); sum over t \\(530\\)\n  Schedule: register tile");
        }
    }
}
