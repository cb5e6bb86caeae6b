package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.tailfold.DataException;
import org.tailfold.ElementType;
import org.tailfold.Engine;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** Integers at and past the ends of i64, against {@link BigInteger} and known values. */
class IntegersTest {
    static final List<String> SETUPS = Engines.cardsAnd("reference", "cpu", "cpu cpu.vectorize=always");

    static final String REMAINDERS = """
            let square[i] = a[i] * a[i]
            s[i] = (a[i] + b[i]) % m[i]; d[i] = (a[i] - b[i]) % m[i]; n[i] = -a[i] % m[i]
            p[i] = a[i] * b[i] % m[i]; c[i] = (square[i]^3 - b[i] + 1) % m[i]; w[i] = a[i]^abs(b[i] // 2) % m[i]
            t[i] = (a[i] * b[i] + 1) % 2^40; o[i] = (square[i - 1] ?? (2^70)) % m[i]
            """;

    static final String TOWERS = "r[i] = (a[i]^(b[i]^2 * 3^(i % 90) + (i + 70)^(i % 12) - 1) + 1) % m[i]";

    private static final long[] ENDS = {
        Long.MIN_VALUE,
        Long.MIN_VALUE + 1,
        -(1L << 62) - 1,
        -3037000500L,
        -2,
        -1,
        1,
        2,
        1_000_000_007,
        3037000500L,
        (1L << 32) + 15,
        1L << 62,
        Long.MAX_VALUE - 24,
        Long.MAX_VALUE
    };

    private static final long[] A = operand(1);
    private static final long[] B = operand(ENDS.length);
    private static final long[] M = operand(ENDS.length * ENDS.length);

    static final Map<String, Tensor> OPERANDS = Map.of("a", Tensor.of(A), "b", Tensor.of(B), "m", Tensor.of(M));

    private static final Tensor HASHES = Tensor.of(
            Tensor.of(new long[] {Long.MIN_VALUE + 1, -1, -1, Long.MIN_VALUE + 1, 5})
                    .segment(),
            ElementType.U64,
            5);

    /** Every combination of the ends, and then random values of every width. */
    private static long[] operand(int period) {
        SplittableRandom random = new SplittableRandom(period);
        return LongStream.concat(
                        IntStream.range(0, ENDS.length * ENDS.length * ENDS.length)
                                .mapToLong(at -> ENDS[at / period % ENDS.length]),
                        random.longs(2000)
                                .map(bits -> bits >> random.nextInt(64))
                                .map(bits -> bits == 0 ? 1 : bits))
                .toArray();
    }

    @ParameterizedTest
    @FieldSource("SETUPS")
    void remaindersAreExactForAnyModulus(String setup) {
        Engines.with(setup, engine -> {
            try (Results results = engine.run(Program.compile(REMAINDERS), OPERANDS)) {
                assertRemainders(results, "s", i -> big(A[i]).add(big(B[i])));
                assertRemainders(results, "d", i -> big(A[i]).subtract(big(B[i])));
                assertRemainders(results, "n", i -> big(A[i]).negate());
                assertRemainders(results, "p", i -> big(A[i]).multiply(big(B[i])));
                assertRemainders(
                        results, "c", i -> big(A[i]).pow(6).subtract(big(B[i])).add(BigInteger.ONE));
                assertRemainders(
                        results,
                        "w",
                        i -> big(A[i]).modPow(big(B[i] >> 1).abs(), big(M[i]).abs()));
                assertRemainders(
                        results,
                        "o",
                        i -> i == 0 ? BigInteger.TWO.pow(70) : big(A[i - 1]).pow(2));
                assertThat(results.get("t").toLongArray())
                        .containsExactly(IntStream.range(0, A.length)
                                .mapToLong(i -> (A[i] * B[i] + 1) & ((1L << 40) - 1))
                                .toArray());
            }
        });
    }

    @ParameterizedTest
    @FieldSource("SETUPS")
    void remaindersServeInCountsGroupsAndSearches(String setup) {
        Engines.with(setup, engine -> {
            assertThat(values(engine, """
                    p = count(n in 3..2000 by 2: 2^(n - 1) % n == 1); q = ((m - 6) * (m - 4) - 30) % m
                    h[r in 0..2] = count(i in 1..300: i^40 % 3 == r)
                    f = find(n in 3..700 by 2, k in 3..11 by 8: 2^(n - 1) % n == 1 and n == 31 * k)
                    """, Map.of("m", 4_000_000_007L)))
                    .containsExactly(309, 4_000_000_001L, 100, 200, 0, 341, 11);
            assertFails(engine, "r[i in 0..3] = 3^(100 + i) % (i - 2)", Map.of(), "division by zero");
        });
    }

    @ParameterizedTest
    @FieldSource("SETUPS")
    void anExponentMayPassI64(String setup) {
        Engines.with(setup, engine -> {
            try (Results results = engine.run(Program.compile(TOWERS), OPERANDS)) {
                assertRemainders(results, "r", i -> {
                    BigInteger exponent = big(B[i])
                            .pow(2)
                            .multiply(big(3).pow(i % 90))
                            .add(big(i + 70L).pow(i % 12));
                    return big(A[i])
                            .modPow(exponent.subtract(BigInteger.ONE), big(M[i]).abs())
                            .add(BigInteger.ONE);
                });
            }
            assertThat(values(engine, """
                    a = 7^(10^30 - 1) % 1000; b = 3^(2^100) % 2^40; c = 2^(2^(2^10)) % -1000; d = (-1)^(1 - 2^70) % 5
                    e = (-1)^(2^70 + 1) == -1
                    """, Map.of())).containsExactly(143, 1L, -464, 4, 1);
            assertFails(engine, "r[k in 69..70] = 3^(5 - 2^k) % 7", Map.of(), "negative power");
        });
    }

    @Test
    void anExponentOfUnknownSignIsAnError() {
        Engines.with("cpu", engine -> assertFails(engine, "r = 3^(2^70 - (2^70 + 1)) % 7", Map.of(), "nearly equal"));
    }

    @Test
    void aRemainderThatFitsTakesPlainArithmetic() {
        Engines.with("cpu", engine -> {
            Program small = Program.compile("r = sum(i in 0..<1000: (i^3 - 5 * i) % 7)");
            assertThat(engine.plan(small, Map.of()).source()).contains("%").doesNotContain("congruent");
            assertThat(engine.plan(Program.compile(REMAINDERS), OPERANDS).source())
                    .contains("congruent");
        });
    }

    @Test
    void aJoinTakesUnsignedKeys() {
        long[] keys = new SplittableRandom(3).longs(3000).toArray();
        keys[2000] = keys[10] = -7;
        Program program = Program.compile("h = find(i, j in 0..<i: u[i] == u[j])");
        Map<String, Tensor> bindings = Map.of("u", Tensor.of(Tensor.of(keys).segment(), ElementType.U64, keys.length));
        Engines.with("cpu", engine -> {
            assertThat(engine.plan(program, bindings).explain()).contains("probes");
            assertThat(values(engine, program.text(), bindings)).containsExactly(2000, 10);
        });
    }

    @ParameterizedTest
    @FieldSource("SETUPS")
    void equalitiesAndRemaindersTakeAnyUint64(String setup) {
        Map<String, Object> bindings = Map.of(
                "u",
                HASHES,
                "n",
                Tensor.of(new long[] {Long.MIN_VALUE + 1, -1, 0, 0, 5}),
                "top",
                new BigInteger("18446744073709551615"));
        Engines.with(setup, engine -> {
            assertThat(values(engine, """
                    let h[i] = u[i]
                    pairs = count(i, j in 0..<i: u[i] == h[j]); signed = count(i: u[i] == n[i])
                    changes = count(i: u[i] != u[i - 1] ?? -1); written = count(i: u[i] == 2^63 + 1)
                    bound = count(i: u[i] == top); next = count(i: u[i] + 1 == 0); real = count(i: u[i] != 5.0)
                    r[i] = h[i] % 1000
                    """, bindings)).containsExactly(2, 1, 4, 2, 2, 0, 4, 809, 615, 615, 809, 5);
            assertFails(engine, "r = count(i: u[i] > 5)", Map.of("u", HASHES), "overflow");
        });
    }

    @ParameterizedTest
    @FieldSource("SETUPS")
    void oneAndMinusOneTakeNegativePowers(String setup) {
        Engines.with(setup, engine -> {
            assertThat(values(
                            engine,
                            """
                    s[k in -3..2] = (-1)^k; t[i] = b[i]^e[i]; r[i] = b[i]^e[i] % 5; n = count(i: b[i]^e[i] == -1)
                    """,
                            Map.of(
                                    "b", Tensor.of(new long[] {1, -1, -1, 3}),
                                    "e", Tensor.of(new long[] {-5, Long.MIN_VALUE, -7, 2}))))
                    .containsExactly(-1, 1, -1, 1, -1, 1, 1, 1, -1, 9, 1, 1, 4, 4, 1);
            assertFails(engine, "r[b in 1..2, k in -1..0] = b^k", Map.of(), "negative power");
            assertFails(engine, "r[k in -1..0] = (2^64 + 1)^k % 7", Map.of(), "negative power");
        });
    }

    @ParameterizedTest
    @FieldSource("SETUPS")
    void aNearlyWholeRealServesInARange(String setup) {
        Engines.with(
                setup,
                engine -> assertThat(values(engine, """
                below = count(s in 0..<T / dt: true); above = count(s in 0..(0.1 + 0.2) * 10: true)
                steps = count(s in -T / dt..0 by 0.3 / 0.1: true); single = count(s in 0..<f32(0.9) / f32(0.3): true)
                """, Map.of("T", 0.7, "dt", 0.001)))
                        .containsExactly(700, 4, 234, 3));
    }

    private static BigInteger big(long value) {
        return BigInteger.valueOf(value);
    }

    private static void assertRemainders(Results results, String name, IntFunction<BigInteger> dividend) {
        long[] expected = IntStream.range(0, M.length)
                .mapToLong(i -> {
                    long residue = dividend.apply(i).mod(big(M[i]).abs()).longValueExact();
                    return M[i] < 0 && residue != 0 ? residue + M[i] : residue;
                })
                .toArray();
        assertThat(results.get(name).toLongArray()).as(name).isEqualTo(expected);
    }

    private static void assertFails(Engine engine, String formula, Map<String, ?> bindings, String words) {
        assertThatThrownBy(() -> values(engine, formula, bindings))
                .isInstanceOf(DataException.class)
                .hasMessageContaining(words);
    }

    /** Those of all the outputs, in order. */
    private static long[] values(Engine engine, String formula, Map<String, ?> bindings) {
        try (Results results = engine.run(Program.compile(formula), bindings)) {
            return results.names().stream()
                    .flatMapToLong(name -> LongStream.of(results.get(name).toLongArray()))
                    .toArray();
        }
    }
}
