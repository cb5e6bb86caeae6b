package org.tailfold.gpu.opencl;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class OpenClDeviceTest {
    @Test
    void exactMathNeedsDenormalsAndCorrectRounding() {
        // CL_FP_DENORM is the lowest bit of these, and CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT the highest.
        assertThat(OpenClDevice.whyInexact(0b1011_1111)).isEmpty();
        assertThat(OpenClDevice.whyInexact(0b1011_1110).orElseThrow()).contains("denormals");
        assertThat(OpenClDevice.whyInexact(0b0011_1111).orElseThrow()).contains("division and square roots");
    }
}
