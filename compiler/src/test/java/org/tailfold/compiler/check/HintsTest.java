package org.tailfold.compiler.check;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.compiler.interpret.Trial;

/** Following a hint must not give a wrong answer. */
class HintsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "mode(i in 0..3: i)",
                "nanmax(i in 0..3: i)",
                "cummax(i in 0..3: i)",
                "xcorr(i in 0..3: i, i)",
                "median(1)",
                "conv(1, 2)",
                "cot(1)",
                "cosd(1)",
                "sind(1)",
                "erfi(1)",
                "acoth(1)",
                "exp2(1)",
                "expm(1)",
                "log1(1)",
                "isinf(1)",
                "rsqrt(4)",
                "sorted(1)",
                "randi(1, 2)",
                "phi",
                "xi",
                "tan"
            })
    void offersNothingOfAnotherMeaningAsASpelling(String expression) {
        assertThat(hint(expression)).doesNotContain("did you mean");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            sqt(4) => did you mean sqrt?
            SQRT(4) => did you mean sqrt?
            summ(i in 0..3: i) => did you mean sum?
            argmxa(i in 0..3: i) => did you mean argmax?
            arcsin(1) => did you mean asin(x)?
            NaN => did you mean nan?
            cot(1) => the functions and reducers are abs, sign
            x(1) => counts from 0
            size(x) => the length of one axis
            5 & 1 => bitand(a, b) for bits
            sum(i in 0..<2.5: i) => round(...) gives the nearest
            gcd(0.7 / 0.001, 7) => int(round(...))
            3^(0 - 1) % 7 => no modular inverse
            """)
    void saysWhatItsAdviceMeans(String expression, String words) {
        assertThat(hint(expression)).contains(words);
    }

    @ParameterizedTest
    @ValueSource(strings = {"prod(k in 1..30: k) % 31", "2^100 // 3 % 7", "sum(k in 0..1: 2^62) % 7"})
    void anOverflowDoesNotAdviseReals(String expression) {
        assertThat(hint(expression)).doesNotContain("f64").contains("spoils a remainder");
    }

    private static String hint(String expression) {
        return Trial.of("r = " + expression).problem().hint().orElse("");
    }
}
