package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.tailfold.Device;
import org.tailfold.Engine;
import org.tailfold.Options;
import org.tailfold.Plan;
import org.tailfold.Program;
import org.tailfold.Tensor;

class PassesTest {
    private static final Map<String, Tensor> X = Map.of("x", Tensor.of(new float[5000]));

    @Test
    void eachPassIsPrintedInTheUsersNames() {
        assertThat(passes("param gain = 2; z[i] = (x[i] - mean(j: x[j]))^2 * gain", Options.defaults()))
                .containsSubsequence(
                        "Pass: lower\n  for (i < 5000)\n",
                        "gain = 2",
                        "z[i]: f32 = ",
                        "Pass: unroll short folds (no change)",
                        "Pass: slide places (no change)",
                        "Pass: square triangles (no change)",
                        "Pass: separate folds\n",
                        "let z_sum[]: f64 = sum(j < 5000: x[j])",
                        "Pass: drop dead assignments",
                        "Pass: fuse into stages\n  stage ()",
                        "stage (i < 5000)",
                        "Pass: cut into bands (no change)");
    }

    @Test
    void bandsAreGoneAfterTheLastPass() {
        String formula = "let w[t in 0..<4000] = sum(k in 0..<100: x[t + k]); r = max(t: w[t])";
        String text = passes(formula, Options.defaults().withMemoryLimit(1 << 16));
        int last = text.indexOf("Pass: cut into bands\n");
        assertThat(text.substring(0, last)).contains("banded r_sum");
        assertThat(text.substring(last)).contains("let r_sum#2").doesNotContain("banded");
    }

    @Test
    void aFindShowsItsTestAndItsTables() {
        assertThat(passes("h = find(a in 1..400, b in a..400, c in 1..600: a^2 + b^2 == c^2)", Options.defaults()))
                .containsSubsequence(
                        "Pass: lower\n  search (a < 400, b < 400, c < 600)",
                        "find (",
                        "Pass: add the join's tables\n  for (",
                        "Pass: fuse into stages\n  stage (");
    }

    @Test
    void aChainOfLetsIsPrintedInLinearSpace() {
        assertThat(passes(chain(40), Options.defaults()))
                .contains("%30 = ")
                .hasSizeLessThan(3 * passes(chain(20), Options.defaults()).length());
    }

    private static String chain(int length) {
        return IntStream.range(0, length)
                .mapToObj(at -> "let a%d[i] = a%d[i] * a%<d[i] + 1; ".formatted(at + 1, at))
                .collect(Collectors.joining("", "let a0[i] = x[i]; ", "r[i] = a" + length + "[i]"));
    }

    private static String passes(String formula, Options options) {
        Plan plan;
        try (Engine engine = Engine.open(Device.cpu(), options)) {
            plan = engine.plan(Program.compile(formula), formula.contains("x[") ? X : Map.of());
        }
        return plan.passes();
    }
}
