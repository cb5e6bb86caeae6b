package org.tailfold.compiler.syntax;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.interpret.Trial;

@Timeout(60)
class LimitsTest {
    @Test
    void takesTheLongestSum() {
        int terms = Limits.DEPTH - 10;
        Trial trial =
                Trial.of("s = sum(i: x[i]" + " + x[i]".repeat(terms - 1) + ")").vector("x", Element.I32, 1, 2);
        assertThat(trial.value().bits()).isEqualTo(3L * terms);
    }

    @Test
    void keepsTheWrittenOrderOfALongSum() {
        assertThat(Trial.of("s = 1e16" + " + 1".repeat(2000)).value().asDouble())
                .isEqualTo(1e16);
    }

    @Test
    void takesTheDeepestNesting() {
        int levels = Limits.NESTING;
        assertThat(Trial.of("s = " + "abs(".repeat(levels) + "1" + ")".repeat(levels))
                        .printed())
                .isEqualTo("1");
        assertThat(Trial.of("s = " + "sum(i in 1..1: ".repeat(levels) + "i" + ")".repeat(levels))
                        .printed())
                .isEqualTo("1");
    }

    @Test
    void takesManyOutputs() {
        String text = IntStream.range(0, 200)
                .mapToObj(n -> "s" + n + " = sum(i: x[i] * " + n + ")\n")
                .collect(Collectors.joining());
        assertThat(Trial.of(text).vector("x", Element.I32, 1, 2).printed()).isEqualTo("597");
    }

    @Test
    void letsThatEachUseTheLastTwiceTakeLinearTime() {
        assertThat(Trial.of(doublings(60) + "r[i] = a60[i]").printed()).isEqualTo("0 " + (1L << 60));
        assertThat(Trial.of(doublings(90) + "r = a90[1] == 2^90").printed()).isEqualTo("true");
        assertThat(Trial.of(doublings(60) + "r[k in 0..max(i: a60[i]) // 2^60] = k")
                        .printed())
                .isEqualTo("0 1");
    }

    @Test
    void takesALongChainOfLets() {
        assertThat(Trial.of(doublings(5000) + "r = a5000[0]").printed()).isEqualTo("0");
    }

    @Test
    void refusesWhatLiesPastALimit() {
        assertRefused("s = " + "(".repeat(9999) + "1" + ")".repeat(9999), "nested more than 256");
        assertRefused("s = " + "-".repeat(9999) + "1", "nested more than 256");
        assertRefused("s = " + "2^".repeat(9999) + "1", "nested more than 256");
        assertRefused("s = " + "x[0] ?? ".repeat(9999) + "1", "nested more than 256");
        assertRefused("s = 1" + "+1".repeat(400_000), "more than 20000 operations");
        assertRefused("s = min(1" + ",1".repeat(30_000) + ")", "more than 20000 operations");
        assertRefused(doublings(15_000) + "r = a15000[0]", "more than 20000 operations");
        assertRefused("s = 1" + " ".repeat(Limits.LENGTH), "longer than 1000000");
        assertRefused("s = " + "1".repeat(1001), "more than 1000 digits");
        assertRefused("s = sum(i" + ", i".repeat(32) + ": 1)", "at most 32 indices");
    }

    private static String doublings(int count) {
        return IntStream.range(0, count)
                .mapToObj(n -> "let a" + (n + 1) + "[i] = a" + n + "[i] + a" + n + "[i]\n")
                .collect(Collectors.joining("", "let a0[i in 0..1] = i\n", ""));
    }

    private static void assertRefused(String text, String words) {
        assertThatThrownBy(() -> Parser.parse(text)).isInstanceOf(Problem.class).hasMessageContaining(words);
    }
}
