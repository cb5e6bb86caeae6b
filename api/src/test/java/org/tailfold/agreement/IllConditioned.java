package org.tailfold.agreement;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.tailfold.Device;
import org.tailfold.ElementType;
import org.tailfold.Engine;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** Measures errors on hard data against exact sums, as shares of the promised bounds. It needs no test library. */
public final class IllConditioned {
    private static final int COLUMNS = 32;
    private static final int WINDOW = 300;
    private static final MathContext DIGITS = MathContext.DECIMAL128;

    enum Data {
        OFFSET,
        SPIKES,
        FIRST_SPIKE,
        STEPS,
        CANCELLING,
        HALF_ULPS,
        TINY,
        HUGE;

        double[] values(int count, boolean isSingle, long seed) {
            SplittableRandom random = new SplittableRandom(seed);
            double far = isSingle ? 1e6 : 1e14;
            double halfUlp = isSingle ? 0x1p-24 : 0x1p-53;
            double scale = isSingle ? 1e17 : 1e150;
            IntToDoubleFunction value = switch (this) {
                case OFFSET -> _ -> far + random.nextGaussian();
                case SPIKES -> _ -> random.nextGaussian() * (random.nextInt(1000) == 0 ? far * 1e3 : 1);
                case FIRST_SPIKE -> at -> random.nextGaussian() + (at < COLUMNS ? far : 0);
                case STEPS -> at -> random.nextGaussian() + at / 701 % 2 * far;
                case CANCELLING -> at -> random.nextGaussian() + (at % 2 == 0 ? far : -far);
                // Each small term is lost whole when it is added to a 1.
                case HALF_ULPS -> at -> at % (COLUMNS * COLUMNS) < COLUMNS ? 1 : halfUlp * random.nextDouble(0.98, 1);
                case TINY -> _ -> (3 + random.nextGaussian()) / scale;
                case HUGE -> _ -> (3 + random.nextGaussian()) * scale;
            };
            return IntStream.range(0, count)
                    .mapToDouble(value)
                    .map(real -> isSingle ? (float) real : real)
                    .toArray();
        }
    }

    /** The 32 and the 300 are {@link IllConditioned#COLUMNS} and {@link IllConditioned#WINDOW}. */
    enum Shape {
        WHOLE("r = %s(i: %s)"),
        ROWS("r[j in 0..<32] = %s(i in j * (len(x) // 32)..<(j + 1) * (len(x) // 32): %s)"),
        COLUMNS("r[j in 0..<32] = %s(k in 0..<len(x) // 32: %s)"),
        GROUPS("r[j in 0..<32] = %s(i if i %% 32 == j: %s)"),
        WINDOWS("r[j in 0..len(x) - 300] = %s(i in j..<j + 300: %s)"),
        RUNNING("r[j in 0..<len(x) - 1] = %s(i in 0..j + 1: %s)");

        private final String text;

        Shape(String text) {
            this.text = text;
        }

        Program program(String reducer) {
            String body = reducer.equals("cov") ? "x[i], y[i]" : "x[i]";
            return Program.compile(
                    text.formatted(reducer, this == COLUMNS ? body.replace("[i]", "[32 * k + j]") : body));
        }
    }

    /** Exact sums of some terms. */
    private record Totals(int count, List<BigDecimal> sums) {
        static final Totals NONE = of(0, 0, 0);

        static Totals of(int count, double first, double second) {
            BigDecimal x = new BigDecimal(first);
            BigDecimal y = new BigDecimal(second);
            return new Totals(count, List.of(x, y, x.abs(), x.multiply(x), y.multiply(y), x.multiply(y)));
        }

        Totals plus(int sign, Totals other) {
            return new Totals(
                    count + sign * other.count,
                    IntStream.range(0, sums.size())
                            .mapToObj(at -> sums.get(at)
                                    .add(
                                            sign > 0
                                                    ? other.sums.get(at)
                                                    : other.sums.get(at).negate()))
                            .toList());
        }

        /** The right value, and what its bound is a multiple of. */
        Expected expected(String reducer) {
            return switch (reducer) {
                case "sum" -> new Expected(sums.get(0), sums.get(2));
                case "var" -> new Expected(moment(3, 0, 0), moment(3, 0, 0));
                default ->
                    new Expected(
                            moment(5, 0, 1),
                            moment(3, 0, 0).multiply(moment(4, 1, 1)).sqrt(MathContext.DECIMAL32));
            };
        }

        private BigDecimal moment(int products, int first, int second) {
            return sums.get(products)
                    .multiply(BigDecimal.valueOf(count))
                    .subtract(sums.get(first).multiply(sums.get(second)))
                    .divide(BigDecimal.valueOf((long) count * (count - 1)), DIGITS);
        }
    }

    private record Expected(BigDecimal value, BigDecimal scale) {
        double share(double actual, double bound) {
            if (!Double.isFinite(actual)) {
                return Double.POSITIVE_INFINITY;
            }
            BigDecimal error = new BigDecimal(actual).subtract(value).abs();
            return error.signum() == 0 ? 0 : error.doubleValue() / scale.doubleValue() / bound;
        }
    }

    record Measurement(Device device, ElementType type, String reducer, Shape shape, Data data, double share) {}

    private IllConditioned() {}

    /** Takes a length, which 32 divides, and devices. Prints the worst share for each type, reducer and shape. */
    public static void main(String[] arguments) {
        List<Engine> engines = IntStream.range(1, arguments.length)
                .mapToObj(at -> Setup.parse(arguments[at]).openForGood())
                .toList();
        Map<String, Measurement> worst = new TreeMap<>();
        for (Measurement each : measure(engines, Integer.parseInt(arguments[0]), List.of(Shape.values()))) {
            worst.merge(
                    each.device() + " " + each.type() + " " + each.reducer() + " " + each.shape(),
                    each,
                    (a, b) -> a.share() >= b.share() ? a : b);
        }
        worst.forEach(
                (name, each) -> System.out.printf(Locale.ROOT, "%-28s %.3f %s%n", name, each.share(), each.data()));
        engines.forEach(Engine::close);
    }

    static List<Measurement> measure(List<Engine> engines, int length, List<Shape> shapes) {
        List<Measurement> measurements = new ArrayList<>();
        for (ElementType type : List.of(ElementType.F32, ElementType.F64)) {
            boolean isSingle = type == ElementType.F32;
            for (Data data : Data.values()) {
                double[] x = data.values(length, isSingle, 1);
                double[] y = data.values(length, isSingle, 2);
                Map<Shape, Map<Integer, Totals>> totals = totals(x, y);
                for (Shape shape : shapes) {
                    for (String reducer : List.of("sum", "var", "cov")) {
                        Map<String, Tensor> inputs = reducer.equals("cov")
                                ? Map.of("x", tensor(x, isSingle), "y", tensor(y, isSingle))
                                : Map.of("x", tensor(x, isSingle));
                        double bound = reducer.equals("sum") ? (isSingle ? 2e-6 : 1e-13) : (isSingle ? 1e-5 : 1e-11);
                        Map<Integer, Expected> expected = new HashMap<>();
                        totals.getOrDefault(shape, Map.of())
                                .forEach((at, own) -> expected.put(at, own.expected(reducer)));
                        for (Engine engine : engines) {
                            double share = worstShare(engine, shape.program(reducer), inputs, expected, bound);
                            measurements.add(new Measurement(engine.device(), type, reducer, shape, data, share));
                        }
                    }
                }
            }
        }
        return measurements;
    }

    private static double worstShare(
            Engine engine, Program program, Map<String, Tensor> inputs, Map<Integer, Expected> expected, double bound) {
        try (Results results = engine.run(program, inputs)) {
            double[] actual = results.get("r").toDoubleArray();
            return expected.entrySet().stream()
                    .mapToDouble(each -> each.getValue().share(actual[each.getKey()], bound))
                    .max()
                    .orElseThrow();
        }
    }

    /** For each output; of windows and running totals, for about 500 at an odd step. */
    private static Map<Shape, Map<Integer, Totals>> totals(double[] x, double[] y) {
        int step = x.length / 500 | 1;
        Map<Integer, Totals> before = new HashMap<>(Map.of(0, Totals.NONE));
        Map<Integer, Totals> columns = new HashMap<>();
        int row = x.length / COLUMNS;
        IntPredicate isKept = count -> count % step == 0 || (count - WINDOW) % step == 0 || count % row == 0;
        Totals running = Totals.NONE;
        for (int at = 0; at < x.length; at++) {
            Totals term = Totals.of(1, x[at], y[at]);
            columns.merge(at % COLUMNS, term, (a, b) -> a.plus(1, b));
            running = running.plus(1, term);
            if (isKept.test(at + 1)) {
                before.put(at + 1, running);
            }
        }
        Map<Integer, Totals> rows = new HashMap<>();
        Map<Integer, Totals> windows = new HashMap<>();
        Map<Integer, Totals> prefixes = new HashMap<>();
        before.forEach((count, own) -> {
            if (count % row == 0 && count > 0) {
                rows.put(count / row - 1, own.plus(-1, before.getOrDefault(count - row, Totals.NONE)));
            }
            Totals earlier = before.get(count - WINDOW);
            if (earlier != null) {
                windows.put(count - WINDOW, own.plus(-1, earlier));
            }
            if (count >= 2) {
                prefixes.put(count - 2, own);
            }
        });
        return Map.of(
                Shape.WHOLE, Map.of(0, running),
                Shape.ROWS, rows,
                Shape.COLUMNS, columns,
                Shape.GROUPS, columns,
                Shape.WINDOWS, windows,
                Shape.RUNNING, prefixes);
    }

    private static Tensor tensor(double[] values, boolean isSingle) {
        return isSingle ? Tensor.of(Tensor.of(values).toFloatArray()) : Tensor.of(values);
    }
}
