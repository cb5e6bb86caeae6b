package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tailfold.Tensor;

class RandomWindowsTest {
    @ParameterizedTest
    @CsvSource({"cpu, 0, 120", "cpu cpu.vectorize=always, 1000, 120", "opencl, 2000, 12", "cuda, 2000, 30"})
    void aDeviceAgrees(String setup, long firstSeed, int count) {
        List<String> failures = new ArrayList<>();
        Engines.with(setup, engine -> RandomWindows.compare(engine, firstSeed, count, failures::add));
        assertThat(failures).isEmpty();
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
