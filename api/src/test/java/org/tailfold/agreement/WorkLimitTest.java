package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.Engine;
import org.tailfold.Options;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Run;
import org.tailfold.Tensor;
import org.tailfold.WorkLimitException;

/** Each refused formula would run for hours. */
class WorkLimitTest {
    private static final Options LIMITED = Options.defaults().withWorkLimit(1e7);
    private static final Program BY_DATA = Program.compile("r = sum(k in 0..<n[0]: sin(k))");
    private static final Map<String, Tensor> HUGE = Map.of("n", Tensor.of(new long[] {10_000_000_000_000L, 1}));

    private static final List<String> ENDLESS = List.of(
            "r = sum(k in 0..<1e14: sin(k))",
            "r = sum(k in 0..<n[0]: sin(k))",
            "r = sum(i in 0..<1e7, j in 0..<i: sin(i + j))",
            "r = sum(i in 0..<n[1], j in 0..<n[i]: sin(i + j))",
            "r = sum(k in 0..<count(i in 0..<n[0]: sin(i) > 2): sin(k))",
            "let m[g in 0..1] = sum(i: n[i] * (g + 1)); r[g] = sum(k in 0..<m[g] + m[1 - g]: sin(k))",
            "r[t in 0..<100] = sum(k in t..t + 1e13: sin(k))",
            "r = find(a in 0..<1e14: sin(a) > 2)",
            "r = find(a in 0..1, b in 0..<n[a]: sin(b) > 2)",
            "r = find(a in 0..1: sum(k in 0..<n[a]: sin(k)) > 9)");

    @ParameterizedTest
    @ValueSource(strings = {"reference", "cpu", "opencl", "cuda", "cpu,opencl"})
    void refusesEndlessRuns(String device) {
        Engines.with(device, LIMITED, engine -> {
            for (String text : ENDLESS) {
                Program program = Program.compile(text);
                assertThatThrownBy(() -> engine.run(program, bindingsOf(program, HUGE)), "%s", text)
                        .isInstanceOf(WorkLimitException.class)
                        .hasMessageContaining("work limit of 10,000,000 operations");
            }
            try (Results results = engine.run(BY_DATA, Map.of("n", Tensor.of(new long[] {1, 1})))) {
                assertThat(results.get("r").getDouble()).isZero();
            }
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"reference", "cpu"})
    void coversWhatIsComputedWhileChecking(String device) {
        String doubling = IntStream.range(1, 50)
                .mapToObj(
                        at -> "let a%d[i in 0..<2^%d] = a%d[2*i] + a%d[2*i + 1]".formatted(at, 50 - at, at - 1, at - 1))
                .collect(Collectors.joining("\n", "let a0[i in 0..<2^50] = i % 2\n", "\ny[b in 0..a49[0]] = b"));
        Engines.with(device, Options.defaults().withWorkLimit(1e5), engine -> {
            for (String text : List.of(
                    "y[b in 0..count(i in 0..<1e14: sin(i) > 2)] = b",
                    "let f = find(i in 0..<1e14: sin(i) > 2); y = len(f)",
                    doubling)) {
                Program program = Program.compile(text);
                assertThatThrownBy(() -> engine.plan(program, Map.of())).isInstanceOf(WorkLimitException.class);
                assertThatThrownBy(() -> engine.describe(program, Map.of())).isInstanceOf(WorkLimitException.class);
            }
        });
    }

    @Test
    void coversStartedAndTimedRuns() {
        Engines.with("cpu", LIMITED, engine -> {
            try (Run run = engine.start(BY_DATA, HUGE)) {
                assertThatThrownBy(run::results).isInstanceOf(WorkLimitException.class);
            }
            assertThatThrownBy(() -> engine.time(BY_DATA, List.of(HUGE))).isInstanceOf(WorkLimitException.class);
        });
    }

    @Test
    void thePartsOfACallShareTheLimit() {
        String range = "y%d[b in 0..count(i in 0..<100000: sin(i + %<d) > 2)] = b";
        Program many = Program.compile(
                IntStream.range(0, 20).mapToObj(range::formatted).collect(Collectors.joining("\n")));
        Engines.with("cpu", LIMITED, engine -> {
            for (int call = 0; call < 20; call++) {
                assertThat(engine.describe(Program.compile(range.formatted(call)), Map.of()))
                        .hasSize(1);
            }
            assertThatThrownBy(() -> engine.describe(many, Map.of())).isInstanceOf(WorkLimitException.class);
        });
    }

    @Test
    void aJoinPaysForItsMatches() {
        Program rare = Program.compile("r = find(a in 1..1e6, b in 1..1e6: a * a + 91 == b * b)");
        Program common = Program.compile("r = find(a in 1..1e6, b in 1..1e6: a % 2 == b % 2 and sin(a * b) > 2)");
        Engines.with("cpu", Options.defaults().withWorkLimit(1e10), engine -> {
            assertThat(engine.plan(common, Map.of()).operations()).isLessThan(1e10);
            assertThatThrownBy(() -> engine.run(common, Map.of())).isInstanceOf(WorkLimitException.class);
            assertThat(result(engine, rare, Map.of())).containsExactly(3, 10, 45, 46);
        });
    }

    /** By their ranges alone, or without the work that outputs share, all of these would be far past the limit. */
    @ParameterizedTest
    @ValueSource(strings = {"cpu", "opencl", "cuda"})
    void admitsWorkThatFitsAndKeepsItsBits(String device) {
        int segments = 20_000;
        Map<String, Tensor> inputs = Map.of(
                "x",
                        Tensor.of(IntStream.range(0, 2 * segments)
                                .mapToDouble(Math::sin)
                                .toArray()),
                "off",
                        Tensor.of(LongStream.rangeClosed(0, segments)
                                .map(g -> g == 0 ? 0 : segments + g)
                                .toArray()));
        List<Program> programs = List.of(
                        "r[g in 0..<len(off) - 1] = sum(i in off[g]..<off[g + 1]: x[i])",
                        "r[t in 0..<20000] = sum(k in t..<t + 20000: x[k])",
                        "r[t in 0..<len(x)] = sum(k in 0..t: x[k])",
                        "r[b in 0..<5000] = count(i: int(abs(x[i]) * 5000) == b)",
                        "r = find(g in 0..<len(off) - 1: sum(i in off[g]..<off[g + 1]: x[i]) > 0.9)")
                .stream()
                .map(Program::compile)
                .toList();
        Map<Program, double[]> expected = new HashMap<>();
        Engines.with(device, engine -> programs.forEach(each -> expected.put(each, result(engine, each, inputs))));
        Engines.with(
                device,
                Options.defaults().withWorkLimit(5e7),
                engine -> programs.forEach(
                        each -> assertThat(result(engine, each, inputs)).containsExactly(expected.get(each))));
    }

    @Test
    void aLimitIsAtLeastOneOperation() {
        for (double limit : new double[] {0, -1, Double.NaN}) {
            assertThatThrownBy(() -> Options.defaults().withWorkLimit(limit)).hasMessageContaining("work limit");
        }
    }

    private static double[] result(Engine engine, Program program, Map<String, Tensor> inputs) {
        try (Results results = engine.run(program, bindingsOf(program, inputs))) {
            return results.get("r").toDoubleArray();
        }
    }

    private static Map<String, Tensor> bindingsOf(Program program, Map<String, Tensor> inputs) {
        Map<String, Tensor> used = new HashMap<>(inputs);
        used.keySet().retainAll(program.inputs());
        return used;
    }
}
