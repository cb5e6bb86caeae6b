package org.tailfold.cli;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The text that {@code xcov} runs. Checkpoints and batches know their run by it, so that of given options must not change.
 *
 * @param taper one of {@link #TAPERS}, any other text for bound weights, or null
 */
record XcovFormula(
        boolean hasChannels,
        @Nullable String taper,
        boolean omitsNan,
        boolean normalizes,
        boolean peak,
        boolean hasRate) {
    static final String CHANNELS = "channels";
    static final Map<String, String> TAPERS = Map.of("hann", "0.5 - 0.5", "hamming", "0.54 - 0.46");

    /** The remainder changes no value, and proves that a pair names two channels. */
    private static final String PAIRS = """
            let n = len(channels)
            let before(a) = a * (2 * n - a - 1) // 2
            let first[pair in 0..<before(n - 1)] = count(a in 1..<n: before(a) <= pair)
            pairs[pair, side in 0..1] = (first[pair] + side * (pair - before(first[pair]) + 1)) % n
            let x[pair, k] = channels[pairs[pair, 0], k]
            let y[pair, k] = channels[pairs[pair, 1], k]
            """;

    /** A window of twice the signal holds all of it at every time, so V is as good as any longer W. */
    private static final String MATRIX = """
            let V = min(W, 2 * len(y{axis}))
            c[{pair}lag in -L..L, t in 0..<len(y{axis}) by H] =
              {moment}
            """;

    /** One pass over the windows: no let stores the maximum. */
    private static final String PEAK = """
            let V = min(W, 2 * len(y{axis}))
            let c[{pair}{ranges}] =
              {moment}
            let {held}[{each}{ranges}] =
              {count}
            let score[{at}] = where({held}[{at}] >= W - W//2 and not isnan(c[{at}]), c[{at}], -inf)
            lag[{pair}t] = where(max(d: score[{at}]) > -inf, argmax(d: score[{at}]){seconds}, nan)
            peak[{pair}t] = where(max(d: score[{at}]) > -inf, max(d: score[{at}]), nan)
            """;

    private static final String LAGS = "d in -L..L";
    private static final String TIMES = "t in 0..<len(y{axis}) by H";
    private static final String COUNT_BY_LENGTHS =
            "min(min(t - W//2 + W, len(y{axis})), len(x{axis}) - d) - max(max(t - W//2, 0), -d)";

    String text() {
        String x = "x[{pair}k + " + (peak ? "d" : "lag") + "]";
        String y = "y[{pair}k]";
        String terms = "k in t - V//2 ..< t - V//2 + V if has(" + x + ") and has(" + y + ")"
                + (omitsNan ? "\n    and not isnan(" + x + ") and not isnan(" + y + ")" : "");
        String moment = (normalizes ? "corr(" : "cov(") + terms + ": " + x + ", " + y
                + (taper == null ? "" : ", w[k - t + W//2]") + ")";
        String weights = taper != null && TAPERS.containsKey(taper)
                ? "let w[k in 0..<W] = " + TAPERS.get(taper) + " * cos(2 * pi * k / (W - 1))\n"
                : "";
        // A tapered window's lags are worked out together, so they lie together.
        boolean lagsAreLast = taper != null;
        return (hasChannels ? PAIRS : "")
                + weights
                + (peak ? PEAK : MATRIX)
                        .replace("{moment}", moment)
                        .replace("{seconds}", hasRate ? " / rate" : "")
                        .replace("{count}", omitsNan ? "count(" + terms + ": true)" : COUNT_BY_LENGTHS)
                        .replace("{ranges}", lagsAreLast ? TIMES + ", " + LAGS : LAGS + ", " + TIMES)
                        .replace("{at}", lagsAreLast ? "{pair}t, d" : "{pair}d, t")
                        .replace("{held}", hasChannels ? "held" : "pairs")
                        .replace("{each}", hasChannels ? "pair in 0..<len(y), " : "")
                        .replace("{axis}", hasChannels ? ", 1" : "")
                        .replace("{pair}", hasChannels ? "pair, " : "");
    }
}
