package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StrategiesTest {
    @ParameterizedTest
    @ValueSource(strings = {"cpu", "cpu cpu.vectorize=always", "opencl", "cuda"})
    void eachStrategyIsChosenAndAgrees(String setup) {
        Engines.with(
                setup,
                engine -> assertThat(
                                StrategyTable.JOBS.stream().flatMap(job -> Strategies.faults(engine, job).stream()))
                        .isEmpty());
    }

    /** Each size takes every n-th job, since compiling them is slow. */
    @ParameterizedTest
    @CsvSource({
        "opencl, 64, 0, 7",
        "opencl, 8, 2, 7",
        "opencl, 1, 4, 7",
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
            assertThat(engine.plan(first.program(), first.bindings()).explain()).contains("of " + size + " threads");
            assertThat(Job.differences(engine, jobs)).isEmpty();
        });
    }
}
