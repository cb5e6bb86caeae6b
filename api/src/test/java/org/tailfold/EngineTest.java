package org.tailfold;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** What a run does, on each device that every machine has. */
@ParameterizedClass
@ValueSource(strings = {"reference", "cpu"})
class EngineTest {
    private static final Program SUM = Program.compile("total = sum(i: x[i])");
    private static final Program TWO = Program.compile("a[i] = x[i] + 1; b[i] = 2 * x[i]");

    private final Engine engine;
    private final Tensor x = Tensor.of(new float[] {1, 2, 3});

    EngineTest(String device) {
        engine = Engine.open(Device.parse(device));
    }

    @AfterEach
    void close() {
        engine.close();
    }

    private double scalar(String formula, Map<String, ?> bindings) {
        try (Results results = engine.run(Program.compile(formula), bindings)) {
            return results.get(results.names().getFirst()).getDouble();
        }
    }

    @Test
    void resultsAreOrderedOffHeapAndKnowTheirAxes() {
        Program program = Program.compile("z[lag in -1..1, t in 4..8 by 2] = 10 * lag + t; a = true");
        try (Results results = engine.run(program, Map.of())) {
            assertThat(results.names()).containsExactly("z", "a");
            assertThat(results.get("z").toLongArray()).containsExactly(-6, -4, -2, 4, 6, 8, 14, 16, 18);
            assertThat(results.get("z").isRowMajor()).isTrue();
            assertThat(results.get("z").segment().isNative()).isTrue();
            assertThat(results.get("a").getBoolean()).isTrue();
            assertThat(results.axes("z")).map(Axis::toString).containsExactly("lag in -1..<2", "t in 4..<10 by 2");
            assertThat(results.axes("z").getLast().valueAt(2)).isEqualTo(8);
            assertThat(results.device()).isEqualTo(engine.device());
            assertThatThrownBy(() -> results.get("q")).hasMessageContaining("[z, a]");
        }
    }

    @Test
    void describesOutputsTooLargeToCompute() {
        Program program = Program.compile("m[i in 0..<n, j] = i * x[j]");
        Output output = engine.describe(program, Map.of("n", 1L << 50, "x", x)).getFirst();
        assertThat(output.name()).isEqualTo("m");
        assertThat(output.type()).isEqualTo(ElementType.F32);
        assertThat(output.shape()).containsExactly(1L << 50, 3);
        assertThat(output.bytes()).isEqualTo(12L << 50);
        assertThatThrownBy(() -> engine.run(program, Map.of("n", 1L << 50, "x", x)))
                .isInstanceOf(MemoryException.class)
                .hasMessageContainingAll("the result m", "too large", "memory limit");
    }

    @Test
    void aNumbersClassGivesItsType() {
        Program program = Program.compile("y = v");
        List<ElementType> types = List.<Object>of(1, 1L, BigInteger.ONE, 1f, 1.0, true).stream()
                .map(value ->
                        engine.describe(program, Map.of("v", value)).getFirst().type())
                .toList();
        assertThat(types).map(ElementType::toString).containsExactly("i64", "i64", "i64", "f64", "f64", "bool");
    }

    @Test
    void refusesWrongBindings() {
        for (Map<String, ?> bindings : List.<Map<String, ?>>of(
                Map.of(),
                Map.of("x", x, "y", 1),
                Map.of("x", new float[3]),
                Map.of("x", BigInteger.TWO.pow(64)),
                Map.of("x", Tensor.of(new float[4], 2, 2)))) {
            assertThatThrownBy(() -> engine.run(SUM, bindings)).isInstanceOf(InputException.class);
        }
    }

    @Test
    void aDataErrorHasItsPlaceAndPoisonsNothing() {
        String gather = "g = sum(i: x[at[i]])";
        assertThatThrownBy(() -> scalar(gather, Map.of("x", x, "at", Tensor.of(new int[] {0, 3}))))
                .isInstanceOfSatisfying(
                        DataException.class, error -> assertThat(error.line()).hasValue(1));
        assertThat(scalar(gather, Map.of("x", x, "at", Tensor.of(new int[] {0, 2}))))
                .isEqualTo(4);
    }

    @Test
    void seesEveryChangeToABorrowedArray() {
        long[] n = {2};
        for (int count : new int[] {2, 5}) {
            n[0] = count;
            assertThat(scalar("a = sum(i: n[i])", Map.of("n", Tensor.of(n)))).isEqualTo(count);
            assertThat(scalar("a = 1 * n", Map.of("n", Tensor.of(n, 1, 1)))).isEqualTo(count);
            assertThat(scalar("let r[i in 0..<n[0]] = 1; a = sum(i: r[i])", Map.of("n", Tensor.of(n))))
                    .isEqualTo(count);
        }
    }

    @Test
    void readsStridedInputs() {
        Tensor reversedColumn =
                Tensor.of(new double[] {1, 2, 3, 4, 5, 6}, 3, 2).select(1, 1).slice(0, 2, -1, -1);
        assertThat(scalar("a = sum(i: x[i] * 10^i)", Map.of("x", reversedColumn)))
                .isEqualTo(246);
    }

    @Test
    void writesIntoTheCallersTensorsAndLeavesThemOpen() {
        float[] table = {0, 0, -1, 0, 0, -1, 0, 0, -1};
        Tensor columns = Tensor.of(table, 3, 3);
        engine.run(TWO, Map.of("x", x), Map.of("a", columns.select(1, 0), "b", columns.select(1, 1)))
                .close();
        assertThat(columns.toFloatArray()).containsExactly(2, 2, -1, 3, 4, -1, 4, 6, -1);
        try (Results results = engine.run(TWO, Map.of("x", x), Map.of("a", columns.select(0, 0)))) {
            assertThat(results.get("b").toFloatArray()).containsExactly(2, 4, 6);
        }
    }

    @Test
    void refusesUnfitOutputs() {
        Tensor four = Tensor.of(new float[4]);
        Tensor repeating = Tensor.strided(four.segment(), ElementType.F32, new long[] {3}, new long[] {0}, 0);
        assertRefused(Map.of("a", x), "overlaps the input x");
        assertRefused(Map.of("a", four.slice(0, 0, 3), "b", four.slice(0, 1, 4)), "overlaps the output");
        assertRefused(Map.of("a", repeating), "overlaps itself");
        assertRefused(Map.of("a", Tensor.of(four.segment().asReadOnly(), ElementType.F32, 3)), "read-only");
        assertRefused(Map.of("a", four), "is f32[3], but its tensor is f32[4]");
        assertRefused(Map.of("a", Tensor.of(new double[3])), "is f32[3], but its tensor is f64[3]");
        assertRefused(Map.of("c", four), "the outputs are a, b");
    }

    private void assertRefused(Map<String, Tensor> outputs, String reason) {
        assertThatThrownBy(() -> engine.run(TWO, Map.of("x", x), outputs))
                .isInstanceOf(InputException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void uploadCopiesAndKeepsTheStorageOrder() {
        float[] values = {1, 2, 3, 4, 5, 6};
        try (Tensor copy = engine.upload(Tensor.of(values, 3, 2).transpose())) {
            values[0] = 100;
            assertThat(copy.strides()).containsExactly(1, 2);
            assertThat(copy.toFloatArray()).containsExactly(1, 3, 5, 2, 4, 6);
        }
    }

    @Test
    void runsOnASegmentConfinedToTheCaller() {
        int length = 1 << 20;
        try (Arena arena = Arena.ofConfined()) {
            Tensor ones = Tensor.of(arena.allocate(length).fill((byte) 1), ElementType.U8, length);
            Tensor total = Tensor.of(arena.allocate(Long.BYTES), ElementType.I64);
            engine.run(SUM, Map.of("x", ones), Map.of("total", total)).close();
            assertThat(total.getLong()).isEqualTo(length);
        }
    }

    @Test
    void isSafeToShareBetweenThreads() throws Exception {
        Program program = Program.compile("total = sum(i in 1..n: i)");
        List<Future<Long>> totals = new ArrayList<>();
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int task = 0; task < 200; task++) {
                Map<String, ?> bindings = Map.of("n", task % 20);
                totals.add(threads.submit(() -> {
                    try (Results results = engine.run(program, bindings)) {
                        return results.get("total").getLong();
                    }
                }));
            }
        }
        for (int task = 0; task < totals.size(); task++) {
            long n = task % 20;
            assertThat(totals.get(task).get()).isEqualTo(n * (n + 1) / 2);
        }
    }

    @Test
    void cancelStopsWorkThatWouldTakeDays() throws InterruptedException {
        Program endless = Program.compile("a[j in 0..<1000000] = sum(i in 0..<100000000: sin(i + j))");
        try (Run run = engine.start(endless, Map.of())) {
            assertThat(run.await(Duration.ofMillis(200))).isFalse();
            run.cancel();
            assertThatThrownBy(run::results).isInstanceOf(CancellationException.class);
        }
    }

    @Test
    void plansAndTimes() {
        assertThat(engine.plan(SUM, Map.of("x", x)).explain()).isNotBlank();
        assertThat(engine.time(SUM, List.of(Map.of("x", x)))).isPositive();
    }
}
