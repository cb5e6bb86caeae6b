package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;

class StrategiesTest {
    static final List<String> SETUPS = Engines.cardsAnd("cpu", "cpu cpu.vectorize=always");

    @ParameterizedTest
    @FieldSource("SETUPS")
    void eachStrategyIsChosenAndAgrees(String setup) {
        Engines.with(
                setup,
                engine -> assertThat(
                                StrategyTable.JOBS.stream().flatMap(job -> Strategies.faults(engine, job).stream()))
                        .isEmpty());
    }

    /** Shuffles and the last block's merge must also work when a launch's groups come a few at a time. */
    @Test
    void slicesAgree() {
        Engines.with(
                Engines.SLICED_CUDA,
                engine ->
                        assertThat(Job.differences(engine, StrategyTable.JOBS)).isEmpty());
    }

    /** Each size takes every n-th job, since compiling them, or simulating a few threads at a time, is slow. */
    @ParameterizedTest
    @CsvSource({
        "simulated-cuda, 64, 0, 3",
        "simulated-cuda, 8, 1, 3",
        "simulated-opencl, 8, 2, 3",
        "simulated-opencl, 1, 0, 3",
        "opencl, 64, 0, 9",
        "cuda, 64, 0, 3",
        "cuda, 32, 1, 3",
        "cuda, 8, 2, 3"
    })
    void smallerGroupsAgree(String device, int size, int firstJob, int stride) {
        List<Job> jobs = IntStream.range(0, StrategyTable.JOBS.size())
                .filter(at -> at % stride == firstJob)
                .mapToObj(StrategyTable.JOBS::get)
                .toList();
        Engines.with(device + " gpu.largestGroup=" + size, engine -> {
            Job first = jobs.getFirst();
            assertThat(engine.plan(first.program(), first.bindings()).source())
                    .containsAnyOf("__launch_bounds__(" + size + ")", "reqd_work_group_size(" + size + ",");
            assertThat(Job.differences(engine, jobs)).isEmpty();
        });
    }

    @ParameterizedTest
    @CsvSource({"opencl, 64, 3, 9", "opencl, 64, 6, 9", "opencl, 8, 1, 3", "opencl, 1, 2, 3"})
    @Tag("soak")
    void smallerGroupsAgreeThroughOpenCl(String device, int size, int firstJob, int stride) {
        smallerGroupsAgree(device, size, firstJob, stride);
    }
}
