package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.tailfold.agreement.Operand.f32;
import static org.tailfold.agreement.Operand.f64;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.tailfold.CardlessCuda;
import org.tailfold.ElementType;
import org.tailfold.Engine;
import org.tailfold.Options;
import org.tailfold.Program;
import org.tailfold.Tensor;

/** The shapes that gradients have: stages that share their terms or their pairs, and windows of windows. */
class DerivedFormsTest {
    static final List<String> SETUPS = Engines.cardsAnd("cpu", "cpu cpu.vectorize=always");

    private static final String GAUSS = """
            a[i] = sum(j: exp(-sum(d: (x[i, d] - y[j, d])^2) / 10) * b[j])
            dx[i, d] = grad(sum(n: g[n] * a[n]), x[i, d])""";
    private static final String ATTENTION = """
            let s[i, j] = sum(d: q[i, d] * k[j, d]) / 16
            let z[i] = logsumexp(j: s[i, j])
            o[i, e] = sum(j: exp(s[i, j] - z[i]) * v[j, e])
            let loss = sum(i, e: g[i, e] * o[i, e])
            dq[i, d] = grad(loss, q[i, d]); dk[j, d] = grad(loss, k[j, d]); dv[j, e] = grad(loss, v[j, e])""";
    private static final String COVARIANCE = """
            let c[lag in -L..L, t in 0..<len(y)] =
              cov(k in t - W // 2..<t - W // 2 + W if has(x[k + lag]) and has(y[k]): x[k + lag], y[k])
            let loss = sum(lag in -L..L, t: g[lag + L, t] * c[lag, t])
            dx[k] = grad(loss, x[k]); dy[k] = grad(loss, y[k])""";

    private static final List<Job> SHARING = List.of(
            new Job(GAUSS, f32("x", 70, 3), f32("y", 45, 3), f32("b", 45), f32("g", 70)).within(1e-4),
            new Job(GAUSS, f32("x", 40, 11), f32("y", 45, 11), f32("b", 45), f32("g", 40)).within(1e-4),
            new Job(ATTENTION, f32("q", 35, 9), f32("k", 35, 9), f32("v", 35, 9), f32("g", 35, 9)).within(1e-4),
            new Job("""
                    let r[i, j] = 1 + sum(d: (x[i, d] - x[j, d])^2)
                    e[i] = sum(j in 0..<i: r[i, j]^-6 - r[i, j]^-3)
                    F[i, d] = grad(sum(n: e[n]), x[i, d])""", f64("x", 50, 3)).within(1e-12),
            // The second stage has its axes in another order, and the third needs the first at other rows.
            new Job("""
                    let s[a, b, j] = sum(d: q[a, b, d] * k[j, d])
                    o[a, b, e] = sum(j: s[a, b, j]^2 * v[j, e])
                    top[b, a] = max(j: s[a, b, j])
                    p[a, b, e] = sum(j: (s[a, b, j] - o[b, a, 0]) * v[j, e])""", f64("q", 9, 9, 9), f64("k", 33, 9), f64("v", 33, 9)),
            // The divisors' reciprocals are subnormal, infinite and 0, and the last dividend is infinite.
            new Job(
                    "a[i] = sum(j: x[i, j] * 2.0^120 / 2.0^127 + x[i, j] * 2.0^-140 / 2.0^-137 + x[i, j] * 7 / -7); b[i] = sum(j: x[i, j] / 0 + x[i, j] / inf)",
                    f32("x", 3, 40).with(Float.POSITIVE_INFINITY, 119)),
            new Job("a[i] = sum(j: x[i, j] * 7 / -7 + x[i, j] * 3 / 1.5)", f64("x", 3, 40)),
            new Job("a[i] = sum(j: x[i, j] * 7 / -7)", f32("x", 3, 40).with(Float.POSITIVE_INFINITY, 119)));

    private static final List<Job> NESTED = List.of(
            new Job("param L = 4; param W = 18\n" + COVARIANCE, f32("x", 601), f32("y", 601), f32("g", 9, 601))
                    .within(1e-5),
            new Job("""
                    let m[l in 0..<8, t in 0..<len(x)] = max(k in t..<t + 17 if has(x[k - l]): x[k - l])
                    a[t in 0..<len(x)] = sum(l in 0..<8: f32(sum(u in t - 20..t: f64(w[l] * (m[l, u] ?? 1)))))""", f32("x", 530).with(Float.NaN, 300), f32("w", 8)),
            // Rows start at every alignment, and the last windows end within a pack.
            new Job(
                    "a[r, t in 0..<129] = sum(k in 0..<70: x[r, t + k] * y[r, t + k + 1])",
                    f32("x", 5, 198),
                    f32("y", 5, 199)),
            new Job("a[t in 0..<300] = sum(l in 0..<9: l * min(k in 0..<17: x[t + l + k]))", f32("x", 323)).failing(),
            new Job("a[t in 0..<300] = sum(l in 0..<9: l * min(k in 0..<17: x[t - l + k + 8]))", f32("x", 324)));

    @ParameterizedTest
    @FieldSource("SETUPS")
    void aDeviceAgrees(String setup) {
        Engines.with(setup + " windows.points=64", engine -> {
            assertThat(Job.differences(engine, SHARING)).isEmpty();
            assertThat(Job.differences(engine, NESTED)).isEmpty();
        });
    }

    @ParameterizedTest
    @FieldSource("org.tailfold.agreement.TensorCoresTest#SETUPS")
    void weightedDifferencesKeepTheirBoundOnTensorCores(String setup) {
        Operand weights = f32("A", 33, 260), x = f32("x", 33, 31), y = f32("y", 260, 31);
        List<Job> jobs = List.of(
                new Job("F[i, d] = sum(j: A[i, j] * b[j] * (y[j, d] - x[i, d]))", weights, f32("b", 260), x, y),
                new Job(
                        "F[d, i] = sum(j: A[i, j] * (x[i, d] - y[j, d]))",
                        weights,
                        x,
                        y.with(Float.POSITIVE_INFINITY, 40).with(Float.NaN, 41)),
                new Job(
                        "F[i, d] = sum(j: A[i, j] * (x[i, d] - y[j, d]))",
                        weights.with(Float.POSITIVE_INFINITY, 300),
                        x,
                        y),
                // A point's own term is 0, and its weight would swamp all others in the products.
                new Job("F[i in 0..<33, d] = sum(j: where(j == i, 2.0^70, A[i, j]) * (y[i, d] - y[j, d]))", weights, y),
                new Job(GAUSS.replace("/ 10", "/ 90"), x, y, f32("b", 260), f32("g", 33)).within(1e-4));
        Engines.with(setup, engine -> {
            jobs.forEach(
                    job -> assertThat(engine.plan(job.program(), job.bindings()).explain())
                            .contains("doubt"));
            assertThat(Job.differences(engine, jobs)).isEmpty();
        });
    }

    @Test
    void bandsAgree() {
        Engines.with("cpu windows.points=64", Options.defaults().withMemoryLimit(40 << 10), engine -> {
            Job covariance = NESTED.getFirst();
            assertThat(engine.plan(covariance.program(), covariance.bindings()).explain())
                    .contains("_interior");
            assertThat(Job.differences(engine, SHARING)).isEmpty();
            assertThat(Job.differences(engine, NESTED)).isEmpty();
        });
    }

    @Test
    void aValueAndItsGradientAreOnePass() {
        assertThat(explained(
                        GAUSS,
                        Map.of(
                                "x",
                                List.of(9000L, 3L),
                                "y",
                                List.of(9000L, 3L),
                                "b",
                                List.of(9000L),
                                "g",
                                List.of(9000L))))
                .containsOnlyOnce("Schedule: all pairs");
    }

    @Test
    void attentionAndItsGradientsTakeEightProducts() {
        List<Long> shape = List.of(9000L, 64L);
        assertThat(explained(ATTENTION, Map.of("q", shape, "k", shape, "v", shape, "g", shape))
                        .split("Schedule: register tile", -1))
                .hasSize(1 + 8);
    }

    @Test
    void theMeansOfAMovingCovarianceAreNotStoredForEachLag() {
        assertThat(explained(
                        "param L = 50; param W = 256\n" + COVARIANCE,
                        Map.of("x", List.of(50_000L), "y", List.of(50_000L), "g", List.of(101L, 50_000L))))
                .contains("_interior")
                .doesNotContainPattern("(mean|count)_\\d");
    }

    private static String explained(String text, Map<String, List<Long>> shapes) {
        try (Engine engine = CardlessCuda.open(_ -> {})) {
            Map<String, Tensor> bindings = new HashMap<>();
            shapes.forEach((name, shape) -> bindings.put(
                    name,
                    engine.allocate(
                            ElementType.F32,
                            shape.stream().mapToLong(Long::longValue).toArray())));
            String plan = engine.plan(Program.compile(text), bindings).explain();
            return plan.substring(plan.indexOf("Kernel 1"));
        }
    }
}
