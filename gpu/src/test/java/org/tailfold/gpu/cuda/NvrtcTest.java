package org.tailfold.gpu.cuda;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.tailfold.compiler.error.Problem;
import org.tailfold.gpu.driver.Skips;

final class NvrtcTest {
    private static final int FUTURE_CARD = 990;
    private static final String KERNEL =
            "extern \"C\" __global__ void k(float *x) { x[0] = sqrtf(x[1] * x[2] + x[3]) / x[4]; }";

    @Test
    void aKnownCardGetsACubin() {
        assertThat(text(nvrtc().compile(KERNEL, 90))).startsWith("\177ELF");
    }

    @Test
    void aNewerCardGetsPtxWithIeeeArithmetic() {
        assertThat(text(nvrtc().compile(KERNEL, FUTURE_CARD)))
                .contains("mul.rn.f32", "add.rn.f32", "sqrt.rn.f32", "div.rn.f32")
                .doesNotContain("fma.", ".ftz")
                .endsWith("\0");
    }

    @Test
    void anErrorCarriesTheLog() {
        Nvrtc nvrtc = nvrtc();
        assertThatThrownBy(() -> nvrtc.compile("__global__ void k() { unheardOf = 1; }", 90))
                .isInstanceOf(Problem.class)
                .hasMessageContaining("unheardOf");
    }

    @Test
    void tooManyParametersAreTheFormulasFault() {
        Nvrtc nvrtc = nvrtc();
        String source = "__global__ void k(" + "double, ".repeat(5000) + "double *x) { x[0] = 1; }";
        assertThatThrownBy(() -> nvrtc.compile(source, 90))
                .isInstanceOfSatisfying(
                        Problem.class, problem -> assertThat(problem.kind()).isEqualTo(Problem.Kind.FORMULA))
                .hasMessageContaining("too large for CUDA");
    }

    @Test
    void theCachesKeyHoldsTheCardTheSourceTheOptionsAndTheLibrary() {
        Nvrtc nvrtc = nvrtc();
        assertThat(nvrtc.cacheKey("a", 90))
                .isNotIn(nvrtc.cacheKey("a", 80), nvrtc.cacheKey("b", 90))
                .contains("--fmad=false", "nvrtc");
    }

    @Test
    void threadsCompileAtOnce() {
        Nvrtc nvrtc = nvrtc();
        List<String> results = IntStream.range(0, 4)
                .parallel()
                .mapToObj(i -> text(nvrtc.compile(KERNEL.replace(" k(", " kernel" + i + "("), 80)))
                .toList();
        for (int i = 0; i < results.size(); i++) {
            assertThat(results.get(i)).contains("kernel" + i);
        }
    }

    @Test
    void aDeepExpressionDoesNotOverflowTheStack() {
        String deep = "(x[1] + ".repeat(2000) + "x[2]" + ")".repeat(2000);
        assertThat(nvrtc().compile("extern \"C\" __global__ void k(float *x) { x[0] = " + deep + "; }", FUTURE_CARD))
                .isNotEmpty();
    }

    private static Nvrtc nvrtc() {
        if (Nvrtc.find().isEmpty()) {
            Skips.outsideCi(Nvrtc.howToGet());
        }
        return Nvrtc.find().orElseThrow();
    }

    private static String text(byte[] binary) {
        return new String(binary, US_ASCII);
    }
}
