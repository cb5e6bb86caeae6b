package org.tailfold.agreement;

import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.tailfold.Engine;
import org.tailfold.Tensor;

/** Seeded weighted windows, Fourier sums and sweeps, on data with spikes, NaNs, silences, poles and narrow peaks. */
public final class RandomGuardedSums {
    private static final List<String> WINDOWS = List.of(
            "y[t in 0..len(x) - len(h)] = sum(k|h[k] * x[t + k]",
            "y[t in 0..<len(x)] = sum(k in 0..<len(h)|h[k] * (x[t - k] ?? 0)",
            "y[t in 0..<len(x)] = sum(k in 0..<len(h) if has(x[t + k - 7])|x[t + k - 7]^2 / (2 + h[k]^2)",
            "y[t in 0..len(x) - len(h) by 3] = sum(k|h[k] * x[t + k]",
            "y[t in 0..len(x) - 2 * len(h)] = sum(k|h[k] * x[t + 2 * k]",
            "y[t in 0..len(x) - len(h)] = sum(k|h[k] * x[len(x) - 1 - t - k] * z[t]",
            "y[l in 0..4, t in 0..len(x) - len(h) - 4] = sum(k|h[k] * x[t + k] * z[t + k + l]",
            "y[t in 0..len(x) - len(h), c] = sum(k|g[c, k] * x[t + k]",
            "y[c, t in 0..len(x) - len(h)] = sum(k|g[c, k] * u[t + k, c]",
            "y[t in 0..len(x) - len(h)] = sum(k|h[k] * (x[t + k] - z[t])",
            "y[t in 0..len(x) - len(h)] = sum(k|where(x[t + k] > 0, h[k] * z[t + k], 0)",
            "y[t in 0..<len(x)] = sum(k in 0..t|z[k] * x[t - k]",
            "y[l in 0..<9] = sum(k in 0..<len(x) - l|x[k + l] * z[k]",
            "y[l in -20..20] = sum(k in 0..<len(z) if has(x[k + l])|x[k + l] * z[k]");

    /** With a wave of # turns over n. */
    private static final List<String> FOURIER = List.of(
            "y[m in 0..<n] = sum(k|h[k] * cos(#)|m * k",
            "y[m in 0..n // 2] = sum(k|h[k] * sin(#)|m * k",
            "y[m in -9..n] = sum(k in -5..<len(h) - 5|h[k + 5] * sin(#)|-m * k",
            "y[m in 0..<n] = sum(k|h[k] * cos(#) - x[k] * sin(#)|m * k",
            "y[m in 0..<n] = sum(k|z[k] * sin(#) + h[k] * cos(#)|(m + 3) * (k + 1)",
            "y[s in 0..<19, m in 0..n // 2] = sum(k|h[k] * x[5 * s + k] * cos(#)|m * k",
            "y[m in 0..<n, s in 0..<3] = sum(k|h[k] * x[7 * s + k] * sin(#) / 3|m * (k + 7 * s)",
            "y[c, m in 0..<n] = sum(k|g[c, k] * cos(#)|3 * m * k");

    /** In the swept value #, each with a bound on what its arguments' roundings do to it. */
    private static final List<String> SWEEPS = List.of(
            "h[i] * sin(p[i] * #)|abs(h[i]) * (1 + abs(p[i] * #))",
            "h[i] * log(1 + w[i] * #)|abs(h[i]) * (1 + abs(log(1 + w[i] * #)) + abs(w[i] * # / (1 + w[i] * #)))",
            "1 / (w[i]^2 + (p[i] - #)^2)|",
            "exp(-((# - p[i]) / w[i])^2) + 1e-3|1",
            "h[i] * abs(p[i] - #)|",
            "where(# > p[i], h[i], 2 * w[i] * #)|",
            "h[i] / (p[i] - #)|",
            "max(p[i], #) * tanh(w[i] * #) + sqrt(w[i] + #)|4 + abs(p[i]) + #",
            "(w[i] + #)^-6 - 3 * (w[i] + #)^1.5|4 * (w[i] + #)^-6 + 3 * (w[i] + #)^1.5",
            "sinc(w[i] * #) + erf(# - p[i]) + atan(h[i] * #) + asinh(# * w[i])|8 + #",
            "real(exp(-(w[i] + 2 * 1j) * (# + 1))) * h[i]|abs(h[i]) * 8",
            "besselj(1, w[i] * #) + lgamma(2 + # * w[i]) + hypot(#, w[i]) + atan2(w[i], # - p[i])|30");

    private final SplittableRandom random;
    private final Precision precision;
    private final boolean isClean;
    private final RandomSignals data;

    RandomGuardedSums(long seed, boolean isClean) {
        this.random = new SplittableRandom(seed);
        this.precision = random.nextBoolean() ? Precision.F32 : Precision.F64;
        this.isClean = isClean;
        this.data = new RandomSignals(random, precision, isClean);
    }

    public static void main(String[] arguments) {
        SeededComparison.runAndExit("RandomGuardedSums", RandomGuardedSums::compare, arguments);
    }

    /** The engine's setup must force the methods. */
    static int compare(Engine tested, long firstSeed, int count, Consumer<String> report) {
        return SeededComparison.failures(firstSeed, count, seed -> of(seed, false), sums -> sums.fault(tested), report);
    }

    static int forms() {
        return WINDOWS.size() + FOURIER.size() + SWEEPS.size();
    }

    /** Neighbouring seeds go through all the forms. */
    static BoundedSums of(long seed, boolean isClean) {
        RandomGuardedSums draft = new RandomGuardedSums(seed, isClean);
        int form = Math.floorMod(seed, forms());
        int fourier = form - WINDOWS.size();
        int sweep = fourier - FOURIER.size();
        return fourier < 0
                ? draft.window(WINDOWS.get(form).split("\\|", -1))
                : sweep < 0
                        ? draft.fourier(FOURIER.get(fourier).split("\\|", -1))
                        : draft.sweep(SWEEPS.get(sweep).split("\\|", -1));
    }

    private BoundedSums window(String[] form) {
        int taps = random.nextInt(9, 70);
        int length = random.nextInt(2 * taps + 30, 500);
        return new BoundedSums(form[0], form[1], form[1], "8 * abs(" + form[1] + ")", precision, signals(taps, length));
    }

    private BoundedSums fourier(String[] form) {
        int terms = random.nextBoolean() ? 16 << random.nextInt(3) : random.nextInt(10, 70);
        int order = random.nextInt(3) > 0 ? terms : random.nextInt(8, 100);
        String head = "param n = " + order + "\n"
                + form[0].replace("sum(k", form[0].endsWith("sum(k") ? "sum(k in 0..<len(h)" : "sum(k");
        String wave = "(" + form[2] + ") % n";
        // Exact zeros, and each other value within a few roundings.
        String exact =
                form[1].replace("cos(#)", "wave(4 * (" + wave + ") + n)").replace("sin(#)", "wave(4 * (" + wave + "))");
        String function = """
                let half(q) = sin(pi * f64(min(q, 2 * n - q)) / (2 * n))
                let wave(q) = where(q % (4 * n) < 2 * n, half(q % (4 * n)), -half(q % (4 * n) - 2 * n))
                """;
        String amplitude = form[1].replaceAll("(cos|sin)\\(#\\)", "1")
                .replaceAll("(\\w\\[[^]]*])", "abs($1)")
                .replace(" - ", " + ");
        return new BoundedSums(
                head.replaceFirst("\n", "\n" + function),
                form[1].replace("#", "2 * pi * (" + form[2] + ") / n"),
                exact,
                (precision == Precision.F32 ? "100 * (" : "8 * (1 + abs(" + form[2] + ") / n) * (") + amplitude + ")",
                precision,
                signals(terms, terms + 100));
    }

    private BoundedSums sweep(String[] form) {
        int terms = random.nextInt(9, 40);
        int steps = random.nextInt(150, 400);
        boolean isRead = random.nextBoolean();
        boolean hasRows = random.nextInt(4) == 0;
        double[] places = data.values(terms, () -> random.nextDouble(6, 9));
        double[] widths = data.values(terms, () -> random.nextDouble(0.5, 1.5));
        double[] points = data.values(steps, () -> random.nextDouble(2));
        for (int planted = isClean ? 0 : random.nextInt(3); planted > 0; planted--) {
            int at = random.nextInt(terms);
            places[at] = data.rounded(random.nextDouble(2));
            widths[at] = data.rounded(random.nextBoolean() ? Math.pow(10, -random.nextDouble(5)) : widths[at]);
        }
        if (!isClean && random.nextInt(4) == 0) {
            points[random.nextInt(steps)] = random.nextBoolean() ? Double.NaN : places[0];
        }
        String head = (isRead ? "" : "let t[s in 0..<" + steps + "] = " + precision.conversion() + "(s) / 128\n")
                + (hasRows ? "y[c in 0..2, s]" : "y[s]")
                + " = sum(i in 0..<len(w)";
        UnaryOperator<String> written =
                text -> text.replace("#", "t[s]").replace("w[i]", hasRows ? "w[(i + c) % len(w)]" : "w[i]");
        String term = written.apply(form[0]);
        return new BoundedSums(
                head,
                term,
                isRead ? term : term.replace("t[s]", "f64(t[s])"),
                written.apply("0 * # * w[i] + ") + "16 * ("
                        + (form[1].isEmpty() ? "abs(" + term + ")" : written.apply(form[1])) + ")",
                precision,
                Map.of(
                        "h",
                        data.signal(terms),
                        "p",
                        Tensor.of(places),
                        "w",
                        Tensor.of(widths),
                        "t",
                        Tensor.of(points)));
    }

    private Map<String, Tensor> signals(int taps, int length) {
        return Map.of(
                "h",
                data.signal(taps),
                "g",
                data.signal(3, taps),
                "x",
                data.signal(length),
                "z",
                data.signal(length),
                "u",
                data.signal(length, 3));
    }
}
