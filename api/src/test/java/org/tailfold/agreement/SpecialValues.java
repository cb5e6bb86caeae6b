package org.tailfold.agreement;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;

/** Short formulas on the values that the others avoid: NaN, infinities, zeros, subnormals and large offsets. */
final class SpecialValues {
    private static final List<Double> NOT_FINITE =
            List.of(Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY);
    private static final List<Double> EDGES = List.of(
            0.0,
            1.0,
            0.5,
            1.5,
            2.0,
            2.5,
            3.0,
            1e-45,
            1e-39,
            4.9e-324,
            1e-310,
            88.0,
            104.0,
            709.0,
            746.0,
            3.4e38,
            1.7e308,
            0x1p24,
            0x1p53,
            Math.PI,
            Math.PI / 2,
            1 + 0x1p-23,
            1 - 0x1p-24,
            Double.NaN,
            Double.POSITIVE_INFINITY);

    private SpecialValues() {}

    /** Functions and operators over their whole domains. */
    static Example functions(Draft draft) {
        int length = draft.length(33, 4099);
        String x = draft.array("x", draft.precision.type, _ -> anyReal(draft), length) + "[i]";
        String y = draft.array("x", draft.precision.type, _ -> anyReal(draft), length) + "[i]";
        for (int count = 0; count < 3; count++) {
            String name = draft.pick(Smooth.names());
            double ulps = draft.precision.ulps(name);
            // Near their zeros, these are promised in ulp of 1.
            double absolute = List.of("lgamma", "digamma").contains(name) ? 16 * 2 * draft.precision.rounding : 0;
            draft.output(draft.name("r"), "[i] = " + name + "(" + x + ")", new Example.Tolerance(absolute, ulps, true));
        }
        String pair = "(" + x + ", " + y + ")";
        String binary = draft.pick("atan2", "hypot", "^", "//", "%", "/");
        boolean isFunction = Character.isLetter(binary.charAt(0));
        elementwise(draft, isFunction ? binary + pair : x + " " + binary + " " + y, draft.precision.ulps(binary), true);
        elementwise(
                draft, x + "^" + draft.pick("0", "1", "2", "3", "-1", "-2", "0.5"), draft.precision.ulps("^"), true);
        elementwise(
                draft,
                draft.pick("-", "abs", "sign", "floor", "ceil", "round", "f32", "f64", "isnan", "isfinite") + "(" + x
                        + ")",
                0,
                true);
        elementwise(
                draft, x + draft.pick(" + ", " - ", " * ", " < ", " <= ", " > ", " >= ", " == ", " != ") + y, 0, true);
        elementwise(draft, draft.pick("min", "max") + pair, 0, false);
        return draft.example();
    }

    private static void elementwise(Draft draft, String body, double ulps, boolean tellsZerosApart) {
        draft.output(draft.name("r"), "[i] = " + body, new Example.Tolerance(0, ulps, tellsZerosApart));
    }

    private static double anyReal(Draft draft) {
        int exponents = draft.precision == Precision.F32 ? 150 : 1075;
        double size = switch (draft.between(0, 3)) {
            case 0 -> draft.pick(EDGES);
            case 1 -> Math.scalb(draft.random.nextDouble(1, 2), draft.between(-exponents, exponents));
            case 2 -> Math.scalb(draft.random.nextDouble(1, 2), draft.between(-25, 25));
            default -> draft.random.nextDouble(4);
        };
        return draft.oneIn(3) ? -size : size;
    }

    /** Reducers along either axis and over windows, of values within 1 of an offset, and a few that are not finite. */
    static Example reducers(Draft draft) {
        Precision precision = draft.precision;
        double offset = draft.pick(0.0, precision == Precision.F32 ? 3000 : 1e9);
        int rows = draft.length(0, 4099);
        int columns = draft.length(1, 9000 / Math.max(1, rows));
        int rarity = draft.pick(3, rows + 1, rows * columns + 1);
        double spread = draft.pick(0.0, 1.0, 1.0, 1.0);
        LongFunction<Number> values = _ -> draft.oneIn(rarity)
                ? draft.pick(NOT_FINITE)
                : offset + 0.1 + spread * draft.random.nextDouble(-0.9, 0.9);
        String x = draft.array("x", precision.type, values, rows, columns) + "[i, j]";
        String y = draft.array("x", precision.type, values, rows, columns) + "[i, j]";
        int window = draft.length(1, 17);
        Loop loop = draft.pick(
                new Loop("[j]", "i", rows),
                new Loop("[i]", "j", columns),
                new Loop("", "i, j", rows * columns),
                new Loop("[j]", "i if not isnan(" + x + ")", rows),
                new Loop("[t in 0.." + (rows - window) + ", j]", "i in t..<t + " + window, window));
        List<String> names =
                new ArrayList<>(List.of("sum", "mean", "min", "max", "var", "std", "cov", "corr", "logsumexp"));
        if (loop.terms() > 0 && !loop.head().contains(",")) {
            names.addAll(List.of("argmin", "argmax"));
        }
        for (int count = 0; count < 3; count++) {
            String name = draft.pick(names);
            String body = name.startsWith("co") ? x + ", " + y : x;
            double size = offset + 1;
            double error = switch (name) {
                case "sum" -> precision.sum * size * loop.terms();
                case "mean" -> (precision.sum + 2 * precision.rounding) * size;
                case "var", "std", "cov" -> 2 * precision.moment * spread;
                case "corr" -> 2 * precision.moment;
                case "logsumexp" ->
                    precision.sum + precision.relativeError("log") * (size + 1 + Math.log1p(loop.terms()));
                default -> 0;
            };
            draft.output(
                    draft.name("r"),
                    loop.axes() + " = " + name + "(" + loop.head() + ": " + body + ")",
                    Example.Tolerance.absolute(error));
        }
        return draft.example();
    }

    private record Loop(String axes, String head, int terms) {}
}
