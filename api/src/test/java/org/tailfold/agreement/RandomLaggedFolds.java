package org.tailfold.agreement;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.tailfold.Device;
import org.tailfold.Engine;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** A weighted moment or a count over one window at many lags, on hard data. */
final class RandomLaggedFolds {
    /** A fold over # of X, Y and the weight W, and the size of which its error may be a share. */
    private static final List<String> FOLDS = List.of(
            "cov(#: X, Y, W)|std(#: X, W) * std(#: Y, W)",
            "cov(#: Y, X, W)|std(#: X, W) * std(#: Y, W)",
            "corr(#: X, Y, W)|1 + 0 * count(#: true)",
            "var(#: X, W)|var(#: X, W)",
            "count(#: true)|0 * count(#: true)",
            "cov(#: X, Y, W) + 0 * count(#: true)|std(#: X, W) * std(#: Y, W)",
            "cov(#: X, 2 * X, W)|2 * var(#: X, W)");

    /** X and Y, of which the last has its channels side by side. */
    private static final List<String> SIGNALS = List.of(
            "x[t + k + d - 5]|y[t + k - 5]",
            "x[t + k - d]|y[t + k]",
            "x[t - k + d]|y[t - k]",
            "u[t + k + d, c]|u[t + k, 2]");

    private final Precision precision;
    private final String[] texts;
    private final Map<String, Tensor> inputs;

    RandomLaggedFolds(long seed, boolean isClean) {
        SplittableRandom random = new SplittableRandom(seed);
        this.precision = random.nextInt(3) == 0 ? Precision.F32 : Precision.F64;
        RandomSignals data = new RandomSignals(random, precision, isClean);
        int taps = random.nextInt(4) == 0 ? random.nextInt(70, 150) : random.nextInt(isClean ? 20 : 2, 70);
        int lags = taps < 40 && random.nextBoolean() ? random.nextInt(30, 80) : random.nextInt(2, 12);
        int length = (isClean ? 10 : 1) * random.nextInt(200, 500);
        int hop = isClean ? 9 : length / random.nextInt(2, 7);
        String[] signals = SIGNALS.get(random.nextInt(SIGNALS.size())).split("\\|", -1);
        String range = "k in 0..<len(h) if has(X) and has(Y)"
                + (random.nextInt(4) > 0 ? " and not isnan(X) and not isnan(Y)" : "");
        String head = "a[c in 0..1, t in 0..<%d by %d, d in -%d..%d] = ".formatted(length, hop, lags, lags + 1);
        this.texts = Arrays.stream(FOLDS.get(Math.floorMod(seed, FOLDS.size())).split("\\|", -1))
                .map(fold -> head
                        + fold.replace("#", range)
                                .replace("X", signals[0])
                                .replace("Y", signals[1])
                                .replace("W", isClean || seed % 11 > 0 ? "abs(h[k])" : "h[k] + 2"))
                .toArray(String[]::new);
        this.inputs = Map.of(
                "h",
                data.signal(taps),
                "x",
                flawed(data, length),
                "y",
                flawed(data, length),
                "u",
                flawed(data, length, 3));
    }

    /** With a gap, a flat stretch or a huge offset. */
    private static Tensor flawed(RandomSignals data, long... shape) {
        SplittableRandom random = data.random();
        double[] values = data.signal(shape).toDoubleArray();
        int from = random.nextInt(values.length);
        int to = Math.min(values.length, from + random.nextInt(1, values.length / 2));
        switch (data.isClean() ? 0 : random.nextInt(6)) {
            case 0, 1 -> Arrays.fill(values, from, to, Double.NaN);
            case 2 -> Arrays.fill(values, from, to, data.rounded(0.1));
            case 3 -> Arrays.setAll(values, at -> data.rounded(values[at] + (at < from ? 0 : 1e9)));
            case 4 -> Arrays.setAll(values, at -> data.rounded(values[at] + 1e11));
            default -> {}
        }
        return Tensor.of(values, shape);
    }

    public static void main(String[] arguments) {
        SeededComparison.runAndExit("RandomLaggedFolds", RandomLaggedFolds::compare, arguments);
    }

    /** The engine's setup must force the methods. */
    static int compare(Engine tested, long firstSeed, int count, Consumer<String> report) {
        return SeededComparison.failures(
                firstSeed, count, seed -> new RandomLaggedFolds(seed, false), folds -> folds.fault(tested), report);
    }

    static int forms() {
        return FOLDS.size();
    }

    String planOn(Engine engine) {
        Program program = Program.compile(texts[0]);
        return engine.plan(program, BoundedSums.bindings(program, inputs, precision))
                .explain();
    }

    double[] on(Engine engine) {
        return run(engine, texts[0], precision);
    }

    private double[] run(Engine engine, String text, Precision type) {
        Program program = Program.compile(text);
        try (Results results = engine.run(program, BoundedSums.bindings(program, inputs, type))) {
            return results.get("a").toDoubleArray();
        }
    }

    private Optional<String> fault(Engine tested) {
        double[] actual = on(tested);
        try (Engine reference = Engine.open(Device.reference())) {
            double[] truth = on(reference);
            double[] sizes = run(reference, texts[1], Precision.F64);
            return IntStream.range(0, truth.length)
                    .filter(at -> !BoundedSums.isNear(actual[at], truth[at], precision.moment * sizes[at]))
                    .mapToObj(at ->
                            "output " + at + " is " + actual[at] + ", not " + truth[at] + ", of a size of " + sizes[at])
                    .findFirst();
        }
    }

    @Override
    public String toString() {
        return texts[0] + "  # " + precision + " " + inputs;
    }
}
