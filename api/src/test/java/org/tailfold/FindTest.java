package org.tailfold;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.tailfold.compiler.backend.Executable;

/** What the engine does around a search, whichever back end runs it. */
class FindTest {
    private static final Program EVERY = Program.compile("h = find(i in 0..<n: true)");
    private static final String PAIRS = "h = find(i in 0..2, j in 0..2: i + j == 3)";

    private final FakeMachine machine = FakeMachine.withCuda();

    @Test
    void findsKeepTheirPlaceAmongTheOutputs() {
        Program program = Program.compile(
                "a = 1; " + PAIRS + "; b = 2; let u = find(i in 0..1: true); e = find(k in 1..0: true)");
        assertThat(program.finds()).containsExactly("h", "u", "e");
        try (Engine engine = machine.engine(Device.cpu());
                Results results = engine.run(program, Map.of())) {
            assertThat(results.outputs())
                    .hasToString("[a: i64[], h: i64[2, 2], b: i64[], e: i64[0, 1]]")
                    .allMatch(Output::isShapeKnown);
            assertThat(results.outputs().get(1).columns()).containsExactly("i", "j");
            assertThat(results.get("h").toLongArray()).containsExactly(1, 2, 2, 1);
            assertThat(results.get("b").getLong()).isEqualTo(2);
            assertThat(machine.searches).hasValue(2);
        }
    }

    @Test
    void describingAndPlanningRunNoSearchThatNothingReads() {
        machine.work = new Executable.Work(5, 7);
        Program program = Program.compile(PAIRS + "; a = 1");
        try (Engine engine = machine.engine(Device.cpu())) {
            Output find = engine.describe(program, Map.of()).getFirst();
            assertThat(find).hasToString("h: i64[?, 2]");
            assertThat(find.isShapeKnown()).isFalse();
            Plan plan = engine.plan(program, Map.of());
            assertThat(plan.explain()).contains("every point of h", "the reasons");
            assertThat(plan.operations()).isEqualTo(14);
            assertThat(machine.searches).hasValue(0);
        }
    }

    @Test
    void aFindThatIsReadRunsOnceInEachRun() {
        Program program = Program.compile("h = find(i: x[i] > 0); n = len(h); v[r] = x[h[r, 0]]");
        long[] x = {0, 7, 0, 9};
        Map<String, Tensor> bindings = Map.of("x", Tensor.of(x));
        try (Engine engine = machine.engine(Device.cpu())) {
            try (Results results = engine.run(program, bindings)) {
                assertThat(results.get("h").toLongArray()).containsExactly(1, 3);
                assertThat(results.get("v").toLongArray()).containsExactly(7, 9);
            }
            assertThat(machine.searches).hasValue(1);
            x[0] = 5;
            try (Results results = engine.run(program, bindings)) {
                assertThat(results.get("n").getLong()).isEqualTo(3);
            }
            assertThat(engine.plan(program, bindings).explain()).containsOnlyOnce("every point of h");
        }
    }

    @Test
    void autoWeighsTheSearch() {
        machine.work = new Executable.Work(0, 1e12);
        try (Engine engine = machine.engine(Device.auto());
                Results results = engine.run(EVERY, Map.of("n", 3))) {
            assertThat(results.device()).isEqualTo(Device.cuda(0));
        }
    }

    @Test
    void aPassedTensorIsRefused() {
        try (Engine engine = machine.engine(Device.cpu())) {
            assertThatThrownBy(() -> engine.run(EVERY, Map.of("n", 2), Map.of("h", Tensor.of(new long[2], 2, 1))))
                    .isInstanceOf(InputException.class)
                    .hasMessageContaining("how many rows");
        }
    }

    @Test
    void tooManyHitsAreAnErrorThatHoldsNoMemory() {
        int most = 1 << 16;
        Program failsLater = Program.compile("let h = find(i in 0..<n: true); a = h[n, 0]");
        try (Engine engine = Engine.open(Device.cpu(), Options.defaults().withMemoryLimit(16L * most), machine)) {
            assertThatThrownBy(() -> engine.run(EVERY, Map.of("n", most + 1)))
                    .isInstanceOf(MemoryException.class)
                    .hasMessageContaining("more than 65536 hits");
            assertThatThrownBy(() -> engine.run(failsLater, Map.of("n", most))).isInstanceOf(DataException.class);
            for (int run = 0; run < 2; run++) {
                try (Results results = engine.run(EVERY, Map.of("n", most))) {
                    assertThat(results.get("h").toLongArray())
                            .isEqualTo(LongStream.range(0, most).toArray());
                }
            }
        }
    }

    @Test
    void aSearchThatIsReadShowsProgressAndCanBeCancelled() throws InterruptedException {
        CountDownLatch begun = machine.runUntilCancelled();
        try (Engine engine = machine.engine(Device.cpu());
                Run run = engine.start(Program.compile(PAIRS + "; n = len(h)"), Map.of())) {
            begun.await();
            assertThat(run.progress()).isBetween(0.4, 0.5);
            run.cancel();
            assertThatThrownBy(run::results).isInstanceOf(CancellationException.class);
        }
    }

    @Test
    void timingRunsTheSearch() {
        try (Engine engine = machine.engine(Device.cpu())) {
            assertThat(engine.time(EVERY, List.of(Map.of("n", 3)))).isPositive();
            assertThat(machine.searches).hasPositiveValue();
        }
    }
}
