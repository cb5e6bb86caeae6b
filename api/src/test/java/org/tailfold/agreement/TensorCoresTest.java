package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.tailfold.agreement.Operand.f32;
import static org.tailfold.agreement.Operand.f64;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.tailfold.MathMode;
import org.tailfold.Options;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** A card of one unit expands even small squares. A real one without f64 tensor cores takes these as plain tiles. */
class TensorCoresTest {
    static final String SIMULATED = "simulated-cuda simulated.tensorCores=true simulated.units=1";

    static final List<String> SETUPS = List.of(SIMULATED, "cuda gpu.units=1");

    private static final String PRODUCT = "C[i, j] = sum(k: A[i, k] * B[k, j])";
    private static final String DISTANCE = "sum(k: (x[i, k] - y[j, k])^2)";

    static final List<Job> JOBS = List.of(
            new Job(PRODUCT, f32("A", 132, 24), f32("B", 24, 72)),
            new Job(PRODUCT, f32("A", 37, 19).with(Float.NaN, 18).with(Float.POSITIVE_INFINITY, 37), f32("B", 19, 67)),
            new Job(PRODUCT, f64("A", 17, 1301), f64("B", 18, 1301).viewed(Tensor::transpose)),
            new Job(
                    "C[b, j, i] = mean(k if w[k] < 3: A[b, i, k] * B[k, j] * w[k] * 2) + i",
                    f32("A", 2, 21, 33),
                    f32("B", 33, 18),
                    f32("w", 33).with(Float.NaN, 7)),
            new Job(
                    "C[i, j] = sum(k: A[i, k] * B[j, k]) - sum(k: abs(A[i, k]) * B[j, k])",
                    f32("A", 35, 20),
                    f32("B", 40, 20)),
            new Job(
                    "r[i] = argmax(j: sum(k: x[i, k] * y[k, j]) - c[j])",
                    f64("x", 18, 30),
                    f64("y", 30, 200),
                    f64("c", 200)),
            new Job(PRODUCT, Operand.c64("A", 37, 19), Operand.c64("B", 19, 67)),
            new Job(PRODUCT, Operand.c128("A", 37, 19), Operand.c128("B", 19, 67)),
            new Job("C[i, j] = mean(k if k % 3 > 0: A[i, k] * conj(A[j, k]))", Operand.c128("A", 17, 1301)),
            new Job(
                    "r[i] = max(j: real(sum(k: A[i, k] * conj(B[j, k]))))",
                    Operand.c128("A", 18, 30),
                    Operand.c128("B", 90, 30)),
            // Points that coincide, and special ones, are summed as written.
            new Job(
                    "D[i, j] = sum(k: (x[i, k] - x[j, k])^2)",
                    f32("x", 130, 17)
                            .with(Float.NaN, 20)
                            .with(Float.POSITIVE_INFINITY, 40, 57)
                            .with(Float.NEGATIVE_INFINITY, 74)),
            new Job("r[i] = count(j in 0..<140: sum(k if k != 3: (y[j % 70, k] - y[i, k])^2) == 0)", f32("y", 99, 20)),
            new Job("r[b, i] = argmin(j: sum(k: (x[b, i, k] - y[j, k])^2))", f32("x", 2, 33, 31), f32("y", 131, 31)),
            new Job("D[i, j] = mean(k: (x[i, k] * 2.0^60 - y[j, k] * 2.0^60)^2)", f32("x", 70, 64), f32("y", 70, 64)),
            new Job("D[i, j] = " + DISTANCE, f32("x", 16, 1100), f32("y", 17, 1100)));

    @ParameterizedTest
    @FieldSource("SETUPS")
    void aDeviceAgrees(String setup) {
        Engines.with(setup, engine -> assertThat(Job.differences(engine, JOBS)).isEmpty());
    }

    @ParameterizedTest
    @FieldSource("SETUPS")
    void randomContractionsAgree(String setup) {
        List<String> failures = new ArrayList<>();
        Engines.with(setup, engine -> RandomTiles.compare(engine, 5000, 30, failures::add));
        assertThat(failures).isEmpty();
    }

    @Test
    void onlyExactSumsStayOffThem() {
        for (MathMode math : List.of(MathMode.ACCURATE, MathMode.EXACT)) {
            Engines.with(
                    SIMULATED,
                    Options.defaults().withMath(math),
                    engine -> assertThat(JOBS)
                            .allMatch(job -> engine.plan(job.program(), job.bindings())
                                            .explain()
                                            .contains("tensor cores 8")
                                    == (math == MathMode.ACCURATE)));
        }
    }

    /** Clusters far from each other and from 0, whose own points lie at every distance down to one ulp. */
    @ParameterizedTest
    @FieldSource("SETUPS")
    void anExpandedSquareKeepsItsBound(String setup) {
        int count = 96;
        int length = 32;
        SplittableRandom random = new SplittableRandom(1);
        Engines.with(setup, engine -> {
            for (float scale : new float[] {1, 1e-12f, 1e12f}) {
                float[] x = new float[count * length];
                for (int at = 0; at < x.length; at++) {
                    int point = at / length;
                    x[at] = scale
                            * (float) ((point % 7 > 1 ? 1000 : 9000 * (point % 7) + 0.001)
                                    + Math.scalb(random.nextDouble(), -point / 6));
                }
                Tensor points = Tensor.of(x, count, length);
                try (Results results =
                        engine.run(Program.compile("D[i, j] = " + DISTANCE), Map.of("x", points, "y", points))) {
                    double[] actual = results.get("D").toDoubleArray();
                    for (int pair = 0; pair < actual.length; pair++) {
                        double exact = 0;
                        for (int k = 0; k < length; k++) {
                            exact += Math.pow(x[pair / count * length + k] - x[pair % count * length + k], 2);
                        }
                        assertThat(actual[pair]).isCloseTo(exact, within(2e-6 * exact));
                    }
                }
            }
        });
    }
}
