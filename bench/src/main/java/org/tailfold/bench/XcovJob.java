package org.tailfold.bench;

import java.util.List;
import java.util.Map;
import org.tailfold.Device;
import org.tailfold.ElementType;
import org.tailfold.Tensor;

/** The short-time cross-covariance of two signals of 389475 samples. */
final class XcovJob implements Job {
    static final int SAMPLES = 389_475;
    private static final double F32_BOUND = 1e-5;
    static final String FORMULA = """
            c[lag in -L..L, t in 0..<len(y)] =
              cov(k in t - W//2 ..< t - W//2 + W if has(x[k + lag]) and has(y[k]): x[k + lag], y[k])
            """;

    @Override
    public String name() {
        return "xcov";
    }

    @Override
    public List<Case> cases(Device device) {
        return List.of(
                new Case("xcov/401-lags/col-major", in -> trial(in, 200, 1024, true)),
                new Case("xcov/401-lags/row-major", in -> trial(in, 200, 1024, false)),
                new Case("xcov/501-lags", in -> trial(in, 250, 1024, true)),
                new Case("xcov/801-lags", in -> trial(in, 400, 1024, true)),
                new Case("xcov/window-64", in -> trial(in, 200, 64, true)),
                new Case("xcov/window-16384", in -> trial(in, 200, 16_384, true)));
    }

    private static Trial trial(Inputs inputs, long fullMaxLag, long fullWindow, boolean areLagsContiguous) {
        long samples = inputs.scaled(SAMPLES);
        long maxLag = inputs.scaled(fullMaxLag);
        long window = inputs.scaled(fullWindow);
        long lags = 2 * maxLag + 1;
        Tensor x = inputs.uniform(samples);
        Tensor y = inputs.uniform(samples);
        Tensor c = areLagsContiguous
                ? inputs.allocate(ElementType.F32, samples, lags).transpose()
                : inputs.allocate(ElementType.F32, lags, samples);
        Map<String, ?> bindings = Map.of("x", x, "y", y, "L", maxLag, "W", window);
        return new Trial(FORMULA, List.of(bindings), Map.of("c", c), (double) c.size() * window, (_, check) -> {
            float[] xs = x.toFloatArray();
            float[] ys = y.toFloatArray();
            for (long row : Check.samples(lags, 5)) {
                for (long t : Check.samples(samples, 12)) {
                    judge(check, c.getDouble(row, t), xs, ys, (int) (row - maxLag), t - window / 2, window);
                }
            }
        });
    }

    static void judge(Check check, double actual, float[] x, float[] y, int lag, long start, long window) {
        int from = (int) Math.max(start, Math.max(0, -lag));
        int to = (int) Math.min(start + window, Math.min(y.length, x.length - lag));
        int pairs = to - from;
        if (pairs < 2) {
            check.expect(actual, Double.NaN, 0);
            return;
        }
        double meanX = 0;
        double meanY = 0;
        for (int k = from; k < to; k++) {
            meanX += x[k + lag] / (double) pairs;
            meanY += y[k] / (double) pairs;
        }
        double xy = 0;
        double xx = 0;
        double yy = 0;
        for (int k = from; k < to; k++) {
            double dx = x[k + lag] - meanX;
            double dy = y[k] - meanY;
            xy += dx * dy;
            xx += dx * dx;
            yy += dy * dy;
        }
        check.expect(actual, xy / (pairs - 1), F32_BOUND * Math.sqrt(xx * yy) / (pairs - 1));
    }
}
