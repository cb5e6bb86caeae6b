package org.tailfold.compiler.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.error.Report;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.interpret.Trial;
import org.tailfold.compiler.syntax.Parser;

class CheckerTest {
    /** Binds whichever of the tests' inputs the text mentions. */
    private static Trial trial(String text) {
        Trial trial = Trial.of(text);
        for (String name : Parser.parse(text).inputNames()) {
            switch (name) {
                case "x" -> trial.vector(name, Element.I32, 5, 6, 7, 8, 9);
                case "y" -> trial.vector(name, Element.F64, 1, 2, 3);
                case "at" -> trial.vector(name, Element.I64, 1, 99);
                case "M" -> trial.matrix(name, Element.I32, 2, 3, 1, 2, 3, 4, 5, 6);
                case "row" -> trial.matrix(name, Element.I32, 1, 3, 1, 2, 3);
                case "column" -> trial.matrix(name, Element.I32, 3, 1, 4, 5, 6);
                case "W" -> trial.matrix(name, Element.F64, 1, 1, 3);
                case "n" -> trial.scalar(name, 2);
                case "half" -> trial.scalar(name, 0.5);
                default -> {}
            }
        }
        return trial;
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            r[j] = sum(i: M[i, j]) => 5 7 9
            r[i in 1..2] = x[i] + y[i] => 8.0 10.0
            r[i] = y[i] + x[i + 1] => 7.0 9.0 11.0
            r[i] = x[i] + y[i] ?? 0 => 6.0 8.0 10.0 8.0 9.0
            r = count(i if has(y[i]): x[i] > 0) => 3
            r[k] = x[at[k]] ?? -1 => 6 -1
            r[i] = y[i] + sum(i: x[i]) => 36.0 37.0 38.0
            r = sum(i, j in 0..<x[i]: 1) => 35
            r = sum(i in 0..2, j in i..2: 1) => 6
            r = sum(n in 0..n: n) => 3
            r[n in 0..n] = n => 0 1 2
            r[t in 1..8 by 3] = t => 1 4 7
            r[t in 1..<7 by 3] = t => 1 4
            r[t in 3..2] = x[99] => ''
            let d[k in -4..4 by 4] = k; r[k] = d[k] + k => -8 0 8
            let d[k in -4..4 by 4] = k; r[k in 3..5] = d[k] ?? 1 => 1 4 1
            let d[k in -4..4 by 4] = k; r = len(d) => 3
            r = len(M) * 10 + len(M, 1) => 23
            r = sum(i: row[i] * column[i]) + len(row) => 35
            r = len(row) => 1
            r[i] = row[i] + row[0, 2] + len(row) => 7 8 9
            r[i] = column[i] + column[2, 0] => 10 11 12
            r = sum(i in 0..<W: x[i]) => 18
            r = count(i in 0..<1e3: true) => 1000
            r[t in 1..3] = sum(k in t - W//2 ..< t - W//2 + W: x[k]) => 18 21 24
            let h = W//2; r[t in h..W by h] = x[t - h] => 5 6 7
            let lo[t in 1..2] = t - W//2; r[t] = x[lo[t]] => 5 6
            r[t in 0..1] = x[min(W, half * 4, t + W - 2)] => 6 7
            r[t in 0..1] = x[where(t > 0, W, t)] => 5 8
            r = x[max(i: y[i])] => 8
            r = rand(W, 1) == rand(3, 1) => true
            r = sum(i in 0..9: where(i < len(x), x[i], 0)) => 35
            r = sum(i in 0..9 if i < 5: x[i]) => 35
            r = sum(i in 0..9, j in i..4: x[i]) => 95
            let d[i] = x[i + 1] - x[i]; r = sum(i in 0..3: d[i]) => 4
            let pi = 3; r = pi => 3
            """)
    void givesIndicesTheirRanges(String text, String expected) {
        assertThat(trial(text).printed()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            r = sum(i: signal[i]) => input signal is not bound
            let total = 1; r = totl => did you mean total?
            r = sum(i: x[i] * j) => indices here: i
            r = x[j] => index j has no range
            r = sum(i: x[i + 1]) => index i has no range
            r = count(i: has(x[i])) => index i has no range
            r = sum(i: x[i] ?? 0) => index i has no range
            r = sum(i: x[i] * y[i]) => x has length 5, but y has length 3
            r = sum(i: M[i, i]) => axis 0 of M has length 2, but axis 1 of M has length 3
            let d[k in 1..3] = k; r = sum(i: d[i] * y[i]) => d has length 3 (1..3), but y has length 3
            r = sum(i: M[i]) => M has shape [2, 3], but is read with 1 subscript
            r = x[0, 0] => x has shape [5], but is read with 2 subscripts
            r = x + 1 => x has shape [5], but is used as a scalar
            r = n[0] => n is used as an array, but is bound to the scalar 2
            r = len(M, 2) => M has shape [2, 3], and so no axis 2
            r[i in 0..1] = len(M, i) => len's axis cannot depend on an index
            r = sum(i in 0..half: i) => a range's bound must be a whole number, and half is 0.5
            r[t in 0..1] = x[t + W / 2] => a subscript of x must be a whole number, and W / 2 is 1.5
            r = sum(i in 0..700.000000000001: i) => must be a whole number
            r = sum(i in 0..2^51 + 0.5: 0) => must be a whole number
            r = sum(i in 0..1, j in 0..floor(i + 0.7 / 0.001): j) => must be a whole number
            r = sum(i in 0..inf: i) => must be a whole number
            r = sum(i in 0..1e30: i) => does not fit in 64 bits
            r[t in 0..1] = x[t / 1] => this is a real that varies
            r[i] = x[y[i]] => this is a real that varies
            r[i] = x[y[i] > 0] => must be an integer, and this is a bool
            r = gcd(4, half) => gcd takes integers
            r[i in 0..3 by n - 2] = i => the step of index i is 0
            r = sum(i in 0..3 by -1: i) => the step of index i is -1
            r[i in -9223372036854775807..9223372036854775807] = 1 => too large
            r = find(i: x[i] > x[i + 1]) => index 5 is outside x
            r = find(i: i > 0) => index i has no range
            r[i in 0..<len(x)] = x[i + 1] => index 5 is outside x, whose range is 0..4
            r = sum(i in 0..2, j in 0..1: x[n * j - i + 1]) => index -1 is outside x
            r = M[0, 3] => index 3 is outside axis 1 of M, whose range is 0..2
            let d[k in 0..4 by 2] = k; r = d[3] => index 3 is outside d, whose range is 0..4 by 2
            let d[i] = x[i + 1] - x[i]; r = sum(i: d[i]) => index 5 is outside x
            """)
    void refusesBeforeTheRun(String text, String words) {
        assertThatThrownBy(trial(text)::check).isInstanceOfSatisfying(Problem.class, problem -> {
            assertThat(Report.render(problem, "f", text)).contains(words);
            assertThat(problem.span()).isPresent();
        });
    }

    @Test
    void refusesABindingThatIsNotUsed() {
        Problem problem =
                Trial.of("param steps = 3; r = steps + n").scalar("step", 9).problem();
        assertThat(Report.render(problem, "f", ""))
                .isEqualTo("the formula does not use the binding step\ndid you mean steps?");
        assertThat(Trial.of("r = 1").scalar("r", 9).problem()).hasMessage("r is bound, but the formula defines it");
        assertThat(Trial.of("r = 1").scalar("pi", 9).problem().hint()).contains("it has no inputs or params");
    }

    @Test
    void aBindingHidesAConstant() {
        assertThat(Trial.of("r = pi").scalar("pi", 3).printed()).isEqualTo("3");
    }

    @Test
    void aOneByOneArrayIsAWeakScalar() {
        Formula formula = trial("r = W").check();
        assertThat(formula.inputs()).isEmpty();
        assertThat(formula.outputs().getFirst().body()).isInstanceOf(Term.Scalar.class);
        assertThat(Trial.of("r = W * x[0]")
                        .matrix("W", Element.F64, 1, 1, 3)
                        .vector("x", Element.F32, 2)
                        .value())
                .isEqualTo(Value.real(Type.F32, 6));
    }

    @Test
    void aRangeThatReadsDataIsResolvedOnce() {
        Trial trial = trial("top = max(i: x[i]); let m = top - 7; a[b in 0..m] = b; r[b in 0..m] = a[b] + top");
        assertThat(trial.printed()).isEqualTo("9 10 11");
        assertThat(trial.resolved()).hasSize(1);
        assertThat(trial.resolved().getFirst().definitions())
                .filteredOn(Definition::isOutput)
                .hasSize(1);
    }

    @Test
    void anAxisHoldsOnlyScalarsAndNeedsNoResolverForThem() {
        Trial trial = trial("let m = len(x) - n; r[b in 0..m] = sum(i in 0..<at[0]: b)");
        Definition.Axis axis = trial.check().outputs().getFirst().axes().getFirst();
        assertThat(axis.index().bound()).isInstanceOf(Term.Scalar.class);
        assertThat(axis.count()).isEqualTo(4);
        assertThat(trial.resolved()).isEmpty();
    }
}
