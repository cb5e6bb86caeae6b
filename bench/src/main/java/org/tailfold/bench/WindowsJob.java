package org.tailfold.bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.tailfold.Device;
import org.tailfold.Tensor;

/** Other windows than xcov's, to show that their cost is as flat in the length. A CPU takes a quarter of the values. */
final class WindowsJob implements Job {
    private static final List<Long> WINDOWS = List.of(64L, 1024L, 16_384L);
    private static final List<Long> BOXES = List.of(64L, 256L, 1024L);
    private static final long SIDE = 4096;
    private static final long TAPER = 1024;
    private static final int SAMPLES = 12;

    @Override
    public String name() {
        return "windows";
    }

    @Override
    public boolean isDefault() {
        return false;
    }

    @Override
    public List<Case> cases(Device device) {
        long length = device.isGpu() ? 1 << 26 : 1 << 24;
        List<Case> cases = new ArrayList<>();
        WINDOWS.forEach(w -> cases.add(new Case("windows/max/" + w, in -> max(in, length, in.scaled(w)))));
        WINDOWS.forEach(w -> cases.add(new Case("windows/filtered-mean/" + w, in -> mean(in, length, in.scaled(w)))));
        BOXES.forEach(w -> cases.add(new Case("windows/box-mean/" + w, in -> box(in, in.scaled(w)))));
        cases.add(new Case("windows/running-sum", in -> runningSum(in, length)));
        // A taper pays for every term, so it takes fewer outputs.
        cases.add(new Case("windows/hann", in -> hann(in, length / 16, in.scaled(TAPER))));
        return cases;
    }

    private interface WindowJudge {
        void judge(Check check, double actual, double[] window);
    }

    private static Trial moving(String reducer, Tensor x, long window, Map<String, ?> bindings, WindowJudge judge) {
        long outputs = x.size() - window + 1;
        return new Trial(
                "m[t in 0..len(x) - W] = " + reducer, bindings, (double) outputs * window, (results, check) -> {
                    for (long t : Check.samples(outputs, SAMPLES)) {
                        judge.judge(
                                check,
                                results.get("m").getDouble(t),
                                x.slice(0, t, t + window).toDoubleArray());
                    }
                });
    }

    private static Trial max(Inputs inputs, long length, long window) {
        Tensor x = inputs.uniform(inputs.scaled(length));
        return moving(
                "max(k in t..<t + W: x[k])",
                x,
                window,
                Map.of("x", x, "W", window),
                (check, actual, values) ->
                        check.expect(actual, Arrays.stream(values).max().orElseThrow(), 0));
    }

    private static Trial mean(Inputs inputs, long length, long window) {
        Tensor x = inputs.uniform(inputs.scaled(length));
        String reducer = "mean(k in t..<t + W if x[k] > 0.25: x[k])";
        return moving(
                reducer,
                x,
                window,
                Map.of("x", x, "W", window),
                (check, actual, values) -> expectMean(
                        check,
                        actual,
                        Arrays.stream(values).filter(value -> value > 0.25).toArray()));
    }

    private static Trial hann(Inputs inputs, long length, long window) {
        Tensor x = inputs.uniform(inputs.scaled(length));
        float[] weights = new float[(int) window];
        for (int k = 0; k < weights.length; k++) {
            weights[k] = (float) (0.5 - 0.5 * Math.cos(2 * Math.PI * k / weights.length));
        }
        Tensor w = inputs.allocate(x.type(), window);
        Tensor.of(weights).copyTo(w);
        String reducer = "sum(k in 0..<W: w[k] * x[t + k])";
        return moving(reducer, x, window, Map.of("x", x, "w", w, "W", window), (check, actual, values) -> {
            HostSum expected = new HostSum();
            for (int k = 0; k < values.length; k++) {
                expected.add(weights[k] * values[k], weights[k] * values[k] * Check.ULP);
            }
            check.expect(actual, expected);
        });
    }

    /** Centred and clipped, so that every window has the same outputs. */
    private static Trial box(Inputs inputs, long window) {
        long side = inputs.scaled(SIDE);
        Tensor image = inputs.uniform(side, side);
        String formula = """
                m[r in 0..<len(M), c in 0..<len(M, 1)] =
                  mean(i in r - W//2 ..< r - W//2 + W, j in c - W//2 ..< c - W//2 + W if has(M[i, j]): M[i, j])
                """;
        double terms = (double) side * side * window * window;
        return new Trial(formula, Map.of("M", image, "W", window), terms, (results, check) -> {
            for (long r : Check.samples(side, 3)) {
                for (long c : Check.samples(side, 3)) {
                    long top = r - window / 2;
                    long left = c - window / 2;
                    Tensor inside = image.slice(0, Math.max(top, 0), Math.min(top + window, side))
                            .slice(1, Math.max(left, 0), Math.min(left + window, side));
                    expectMean(check, results.get("m").getDouble(r, c), inside.toDoubleArray());
                }
            }
        });
    }

    static Trial runningSum(Inputs inputs, long length) {
        Tensor x = inputs.uniform(inputs.scaled(length));
        String formula = "s[t in 0..<len(x)] = sum(k in 0..t: x[k])";
        return new Trial(formula, Map.of("x", x), x.size() * (x.size() + 1.0) / 2, (results, check) -> {
            HostSum expected = new HostSum();
            long done = 0;
            for (long t : Check.samples(x.size(), SAMPLES)) {
                expected.add(HostSum.of(x.slice(0, done, t + 1)).value(), 0);
                done = t + 1;
                check.expect(results.get("s").getDouble(t), expected);
            }
        });
    }

    private static void expectMean(Check check, double actual, double[] values) {
        HostSum sum = new HostSum();
        for (double value : values) {
            sum.add(value, value * Check.ULP);
        }
        check.expect(actual, sum.value() / values.length, sum.f32Bound() / values.length);
    }
}
