package org.tailfold.cli;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The text that {@code xcov} runs. Checkpoints and batches know their run by it, so that of given options must not change.
 *
 * @param taper one of {@link #TAPERS}, any other text for bound weights, or null
 */
record XcovFormula(boolean hasChannels, @Nullable String taper, boolean omitsNan, boolean normalizes, boolean peak) {
    static final String CHANNELS = "channels";
    static final Map<String, String> TAPERS = Map.of("hann", "0.5 - 0.5", "hamming", "0.54 - 0.46");

    private static final String PAIRS = """
            let n = len(channels)
            let before(a) = a * (2 * n - a - 1) // 2
            let first[pair in 0..<before(n - 1)] = count(a in 1..<n: before(a) <= pair)
            pairs[pair, side in 0..1] = first[pair] + side * (pair - before(first[pair]) + 1)
            let x[pair, k] = channels[pairs[pair, 0], k]
            let y[pair, k] = channels[pairs[pair, 1], k]
            """;

    /** A window of twice the signal holds all of it at every time, so V is as good as any longer W. */
    private static final String MATRIX = """
            let V = min(W, 2 * len(y$axis))
            c[$lag in -L..L, t in 0..<len(y$axis) by H] =
              $moment
            """;

    /** One pass over the windows: no let stores the maximum. */
    private static final String PEAK = """
            let V = min(W, 2 * len(y$axis))
            let c[$d in -L..L, t in 0..<len(y$axis) by H] =
              $moment
            let $held[${each}d in -L..L, t in 0..<len(y$axis) by H] =
              $count
            let score[$d, t] = where($held[$d, t] >= W - W//2 and not isnan(c[$d, t]), c[$d, t], -inf)
            lag[$t] = where(max(d: score[$d, t]) > -inf, argmax(d: score[$d, t]), nan)
            peak[$t] = where(max(d: score[$d, t]) > -inf, max(d: score[$d, t]), nan)
            """;

    private static final String COUNT_BY_LENGTHS =
            "min(min(t - W//2 + W, len(y$axis)), len(x$axis) - d) - max(max(t - W//2, 0), -d)";

    String text() {
        String x = "x[$k + " + (peak ? "d" : "lag") + "]";
        String terms = "k in t - V//2 ..< t - V//2 + V if has(" + x + ") and has(y[$k])"
                + (omitsNan ? "\n    and not isnan(" + x + ") and not isnan(y[$k])" : "");
        String moment = (normalizes ? "corr(" : "cov(") + terms + ": " + x + ", y[$k]"
                + (taper == null ? "" : ", w[k - t + W//2]") + ")";
        String weights = taper != null && TAPERS.containsKey(taper)
                ? "let w[k in 0..<W] = " + TAPERS.get(taper) + " * cos(2 * pi * k / (W - 1))\n"
                : "";
        return (hasChannels ? PAIRS : "")
                + weights
                + (peak ? PEAK : MATRIX)
                        .replace("$moment", moment)
                        .replace("$count", omitsNan ? "count(" + terms + ": true)" : COUNT_BY_LENGTHS)
                        .replace("$held", hasChannels ? "held" : "pairs")
                        .replace("${each}", hasChannels ? "pair in 0..<len(y), " : "")
                        .replace("$axis", hasChannels ? ", 1" : "")
                        .replace("$", hasChannels ? "pair, " : "");
    }
}
