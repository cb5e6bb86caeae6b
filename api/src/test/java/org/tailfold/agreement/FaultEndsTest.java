package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.tailfold.agreement.Operand.f32;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.Device;
import org.tailfold.Engine;
import org.tailfold.Tensor;

/** Reads at an offset that the data gives, whose bounds are tested at the ends of a range. */
class FaultEndsTest {
    private static final String EPOCHS = "r[b] = sum(t in 0..<40: x[at[b] + t])";
    private static final String NESTED = "r = max(t in 0..<40: sum(c: x[at[c] - 2 * t]))";

    private static final List<Job> JOBS = List.of(
            job(EPOCHS, 0, 60),
            job(EPOCHS, 0, 61).failing(),
            job(EPOCHS, -1, 3).failing(),
            job(EPOCHS.replace("0..<40", "1..<40"), Long.MAX_VALUE).failing(),
            job(NESTED, 78, 99, 80, 81, 82, 83, 84, 85, 86),
            job(NESTED, 78, 99, 80, 81, 82, 83, 84, 85, 77).failing(),
            job(NESTED, 78, 100, 80, 81, 82, 83, 84, 85, 86).failing(),
            // A filter hides the ends, or an empty range hides everything.
            job("r[b] = sum(t in 0..<40 if t % 39 != 0: x[at[b] + t])", -1, 61),
            job("r[b] = sum(t in 0..<40 if t % 39 != 0: x[at[b] + t])", -2, 61).failing(),
            job("r[b in 0..2] = sum(p in at[b]..<at[b + 1]: x[p])", 500, 3, 100, 100),
            job("r[b in 0..2] = sum(p in at[b]..<at[b + 1]: x[p])", 500, 3, 101, 100)
                    .failing(),
            job("r = sum(b, t in 0..<at[b]: x[t + 60])", -5, 40, 0),
            job("r = sum(b, t in 0..<at[b]: x[t + 60])", -5, 41, 0).failing(),
            // These lie between the ends.
            job("r[b] = sum(t in 0..<40: x[at[b] + t * (39 - t)])", 0).failing(),
            job("r[b] = sum(t in 0..<40: x[at[b] + t] + 1 // (t - at[b]))", 20).failing());

    private static Job job(String formula, long... offsets) {
        return new Job(formula, f32("x", 100), Operand.of("at", Tensor.of(offsets)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"cpu", "simulated-cuda", "cuda"})
    void aDeviceAgrees(String setup) {
        Engines.with(setup, engine -> assertThat(Job.differences(engine, JOBS)).isEmpty());
    }

    @Test
    void noFoldOverTheRangeSeeksThem() {
        try (Engine engine = Engine.open(Device.cpu())) {
            for (Job job : List.of(job(EPOCHS, 0, 60), job(NESTED.replace("max", "min"), 78, 99))) {
                assertThat(engine.plan(job.program(), job.bindings()).passes())
                        .contains("raise")
                        .doesNotContain("max(t <");
            }
        }
    }
}
