package org.tailfold.agreement;

import java.util.List;

/** Formulas on data from 1e-30 to 1e30, or far beyond in f64, which the user scales back inside the reducer. */
final class Scales {
    /** Every value is its scale times a number within this of 1. */
    private static final double SPREAD = 0.05;

    /** X and Y stand for elements of two arrays, and U and V for values near the reciprocals of their scales. */
    private record Term(String text, int factors) {}

    private static final List<Term> TERMS = List.of(
            new Term("X * U", 2),
            new Term("U * X * (V * Y)", 4),
            new Term("(X / (1 / U))^2", 4),
            new Term("(X * U)^4", 8),
            new Term("(X * U)^3 / (Y * V)", 8),
            new Term("((X * U)^4 * (Y * V))^2", 20));

    private final Draft draft;
    private final Precision precision;

    private Scales(Draft draft) {
        this.draft = draft;
        this.precision = draft.precision;
    }

    static Example example(Draft draft) {
        Scales scales = new Scales(draft);
        switch (draft.between(0, 5)) {
            case 0 -> scales.product();
            case 1 -> scales.statistic();
            default -> scales.sum();
        }
        return draft.example();
    }

    private void sum() {
        int length = draft.length(1, 1031);
        int outputs = draft.length(1, 129);
        double first = scale();
        double second = scale();
        Term term = draft.pick(TERMS);
        // A window moves along the arrays; the other forms stay inside their first elements.
        String head = draft.pick(
                "i in 0..<N",
                "i in 0..<N",
                "i in 0..<N if i % 3 != 1",
                "i in s..<s + N",
                "i in 0..s",
                "i in 0..<N if i % 11 == s");
        String text = term.text()
                .replace("X", values("x", first, length + outputs) + "[i]")
                .replace("Y", values("y", second, length + outputs) + "[i]")
                .replace("U", values("u", 1 / first, outputs) + "[s]")
                .replace("V", values("v", 1 / second, outputs) + "[s]");
        boolean isMean = draft.oneIn(3);
        double size = Math.pow(1 - SPREAD, -term.factors()) * (isMean ? 1 : Math.max(length, outputs));
        draft.output(
                "r",
                "[s in 0..<%d] = %s(%s: %s)"
                        .formatted(outputs, isMean ? "mean" : "sum", head.replace("N", "" + length), text),
                Example.Tolerance.absolute(size * (precision.sum + 2 * term.factors() * precision.rounding)));
    }

    /** The large terms all come first, so that any order overflows somewhere. */
    private void product() {
        int half = draft.length(1, 257);
        double scale = scale();
        String x = draft.array(
                "x", precision.type, at -> near(at % (2L * half) < half ? scale : 1 / scale), 2L * half + 40);
        draft.output(
                "r",
                draft.pick(
                                " = prod(i in 0..<N: X[i])",
                                "[t in 0..40] = prod(i in t..<t + N: X[i])",
                                "[t in 0..40] = prod(i in 0..<N: X[i] * (1 + t // 40))")
                        .replace("N", "" + 2 * half)
                        .replace("X", x),
                new Example.Tolerance(0, 2.0 * half + 2, false));
    }

    private void statistic() {
        int length = draft.length(2, 4099);
        double scale = scale();
        String x = values("x", scale, length);
        String y = values("y", scale(), length);
        draft.output("m", " = mean(i: " + x + "[i])", Example.Tolerance.absolute(1.1 * scale * precision.sum));
        draft.output("s", " = std(i: " + x + "[i])", Example.Tolerance.absolute(1.5 * scale * precision.moment));
        draft.output("c", " = corr(i: " + x + "[i], " + y + "[i])", Example.Tolerance.absolute(2 * precision.moment));
    }

    private double scale() {
        int most = precision == Precision.F64 && draft.oneIn(2) ? 140 : 30;
        return Math.pow(10, draft.pick(-most, most, draft.between(-most, most)));
    }

    private String values(String stem, double scale, int length) {
        return draft.array(stem, precision.type, _ -> near(scale), length);
    }

    private double near(double scale) {
        return scale * draft.pick(-1, 1) * draft.random.nextDouble(1 - SPREAD, 1 + SPREAD);
    }
}
