package org.tailfold;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;

/** Long launches on a small card. */
class SlicesTest {
    private static final Program SUM = Program.compile("total = sum(i: x[i])");

    private final StandInCard card = new StandInCard();

    private static Map<String, Tensor> sliced(Engine engine) {
        return Map.of("x", engine.allocate(ElementType.F32, 3_300_000_000L));
    }

    private static Map<String, Tensor> whole(Engine engine) {
        return Map.of("x", engine.allocate(ElementType.F32, 1 << 20));
    }

    @Test
    void aCancelBetweenSlicesHarmsNoLaterSum() {
        try (Engine engine = card.open()) {
            Map<String, Tensor> large = sliced(engine);
            card.atNextWait = () -> Thread.currentThread().interrupt();
            assertThatThrownBy(() -> engine.run(SUM, large)).isInstanceOf(CancellationException.class);
            assertThat(Thread.interrupted()).isTrue();
            assertThat(card.launches).hasSize(1);
            engine.run(SUM, whole(engine)).close();
            engine.run(SUM, large).close();
            assertThat(card.launches).hasSize(4);
            assertThat(card.miscounted).isZero();
        }
    }

    @Test
    void otherSumsMayRunBetweenSlices() {
        try (Engine engine = card.open()) {
            Map<String, Tensor> large = sliced(engine);
            Map<String, Tensor> small = whole(engine);
            card.atNextWait = () ->
                    List.of(small, large).forEach(each -> engine.run(SUM, each).close());
            engine.run(SUM, large).close();
            assertThat(card.launches).hasSize(5);
            assertThat(card.miscounted).isZero();
        }
    }

    @Test
    void aSlicedSumCanBeTimed() {
        try (Engine engine = card.open()) {
            engine.time(SUM, List.of(sliced(engine)));
            assertThat(card.launches).hasSize(4);
            assertThat(card.miscounted).isZero();
        }
    }

    @Test
    void aWarmSumInOnePieceIsOneLaunchAndNothingElse() {
        try (Engine engine = card.open()) {
            Map<String, Tensor> small = whole(engine);
            engine.run(SUM, small).close();
            List<Integer> before = List.of(card.allocations, card.clears);
            engine.run(SUM, small).close();
            assertThat(List.of(card.allocations, card.clears)).isEqualTo(before);
            assertThat(card.launches).hasSize(2);
        }
    }

    /** Nothing tells how long its rows are, so even its first slice must be short. */
    @Test
    void raggedRowsGoInSlicesThatGrow() {
        try (Engine engine = card.open()) {
            Program ragged = Program.compile("y[r] = sum(k in 0..<n[r]: sin(k + r))");
            Map<String, Tensor> inputs = Map.of("n", engine.allocate(ElementType.I64, 1_000_000));
            long kernels = engine.plan(ragged, inputs)
                    .explain()
                    .lines()
                    .filter(line -> line.startsWith("Kernel "))
                    .count();
            engine.run(ragged, inputs).close();
            assertThat(card.launches).hasSizeGreaterThanOrEqualTo((int) kernels + 2);
        }
    }

    @Test
    void f64WorkGoesInShorterSlices() {
        for (String text : List.of(
                "r = sum(i in 0..<2e11: sin(i * 0.001))",
                "r[t in 0..<1e6] = max(i in 0..<1e5: sin(i * 0.001 + t))",
                "r = find(t in 0..<1e7, i in 0..<1e4: (i + t)^0.3 + (i + t)^0.7 + atan2(i, t) + erf(i / t) < 0)")) {
            assertThat(firstSlice(text, 64)).as(text).isLessThan(firstSlice(text, 1) / 4);
        }
        String f32 = "r[t in 0..<1e6] = max(i in 0..<1e5: tanh(f32(i) * f32(t)))";
        assertThat(firstSlice(f32, 64)).isEqualTo(firstSlice(f32, 1));
    }

    private static long firstSlice(String text, double f64Slowdown) {
        StandInCard own = new StandInCard();
        own.f64Slowdown = f64Slowdown;
        try (Engine engine = own.open()) {
            engine.run(Program.compile(text), Map.of()).close();
        }
        return own.launches.getFirst();
    }
}
