package org.tailfold.compiler.syntax;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.error.Report;
import org.tailfold.compiler.interpret.Trial;

class ParserTest {
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            -2^2 => -4
            2^3^2 => 512
            2^-1 => 0.5
            2^-1 * 4 => 2.0
            2 * -3 => -6
            - -3 => 3
            -7 // 2 => -4
            1 + 2 * 3 => 7
            (1 + 2) * 3 => 9
            10 - 3 - 2 => 5
            24 / 4 / 2 => 3.0
            17 // 5 % 2 * 3 => 3
            1 + 1 == 2 => true
            not 1 == 2 => true
            not not true => true
            not true and false => false
            true or true and false => true
            false or not false => true
            (1 < 2) == (2 < 3) => true
            .5 + 1. + 1e1 + 25E-2 => 11.75
            sum(i in 1+1..2*2: i) => 9
            sum(i in -1..<5 by 1 + 1: i) => 3
            max(1, 7, 3) + max(i in 1..2, j in 3..4: i * j) => 15
            """)
    void groupsByPrecedence(String expression, String expected) {
        assertThat(Trial.of("r = " + expression).printed()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            x[0] ?? 1 + 2 => 7
            x[9] ?? -3^2 => 9
            -x[9] ?? +3 => -3
            2^x[9] ?? 3 => 8
            x[9] ?? x[8] ?? 4 => 4
            x[9] ?? (1 + 1) * 3 => 6
            """)
    void paddingBindsTightest(String expression, String expected) {
        assertThat(Trial.of("r = " + expression).vector("x", Element.I64, 5).printed())
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a = 1; r = a + 2",
                "\n\n# note\na = 1 # note\n;;\nr = a + 2\n",
                "\uFEFFa = 1\r\nr = a + 2\r\n",
                "a = 1\rr = a + 2",
                "r =\n  1 + # note\n\n  2",
                "r = (1\n + 2\n)",
                "r = int(true and\n true) + 2",
                "let t = false or\n true\nr = t + 2",
                "größe = 1; 長さ = 1; योग = größe + 長さ; r = योग + 1",
                "sum = sum(max in 1..2: max); r = sum",
                "let = 1; param = 1; let in = 1; let by = 1; r = sum(i in in..let + param by by: i)"
            })
    void cutsTextIntoStatements(String text) {
        assertThat(Trial.of(text).printed()).isEqualTo("3");
    }

    @Test
    void listsNames() {
        Script script = Parser.parse("param n = -3; let t[s in 0..n] = s * dt * pi; b[s] = t[s] * len(y); a = inf[0]");
        assertThat(script.inputNames()).containsExactly("dt", "y", "inf");
        assertThat(script.paramNames()).containsExactly("n");
        assertThat(script.outputNames()).containsExactly("b", "a");
    }

    @Test
    void parsesFind() {
        Script script = Parser.parse("hits = find(a in lo..hi, b in a..hi: a^2 == b); n = len(hits); f = hits[0, 1]");
        assertThat(script.inputNames()).containsExactly("lo", "hi");
    }

    /** The dollar sign marks where the caret belongs. */
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            s = sum$(i: x[i] => this '(' is never closed
            s = 1$) => this ')' closes no bracket
            s = x[1$) => expected ']', but found ')'
            s = $2x => a product needs *
            s = $1.2.3 => this is not a number
            s = a $** 2 => a power is written with ^
            s = a $&& b => write 'and'
            s = a $|| b => write 'or'
            s = a $~= b => != to compare
            s = a $? b : c => where(test, a, b)
            s = a $.* b => operators already work on elements
            s = a $− b => unexpected character '−' (U+2212)
            s = a $@ b => unexpected character '@'
            s = 1 $2 => expected an operator or the end of the statement, but found '2'
            s = 1 +$ => expected a value, but found the end of the formula
            s = $+1 => expected a value, but found '+'
            s = x[$] => expected a value
            s = x[1$:3] => a range belongs to an index
            s = x[1]$[2] => all in one bracket
            s = 1 $if a => a filter stands before a reducer's colon
            s = count(i: x[i] $= 1) => a comparison is written ==
            s = 1; $+ 2 => end the line before with the operator
            $3 = 1 => expected a name to define
            sum$(i: x[i]) => a statement names its result
            s[$1] = 2 => expected an index's name
            s = sum(i $= 0..3: i) => a range is written i in a..b
            s = sum(i in 3$: i) => expected '..' or '..<'
            s = sum(i $in 0..3, i) => a reducer with ':' before its body
            param p = $a; s = 1 => a param's default must be a number
            param p = $1 + 1; s = 1 => use let for a computed value
            param p = $9223372036854775808; s = 1 => overflows 64 bits
            b = 1 < 2 $< 3 => comparisons cannot be chained
            b = 1 == 2 $!= true => write a < b and b < c
            b = 1 == $not true => 'not' binds more loosely
            s = a $?? 0 => ?? must follow an array with subscripts
            s = $sinn(1) => did you mean sin?
            s = $ln(1) => did you mean log(x)?
            s = $signal(3) => unknown function signal
            s = $weights(3) => square brackets: weights[i]
            s = $maen(i: x[i]) => did you mean mean?
            s = $mode(i: x[i]) => unknown reducer mode
            s = $sin(i: x[i]) => sin is a function, not a reducer
            s = $sum(x) => sum is a reducer, and needs an index
            s = $sin(1, 2) => sin takes 1 argument, not 2
            s = $max(x) => as a reducer: max(i: x[i])
            s = $rand(1) => rand takes 2 or more arguments, not 1
            s = $len() => len takes 1 or 2 arguments, not 0
            s = len($x[0]) => len takes an array's name
            s = has($x) => has takes an array with subscripts
            s = $cov(i: x[i]) => cov takes two expressions after the colon, not 1
            s = $sum(i: x[i], 2) => sum takes one expression after the colon, not 2
            s = argmax(i, $j: M[i, j]) => argmax takes one index only
            s = 1 + $find(i: x[i] > 0) => find must be a whole statement
            s[j in 0..1] = $find(i: x[i] > j) => find must be a whole statement
            $ => the formula has no output
            let $a = 1 => the formula has no output
            a = 1; $a = 2 => a is defined twice
            s = sum(i, $i: x[i]) => index i is listed twice
            s[t in 0..$s[0]] = 1 => s reads itself
            let f(n) = n * $f(n - 1); s = f(3) => f calls itself
            s = $f(3); let f(n) = n => f is called before it is defined
            let f(n) = n * $a; a = 1; s = f(3) => a is read before it is defined
            let f(n) = n; let $f(m) = m; s = 1 => f is defined twice
            let f(n) = n; $f = 1 => f is defined twice
            let f(n, $n) = n; s = 1 => parameter n is listed twice
            let f(n) = n; s = $f(1, 2) => f takes 1 argument, not 2
            let f(n) = n; s = $f[0] => f is a function
            let f(v) = v[0]; s = f($2) => must be an array's name
            let gauss(r) = r; s = $gaus(2) => did you mean gauss?
            f$(n) = n => a function as let f(x)
            a = $b; b = 1 => b is read before it is defined
            a[i in 0..3, j in 0..$i] = 1 => a range of a depends on its index i
            s = sum(x in 0..3: $x[0]) => x is an index here, not an array
            param p = 1; s = $p[0] => p is a scalar, not an array
            a = 1; s = len($a) => a is a scalar, not an array
            a[i in 0..3] = i; s = $a => a takes 1 subscript, not 0
            """)
    void pointsAtTheFault(String marked, String words) {
        String text = marked.replace("$", "");
        assertThatThrownBy(() -> Parser.parse(text)).isInstanceOfSatisfying(Problem.class, problem -> {
            assertThat(problem.kind()).isEqualTo(Problem.Kind.FORMULA);
            assertThat(Report.render(problem, "f", text)).contains(words);
            assertThat(problem.span().orElseThrow().start()).isEqualTo(marked.indexOf('$'));
        });
    }
}
