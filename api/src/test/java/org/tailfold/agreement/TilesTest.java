package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.tailfold.agreement.Operand.f32;
import static org.tailfold.agreement.Operand.i64;
import static org.tailfold.agreement.Operand.i8;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.tailfold.MemoryException;
import org.tailfold.Options;
import org.tailfold.Tensor;

/** Host arrays that a card cannot hold at once pass through it in tiles. */
class TilesTest {
    private static final int LIMIT = 128 << 10;

    /** Each has an array of more than the limit. */
    private static final List<Job> JOBS = List.of(
            new Job("r = sum(i: x[i]); a = argmax(i: x[i])", f32("x", 100_003)),
            new Job("r[i] = sum(j: M[i, j])", f32("M", 301, 203)),
            new Job("r[j] = sum(i: M[i, j])", f32("M", 301, 203)),
            new Job("r[i] = sum(j: M[i, j])", f32("M", 301, 203).viewed(Tensor::transpose)),
            new Job(
                    "r[i] = sum(j: M[i, j])",
                    f32("M", 7, 60_001).viewed(m -> m.slice(0, 1, 7, 2).slice(1, 2, 60_001, 3))),
            new Job("v[j] = var(i: M[i, j])", f32("M", 20_001, 3)).within(2 * Precision.F32.moment),
            new Job("r[t in 0..<500] = sum(k in -2..150: x[100 * t + k] ?? 3)", f32("x", 50_001)),
            new Job("r = sum(i: 100 // v[i])", i64("v", 1, 40_001)),
            new Job("r = sum(i: 100 // (i - 40000) + v[i])", i64("v", 1, 40_001)).failing());

    /** Their outputs pass the limit too, which only a card's largest allocation allows. */
    private static final List<Job> LARGE_OUTPUTS = List.of(
            new Job("r[i] = x[i] - (x[i - 1] ?? 5)", f32("x", 100_003)),
            new Job("r[j, i] = M[i, j] + v[j]", f32("M", 301, 203), f32("v", 203)),
            new Job("s[i] = sum(j: M[i, j]); r[i] = s[i] - (s[i + 1] ?? 0)", i8("M", 20_001, 10)));

    @ParameterizedTest
    @FieldSource("org.tailfold.agreement.Engines#CARDS")
    void arraysPastTheMemoryLimit(String device) {
        Engines.with(
                device,
                Options.defaults().withMemoryLimit(LIMIT),
                engine -> assertThat(Job.differences(engine, JOBS)).isEmpty());
    }

    @ParameterizedTest
    @FieldSource("org.tailfold.agreement.Engines#CARDS")
    void arraysPastTheLargestAllocation(String device) {
        Engines.with(device + " gpu.largestAllocation=" + LIMIT / 2, engine -> {
            assertThat(Job.differences(engine, JOBS)).isEmpty();
            assertThat(Job.differences(engine, LARGE_OUTPUTS)).isEmpty();
        });
    }

    @ParameterizedTest
    @FieldSource("org.tailfold.agreement.Engines#CARDS")
    void aGatherThatNoTileCanHoldIsRefused(String device) {
        Job gather = new Job("r[i] = x[v[i]] ?? 0", f32("x", 100_003), i64("v", 1000, 50));
        Engines.with(
                device,
                Options.defaults().withMemoryLimit(LIMIT),
                engine -> assertThatThrownBy(() -> engine.run(gather.program(), gather.bindings()))
                        .isInstanceOf(MemoryException.class)
                        .hasMessageContaining("too large for the memory limit"));
    }
}
