package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.tailfold.DataException;
import org.tailfold.Engine;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** {@code find} on each device, against answers that owe nothing to the compiler. */
class SearchesTest {
    static final List<String> DEVICES = Engines.cardsAnd("reference", "cpu");
    static final List<String> SETUPS = Stream.concat(
                    Stream.of("reference", "cpu cpu.vectorize=always", Engines.SLICED_CUDA),
                    Engines.cardsAnd("cpu").stream()
                            .flatMap(device -> Stream.of("", " search.hits=4", " search.modulus=7", " search.buckets=0")
                                    .map(device::concat)))
            .toList();

    private static final int EQUATIONS = Integer.getInteger("tailfold.test.equations", 24);

    private static final String CORNERS = """
            h = find(i: x[i] > 2) => 0 2 4
            h = find(i: x[i]) => 0 1 2 4
            h = find(i: x[i] > 99) =>
            h = find(j, i: M[i, j] % 2 == 0) => 0 1 1 0 2 1
            h = find(i in 0..9 if has(x[i]): x[i] == 4) => 2
            h = find(i if x[i] != 0: 12 // x[i] == 3) => 2
            h = find(i, j: x[i] == x[j] + 1) => 0 2 1 3
            h = find(i in 3..2, j in 0..1: true) =>
            h = find(i in 0..3, j in 2..<i: true) => 3 2
            h = find(i in -5..5 by 4, j in i..3 by i + 6: i + j == -2 or j == 3) => -5 3 -1 -1 3 3
            h = find(i in 0..1, j in 0..<x[i]: j % 4 == 0) => 0 0 0 4 1 0
            h = find(i in 9223372036854775805..9223372036854775807 by 2: true) => 9223372036854775805 9223372036854775807
            h = find(i: x[i] == max(j: x[j])) => 4
            top = max(j: x[j]); h = find(i in 0..top: i * i > top * 6) => 8 9
            h = find(n in 2..12: all(d in 2..<n: n % d != 0)) => 2 3 5 7 11
            let p[a in 2..9, e in 30..60] = a^e; h = find(a, b: p[a, 60] == p[b, 30]) => 2 4 3 9
            h = find(a in 3986..3988, c in 4471..4473: a^12 + 4365^12 == c^12) =>
            h = find(a in 0..3: a * 2^64 == 0) => 0
            let h = find(i: x[i] > 2); s = sum(r: x[h[r, 0]]) + 100 * len(h) + 1000 * len(h, 1) => 1318
            let h = find(i: x[i] > 99); v[r] = h[r, 0] =>
            let h = find(i: x[i] > 99); v = h[0, 0] ?? -1 => -1
            let h = find(i: x[i] > 2); g = find(r: h[r, 0] > 0) => 1 2
            let h = find(i: x[i] > 2); v[k in 0..h[1, 0]] = k => 0 1 2
            """;

    @ParameterizedTest
    @FieldSource("SETUPS")
    void randomEquationsHaveTheirExactSolutions(String setup) {
        Engines.with(setup, engine -> {
            int solvable = 0;
            for (int seed = 0; seed < EQUATIONS; seed++) {
                Equation equation = new Equation(seed);
                long[] expected = equation.solutions();
                String text = "h = find(" + equation.text() + ")";
                assertThat(lastOutput(engine, text)).as(text).isEqualTo(expected);
                solvable += expected.length > 0 ? 1 : 0;
            }
            assertThat(solvable).isGreaterThan(EQUATIONS / 2);
        });
    }

    @ParameterizedTest
    @FieldSource("DEVICES")
    void cornersHaveTheirRows(String device) {
        Engines.with(
                device,
                engine -> CORNERS.lines().forEach(line -> {
                    String[] sides = line.split("=>", -1);
                    long[] expected = Arrays.stream(sides[1].split(" ", -1))
                            .filter(word -> !word.isEmpty())
                            .mapToLong(Long::parseLong)
                            .toArray();
                    assertThat(lastOutput(engine, sides[0])).as(line).isEqualTo(expected);
                }));
    }

    @ParameterizedTest
    @FieldSource("DEVICES")
    void anErrorInTheTestIsReported(String device) {
        List<String> faulty = List.of(
                "h = find(i: 12 // x[i] == 3)",
                "h = find(i: x[x[i]] > 0)",
                "h = find(a in 1..3: a^70 > 5)",
                "h = find(a in 2..3, e in -1..1, c in 1..3: a^e == c)",
                "h = find(i in 0..1, j in 0..3 by i: true)");
        Engines.with(device, engine -> {
            for (String text : faulty) {
                assertThatThrownBy(() -> lastOutput(engine, text), "%s", text).isInstanceOf(DataException.class);
            }
        });
    }

    private static long[] lastOutput(Engine engine, String text) {
        Program program = Program.compile(text);
        Map<String, Tensor> bindings = new HashMap<>(Map.of(
                "x", Tensor.of(new long[] {5, 1, 4, 0, 9}), "M", Tensor.of(new long[] {1, 2, 3, 4, 5, 6}, 2, 3)));
        bindings.keySet().retainAll(program.inputs());
        try (Results results = engine.run(program, bindings)) {
            return results.get(results.names().getLast()).toLongArray();
        }
    }
}
