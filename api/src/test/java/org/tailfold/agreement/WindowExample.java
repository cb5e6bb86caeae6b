package org.tailfold.agreement;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.tailfold.Tensor;
import org.tailfold.compiler.formula.Reduction;

/** A random windowed formula with the output {@code m}, and a formula for the error that each window alone may have. */
final class WindowExample {
    private final Random random;
    private final Reduction reduction;
    private final Precision precision;
    private final boolean isOfIntegers;
    private final boolean readsLet;
    private final WindowShape shape;
    private final int hop;
    private final boolean isTimeFirst;
    private final boolean padsEdges;
    private final Map<String, Object> bindings = new LinkedHashMap<>();
    private final List<String> filters = new ArrayList<>();
    private final String value;
    private final String bound;
    private final String outerReducer;

    /** The same seed gives the same example on every machine. */
    WindowExample(long seed) {
        random = new Random(new SplittableRandom(seed).nextLong());
        List<Reduction> written =
                Stream.of(Reduction.values()).filter(Reduction::isWritten).toList();
        reduction = written.get(Math.floorMod(seed, written.size()));
        precision = random.nextBoolean() ? Precision.F32 : Precision.F64;
        isOfIntegers = precision == Precision.F64 && random.nextInt(4) == 0;
        readsLet = random.nextInt(5) == 0;
        boolean isArg = reduction.takesOneIndex();
        shape = !isArg && random.nextInt(7) == 0 ? WindowShape.box(random) : WindowShape.line(random, readsLet);
        hop = random.nextInt(3) > 0 ? 1 : random.nextInt(2, random.nextBoolean() ? 8 : 100);
        isTimeFirst = shape.otherIndex().isEmpty() || random.nextBoolean();
        padsEdges = random.nextInt(3) == 0;
        List<String> bodies = bodies();
        // Most windows of argmin and argmax keep a term, or the run would only fail.
        if (random.nextInt(isArg ? 8 : 3) == 0) {
            filters.add(filter());
        }
        value = call(reduction.name().toLowerCase(Locale.ROOT), String.join(", ", bodies));
        bound = bound(bodies);
        outerReducer = switch (reduction) {
            case ANY, ALL -> "count";
            default -> pick("max", "min", bound.equals("0") ? "argmax" : "max");
        };
    }

    Map<String, Object> bindings() {
        return bindings;
    }

    boolean readsLet() {
        return readsLet;
    }

    int timeAxis() {
        return readsLet || isTimeFirst ? 0 : 1;
    }

    int times() {
        return (shape.last() - shape.first()) / hop + 1;
    }

    long termsPerTime() {
        return shape.termsPerTime();
    }

    /** The formula, for every {@code stride}th time from the one at position {@code start}. */
    String text(int start, int stride) {
        return statement("m", value, outerReducer, start, stride);
    }

    /** The same with the output {@code bound} too. An extreme moves no further than the values that it chooses from. */
    String textWithBound(int start, int stride) {
        return text(start, stride) + "\n" + statement("bound", bound, "max", start, stride);
    }

    private String statement(String name, String body, String over, int start, int stride) {
        int step = hop * stride;
        String time = "t in " + (shape.first() + start * hop) + ".." + shape.last() + (step == 1 ? "" : " by " + step);
        String other = shape.otherIndex();
        String head = other.isEmpty() ? time : isTimeFirst ? time + ", " + other : other + ", " + time;
        if (!readsLet) {
            return name + "[" + head + "] = " + body;
        }
        String cell = name + "Cell" + (isTimeFirst ? "[t, u]" : "[u, t]");
        String term = name.equals("m") ? cell : "where(isfinite(" + cell + "), " + cell + ", 0)";
        return "let " + name + "Cell[" + head + "] = " + body + "\n" + name + "[t] = " + over + "(u: " + term + ")";
    }

    private List<String> bodies() {
        String x = read("x");
        return switch (reduction) {
            case COV, CORR -> List.of(x, read("y"));
            case QUANTILE -> List.of(x, pick("0", "0.1", "0.75", "1"));
            case SMALLEST, LARGEST, ARGSMALLEST, ARGLARGEST ->
                List.of(x, Long.toString(random.nextLong(1 + shape.window() / 4)));
            case COUNT -> List.of(x + " > 0");
            case ANY -> List.of(x + " > 2.5");
            case ALL -> List.of(x + " > -2.5");
            // Signs multiply exactly, in any order.
            case PROD -> List.of("sign(" + x + ")");
            case SUM, MEAN, MIN, MAX -> List.of(random.nextInt(3) == 0 ? x + " * " + read("y") : x);
            default -> List.of(random.nextInt(4) == 0 ? "abs(" + x + ")" : x);
        };
    }

    private String filter() {
        if (random.nextBoolean()) {
            bindings.put(
                    "gate",
                    WindowSignals.gate(
                            random, shape.window(), shape.signalShape().getFirst()));
            return "gate[" + shape.position() + "] " + (shape.isInside() ? "" : "?? 1 ") + "== 1";
        }
        String x = read("x");
        return pick("not isnan(" + x + ")", "isfinite(" + x + ")", x + " > 0.5", "abs(" + x + ") < 1e6");
    }

    private String read(String signal) {
        bindings.computeIfAbsent(signal, this::signal);
        String read = shape.read(signal);
        if (!shape.mayLeave(signal)) {
            return read;
        }
        if (padsEdges) {
            return "(" + read + " ?? -1)";
        }
        if (!filters.contains("has(" + read + ")")) {
            filters.add("has(" + read + ")");
        }
        return read;
    }

    private Tensor signal(String name) {
        boolean isColumnMajor = random.nextBoolean();
        List<Integer> lengths = isColumnMajor ? shape.signalShape().reversed() : shape.signalShape();
        long[] stored = lengths.stream().mapToLong(length -> length).toArray();
        Tensor signal = isOfIntegers
                ? WindowSignals.integers(random, shape.window(), stored)
                : WindowSignals.reals(random, precision, name.equals("x"), shape.window(), stored);
        return isColumnMajor ? signal.transpose() : signal;
    }

    private String bound(List<String> bodies) {
        String x = "f64(" + bodies.getFirst() + ")";
        String y = "f64(" + bodies.getLast() + ")";
        // A product may be contracted, and a mean is rounded once more.
        double sum = precision.sum + 2 * precision.rounding;
        return switch (reduction) {
            case SUM -> isOfIntegers ? "0" : sum + " * " + call("sum", "abs(" + x + ")");
            case MEAN -> sum + " * " + call("mean", "abs(" + x + ")");
            case MEDIAN, QUANTILE ->
                4 * precision.rounding + " * " + call("max", "where(isfinite(" + x + "), abs(" + x + "), 0)");
            case VAR -> precision.moment + " * " + call("var", x);
            case STD -> precision.moment + " * " + call("std", x);
            case COV -> precision.moment + " * " + call("std", x) + " * " + call("std", y);
            // The covariance's error, and half of each variance's.
            case CORR -> Double.toString(2 * precision.moment);
            case LOGSUMEXP -> {
                double ofSum = sum + precision.relativeError("exp");
                String size = "(abs(" + call("max", x) + ") + log(" + shape.termsPerTime() + "))";
                yield ofSum + " + " + (precision.relativeError("log") + 2 * precision.rounding) + " * " + size;
            }
            default -> "0";
        };
    }

    private String call(String reducer, String body) {
        String test = filters.isEmpty() ? "" : " if " + String.join(" and ", filters);
        return reducer + "(" + shape.indices() + test + ": " + body + ")";
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    @Override
    public String toString() {
        return new Example(text(0, 1), bindings, Map.of()).toString();
    }
}
