package org.tailfold.compiler.error;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.interpret.Trial;

class ReportTest {
    @Test
    void showsPlaceLineCaretAndHint() {
        String text = "let t[s in 0..3] = s\r\n\r\nA[s] = sum(i: D[i] * D[j] * t[s])\r\n";
        Problem problem = Trial.of(text).vector("D", Element.F32, 1).problem();
        assertThat(Report.render(problem, "sweep.fold", text)).isEqualTo("""
                sweep.fold:3:24: index j has no range
                A[s] = sum(i: D[i] * D[j] * t[s])
                                       ^
                indices here: s, i""");
    }

    @Test
    void alignsTheCaretUnderTabsAndWideLetters() {
        String text = "\uFEFF\t長𝑥 = @";
        assertThat(Report.render(Trial.of(text).problem(), "f", text))
                .isEqualTo("f:1:7: unexpected character '@'\n\t長𝑥 = @\n\t      ^");
    }

    @Test
    void cutsALongLineAroundTheCaret() {
        String text = "s = " + "1 + ".repeat(500) + "@" + " + 1".repeat(500);
        List<String> lines =
                Report.render(Trial.of(text).problem(), "f", text).lines().toList();
        assertThat(lines.get(1)).startsWith("...").endsWith("...").hasSizeLessThan(300);
        assertThat(lines.get(2).indexOf('^')).isEqualTo(lines.get(1).indexOf('@'));
    }

    @Test
    void showsAProblemWithNoPlace() {
        assertThat(Report.render(new Problem(Problem.Kind.INPUT, "cause", null, "hint"), "f", "s = 1"))
                .isEqualTo("cause\nhint");
    }
}
