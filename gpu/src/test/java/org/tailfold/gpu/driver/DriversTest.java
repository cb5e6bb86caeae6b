package org.tailfold.gpu.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.tailfold.gpu.driver.Checks.refused;

import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.tailfold.compiler.error.Problem;
import org.tailfold.gpu.cuda.Cuda;
import org.tailfold.gpu.opencl.OpenCl;

final class DriversTest {
    @TestFactory
    Stream<DynamicTest> cuda() {
        return checks(DriversTest::cudaOrSkip);
    }

    @TestFactory
    Stream<DynamicTest> openCl() {
        return checks(DriversTest::openClOrSkip);
    }

    @Test
    void aMissingDeviceIsNamed() {
        assertThat(refused(Problem.Kind.NO_DEVICE, () -> Cuda.open(99))).hasMessageContaining("cuda:99");
        assertThat(refused(Problem.Kind.NO_DEVICE, () -> OpenCl.open(-1))).hasMessageContaining("opencl:-1");
    }

    @Test
    void aListingHasDevicesOrAReason() {
        assertThat(Stream.of(Cuda.list(), OpenCl.list()))
                .allMatch(listing ->
                        listing.devices().isEmpty() == listing.whyMissing().isPresent());
    }

    @Test
    void propertiesLowerTheLimits() {
        System.setProperty("tailfold.gpu.largestGroup", "16");
        System.setProperty("tailfold.gpu.largestAllocation", "1000");
        try (Gpu gpu = openClOrSkip()) {
            assertThat(gpu.limits().largestGroup()).isEqualTo(16);
            assertThat(CheckKernels.affine(gpu).largestGroup()).isEqualTo(16);
            assertThat(gpu.allocate(1000).bytes()).isEqualTo(1000);
            refused(Problem.Kind.MEMORY, () -> gpu.allocate(1001));
        } finally {
            System.clearProperty("tailfold.gpu.largestGroup");
            System.clearProperty("tailfold.gpu.largestAllocation");
        }
    }

    /** With PoCL's own handler in place, the division would give a number. */
    @Test
    void theJvmKeepsItsSignalHandlers() {
        try (Gpu gpu = openClOrSkip()) {
            CheckKernels.affine(gpu).close();
            int zero = Integer.parseInt("0");
            Checks.thrown(ArithmeticException.class, () -> gpu.allocate(1 / zero));
        }
    }

    private static Stream<DynamicTest> checks(Supplier<Gpu> open) {
        return new DriverCheck(open)
                .checks().entrySet().stream()
                        .map(check -> DynamicTest.dynamicTest(check.getKey(), check.getValue()::run));
    }

    private static Gpu cudaOrSkip() {
        return openOrSkip(Cuda::open, Assumptions::abort);
    }

    private static Gpu openClOrSkip() {
        return openOrSkip(OpenCl::open, Skips::outsideCi);
    }

    private static Gpu openOrSkip(IntFunction<Gpu> open, Consumer<String> skip) {
        try {
            return open.apply(0);
        } catch (Problem problem) {
            if (problem.kind() == Problem.Kind.NO_DEVICE) {
                skip.accept(String.valueOf(problem.getMessage()));
            }
            throw problem;
        }
    }
}
