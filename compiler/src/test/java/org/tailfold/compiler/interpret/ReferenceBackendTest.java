package org.tailfold.compiler.interpret;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.MathMode;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Settings;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.error.Problem;

class ReferenceBackendTest {
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            -7 % 3 => 2
            7 % -3 => -2
            -7.5 // 2 => -4.0
            -7.5 % 2 => 0.5
            1 // 0.1 => 9.0
            6.0 % -3 => -0.0
            1.0 // 0 => Infinity
            1.0 % 0 => NaN
            inf // 2 => NaN
            -1 // inf => -1.0
            -1 % inf => Infinity
            1 / 0 => Infinity
            1^nan => 1.0
            (-1)^inf => 1.0
            (-8)^(1 / 3) => NaN
            0^0 => 1
            (-2)^63 => -9223372036854775808
            -9223372036854775808 % -1 => 0
            10^-3 => 0.001
            sign(-0.0) => 0.0
            sign(nan) => NaN
            sign(-5) => -1
            min(1, nan, 0) => NaN
            round(2.5) + round(3.5) => 6.0
            ceil(-0.5) => -0.0
            int(-2.9) => -2
            gcd(-12, 18) => 6
            log2(2^29) => 29.0
            log2(5e-324) => -1074.0
            hypot(inf, nan) => Infinity
            atan2(0, -1) == pi => true
            nan != nan => true
            nan <= nan => false
            isnan(1) or not isfinite(1) => false
            f32(16777216) + 1 => 1.6777216E7
            f32(2^60 + 2^36 + 1) > 2^60 => true
            2^53 + 1 > 2^53 => true
            where(-0.0, 1, 2) + where(nan, 10, 20) => 12
            false and 1 // 0 == 1 => false
            true or 1 // 0 == 1 => true
            where(true, 1, 2^64) => 1
            3987^12 + 4365^12 == 4472^12 => false
            43^8 + 96222^3 == 30042907^2 => true
            2^64 + 1 != 1 => true
            -(2^70) == (-2)^69 * 2 => true
            10^20 == 100000000000000000000 => true
            -10^40 == -10000000000000000000000000000000000000000 => true
            (-1)^(2^70 + 1) == -1 => true
            2^1048575 == 2 * 2^1048574 => true
            """)
    void givesNumPysValuesAndExactIntegers(String expression, String expected) {
        assertThat(Trial.of("r = " + expression).printed()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            2^63 => does not fit in 64 bits
            9223372036854775808 => overflow
            2^62 + 2^62 - 1 => overflow
            -(-9223372036854775808) => overflow
            abs(-9223372036854775808) => overflow
            -9223372036854775808 // -1 => overflow
            gcd(-9223372036854775808, 0) => overflow
            2^64 > 1 => overflow
            abs(2^64) == 1 => overflow
            2^64 == 1.0 => overflow
            2^1048576 == 1 => not past 1048576
            3^(2^40) == 1 => not past 1048576
            sum(i in 0..2: 2^62) => overflow
            prod(i in 1..21: i) => overflow
            int(1e19) => overflow
            int(nan) => NaN cannot become
            1 // 0 => division by zero
            1 % 0 => division by zero
            2^(0 - 1) => negative power
            2^(0 - 1) == 0 => negative power
            min(i in 1..0: i) => min over nothing
            argmax(i in 0..3 if false: 1.0) => argmax over nothing
            sum(i in 0..1, j in 0..3 by i: j) => the step of index j is 0
            """)
    void reportsFaults(String expression, String words) {
        Problem problem = Trial.of("r = " + expression).problem();
        assertThat(problem).hasMessageContaining(words);
        assertThat(problem.kind()).isEqualTo(Problem.Kind.DATA);
        assertThat(problem.span()).isPresent();
    }

    @Test
    void namesTheArrayAndTheIndexOfAGather() {
        Trial trial = Trial.of("s = sum(k: table[at[k]])")
                .vector("table", Element.F64, 1, 2)
                .vector("at", Element.I64, 1, 99);
        assertThat(trial.problem()).hasMessage("index 99 is outside table, whose range is 0..1");
    }

    @Test
    void anElementThatNobodyReadsRaisesNoError() {
        assertThat(Trial.of("let q[i in 0..3] = 6 // i; r = sum(i in 1..3: q[i])")
                        .printed())
                .isEqualTo("11");
    }

    @Test
    void anEqualityStaysExactThroughALet() {
        String text =
                "let p[a in 2..40, e in 20..21] = a^e; n = count(a in 2..40, b in 2..40: p[a, 20] * a == p[b, 21])";
        assertThat(Trial.of(text).printed()).isEqualTo("39");
    }

    @Test
    void readsAnyStrides() {
        Layout reversedColumns = new Layout(Element.I16, List.of(2L, 2L), List.of(1L, -3L), 4);
        assertThat(Trial.of("r[i, j] = M[i, j]")
                        .array("M", reversedColumns, 0, 1, 2, 3, 4, 5)
                        .printed())
                .isEqualTo("4 1 5 2");
    }

    @Test
    void readsEveryWidth() {
        List<String> values = new ArrayList<>();
        for (Element element : Element.values()) {
            values.add(Trial.of("r = f64(x[1])").vector("x", element, 0, -1).printed());
        }
        assertThat(String.join(" ", values))
                .isEqualTo("1.0 -1.0 255.0 -1.0 65535.0 -1.0 4.294967295E9 -1.0 1.8446744073709552E19 -1.0 -1.0 -1.0");
    }

    @Test
    @Timeout(60)
    void reportsProgressAndStopsWhenCancelled() {
        List<Double> reports = new ArrayList<>();
        Monitor monitor = new Monitor() {
            @Override
            public boolean isCancelled() {
                return !reports.isEmpty() && reports.getLast() >= 0.5;
            }

            @Override
            public void report(double fractionDone) {
                reports.add(fractionDone);
            }
        };
        Trial trial = Trial.of("a[i in 0..999] = i; b = sum(i in 0..1e18: i)");
        assertThatThrownBy(() -> trial.run(monitor)).isInstanceOf(CancellationException.class);
        assertThat(reports).hasSizeGreaterThan(2).isSorted();
    }

    @Test
    void takesOnlyTheHostsMemory() {
        Settings settings = new Settings(MathMode.ACCURATE, 0, List.of(Layout.rowMajor(Element.I64, List.of())));
        Executable executable = new ReferenceBackend().prepare(Trial.of("r = 1").check(), settings);
        Executable.Arguments arguments = new Executable.Arguments(List.of(), List.of(new Storage.To((_, _) -> {})));
        assertThatThrownBy(() -> executable.run(arguments, Monitor.NONE)).isInstanceOf(IllegalArgumentException.class);
    }
}
