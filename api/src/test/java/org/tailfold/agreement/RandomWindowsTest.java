package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tailfold.Tensor;

class RandomWindowsTest {
    @ParameterizedTest
    @CsvSource({
        "cpu, 0, 60",
        "cpu cpu.vectorize=always, 1000, 60",
        "simulated-cuda, 2000, 30",
        "simulated-opencl, 2030, 15",
        Engines.SLICED_CUDA + ", 2045, 15",
        "cuda, 2000, 30"
    })
    void aDeviceAgrees(String setup, long firstSeed, int count) {
        List<String> failures = new ArrayList<>();
        Engines.with(setup, engine -> RandomWindows.compare(engine, firstSeed, count, failures::add));
        assertThat(failures).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "cpu, 60, 60",
        "cpu cpu.vectorize=always, 1060, 60",
        "opencl, 2000, 30",
        "simulated-cuda, 3000, 30",
        "simulated-opencl gpu.largestGroup=8, 3030, 15"
    })
    @Tag("soak")
    void moreWindowsAgree(String setup, long firstSeed, int count) {
        aDeviceAgrees(setup, firstSeed, count);
    }

    @Test
    void eachWindowHasItsOwnBound() {
        Tensor expected = Tensor.of(new double[] {1e20, 1});
        Tensor bounds = Tensor.of(new double[] {1e7, 1e-13});
        assertThat(RandomWindows.difference(expected, Tensor.of(new double[] {1e20 + 1e6, 1}), bounds))
                .isEmpty();
        assertThat(RandomWindows.difference(expected, Tensor.of(new double[] {1e20, 1 + 1e-12}), bounds))
                .isPresent();
    }
}
