package org.tailfold;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.tailfold.agreement.RandomFormulas;

/** Many virtual machines hide the processor's fused multiply-add. */
class WithoutFmaTest {
    private static final List<String> NO_FMA = List.of("-XX:-UseFMA", "-Dtailfold.cpu.vectorize=always");

    @Test
    void kernelsDoNotCallTheJdksSlowStandIn() throws IOException, InterruptedException {
        assertThat(printed(WithoutFmaTest.class)).contains("sin(", "exp(").doesNotContain("fma(");
    }

    @Test
    @Tag("soak")
    void randomFormulasAgree() throws IOException, InterruptedException {
        assertThat(printed(RandomFormulas.class, "cpu", "5000", "80")).contains("80 passed, 0 failed");
    }

    private static String printed(Class<?> main, String... arguments) throws IOException, InterruptedException {
        List<String> words = new ArrayList<>(NO_FMA);
        words.add(main.getName());
        words.addAll(List.of(arguments));
        return ChildJvm.start(Map.of(), words).assertSucceeds();
    }

    /** Prints kernels that have polynomials, contracted products and reducers' own arithmetic. */
    public static void main(String[] arguments) {
        Program program = Program.compile("""
                s = sum(i in 0..2000000: sin(i * 0.001) + exp(-i)); v = var(i: x[i] * x[i] + 1)
                w[t in 0..<99] = sum(i: x[i] * log(x[i]) * cos(x[i] * t))
                """);
        try (Engine engine = Engine.open(Device.cpu())) {
            System.out.println(
                    engine.plan(program, Map.of("x", Tensor.of(new float[999]))).source());
        }
    }
}
