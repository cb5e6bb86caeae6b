package org.tailfold;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** An error names the card's own limit where that, and not the memory limit, is the cause. */
class CardLimitsTest {
    private final StandInCard card = new StandInCard();

    @Test
    void theLargestAllocation() {
        card.largestAllocation = 100_000;
        Map<String, Tensor> x = Map.of("x", Tensor.of(new int[100_000]));
        try (Engine engine = card.open()) {
            for (String text : List.of("r[i] = x[x[i]]", "r = find(i: x[i] > 0)")) {
                assertThatThrownBy(() -> engine.run(Program.compile(text), x))
                        .isInstanceOf(MemoryException.class)
                        .hasMessageContaining("cuda:0, whose largest allocation is 100,000 bytes")
                        .hasMessageNotContaining("memory limit");
            }
        }
    }

    @Test
    void theBytesOfParameters() {
        card.mostParameterBytes = 16;
        Program program = Program.compile("r[i in 0..99] = sin(i * a) + sin(i * b) + sin(i * c)");
        try (Engine engine = card.open()) {
            assertThatThrownBy(() -> engine.run(program, Map.of("a", 1.5, "b", 2.5, "c", 3.5)))
                    .isInstanceOf(FormulaException.class)
                    .hasMessageContainingAll("too large for cuda:0", "bytes of parameters, and the device allows 16");
        }
    }
}
