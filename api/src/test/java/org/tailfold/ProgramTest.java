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
}
