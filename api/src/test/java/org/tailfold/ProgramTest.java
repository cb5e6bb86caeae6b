package org.tailfold;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ProgramTest {
    @Test
    void listsItsNames() {
        Program program = Program.compile("param k = 2\nlet y[i] = k * x[i] * w[i]\nb = sum(i: y[i]); a = pi * b");
        assertThat(program.inputs()).containsExactly("x", "w");
        assertThat(program.params()).containsExactly("k");
        assertThat(program.outputs()).containsExactly("b", "a");
    }

    @Test
    void anErrorCarriesItsPlace() {
        assertThatThrownBy(() -> Program.compile("a = 1\nb = 2 + * 3", "job.fold"))
                .isInstanceOfSatisfying(FormulaException.class, error -> {
                    assertThat(error.line()).hasValue(2);
                    assertThat(error.column()).hasValue(9);
                    assertThat(error.getMessage())
                            .startsWith("job.fold:2:9: " + error.reason() + "\nb = 2 + * 3\n        ^");
                });
    }

    @Test
    void nestingPastTheLimitIsAnErrorAndNoStackOverflow() {
        assertThatThrownBy(() -> Program.compile("a = " + "(".repeat(100_000) + "1" + ")".repeat(100_000)))
                .isInstanceOf(FormulaException.class);
    }

    @Test
    void aDeepFormulaRunsFromASmallStack() throws InterruptedException {
        List<Double> sums = new ArrayList<>();
        Runnable run = () -> {
            Program program = Program.compile("a = x" + " + x".repeat(9_999));
            try (Engine engine = Engine.open(Device.reference());
                    Results results = engine.run(program, Map.of("x", 1))) {
                sums.add(results.get("a").getDouble());
            }
        };
        Thread.ofPlatform().stackSize(256 << 10).start(run).join();
        assertThat(sums).containsExactly(10_000.0);
    }

    @Test
    void aGradientRunsAgainFromASmallStack() throws InterruptedException {
        List<Double> slopes = new ArrayList<>();
        Runnable run = () -> {
            try (Engine engine = Engine.open(Device.reference())) {
                for (int terms : List.of(1, 1, 2_000, 2_000)) {
                    Program program = Program.compile("a = grad(x" + " + x^2".repeat(terms) + ", x)");
                    try (Results results = engine.run(program, Map.of("x", 0.5))) {
                        slopes.add(results.get("a").getDouble());
                    }
                }
            }
        };
        Thread.ofPlatform().stackSize(256 << 10).start(run).join();
        assertThat(slopes).containsExactly(2.0, 2.0, 2_001.0, 2_001.0);
    }

    @Test
    void aPullbackWeighsEachOutputByItsCotangent() {
        Program program = Program.compile("y[i in 1..3 by 2] = s * x[i]^2 / len(n); z = sqrt(-s)");
        Pullback pullback = program.pullback(List.of("y"), List.of("s", "x"));
        Tensor x = Tensor.of(new double[] {1, 2, 3, 4});
        Map<String, Object> bindings =
                Map.of("s", 2, "x", x, "n", x, pullback.cotangents().getFirst(), Tensor.of(new double[] {1, 10}));
        try (Engine engine = Engine.open(Device.reference());
                Results results = engine.run(pullback.program(), bindings)) {
            assertThat(results.get(results.names().getFirst()).getDouble()).isEqualTo(41);
            assertThat(results.get(results.names().getLast()).toDoubleArray()).containsExactly(0, 2, 0, 40);
        }
        assertThatThrownBy(() -> program.pullback(List.of("y"), List.of("n")))
                .isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> program.pullback(List.of("x"), List.of("x")))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void anOutlineSaysWhatDecidesShapes() {
        Outline outline = Program.compile(
                        "let top = max(i: g[i]); let m[i] = M[0, i] / len(n); h[b in 0..top + len(M)] = b; y[i] = m[i]")
                .outline();
        assertThat(outline.read()).containsOnly("g", "M");
        assertThat(outline.deciding()).containsOnly("g");
        assertThat(outline.axes()).containsOnlyKeys("y");
        assertThat(outline.axes().get("y"))
                .extracting(source -> List.of(source.input(), source.axis(), source.subscripts()))
                .containsExactly(List.of("M", 1, 2));
    }
}
