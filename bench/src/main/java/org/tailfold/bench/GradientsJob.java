package org.tailfold.bench;

import static org.tailfold.bench.Bounded.exact;
import static org.tailfold.bench.Bounded.logSumExp;
import static org.tailfold.bench.Bounded.sum;
import static org.tailfold.bench.Bounded.weak;
import static org.tailfold.bench.Expected.matrix;
import static org.tailfold.bench.Expected.vector;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.Device;
import org.tailfold.MathMode;
import org.tailfold.Tensor;

/**
 * Each formula's value alone, and then both that and the gradient of its product with a given array {@code g}. {@code
 * bench/peers/gradients.py} has the same sizes.
 */
final class GradientsJob implements Job {
    private static final double BLUR = 0.05;
    private static final String BY_POINTS = "dx[i, d] = grad(sum(n: g[n] * %s[n]), x[i, d])";
    private static final String SINKHORN = "f[i] = -0.05 * logsumexp(j: (b[j] - sum(d: (x[i, d] - y[j, d])^2)) / 0.05)";
    private static final String OF_ATTENTION = """
            let loss = sum(i, e: g[i, e] * o[i, e])
            dq[i, d] = grad(loss, q[i, d])
            dk[j, d] = grad(loss, k[j, d])
            dv[j, e] = grad(loss, v[j, e])""";
    private static final String OF_XCOV = """
            let loss = sum(lag in -L..L, t: g[lag + L, t] * c[lag, t])
            dx[k] = grad(loss, x[k])
            dy[k] = grad(loss, y[k])""";

    /** @param setUp gives what each output should hold, by its name */
    private record Row(String name, String value, String gradients, Function<Operands, Map<String, Expected>> setUp) {}

    private static final List<Row> ROWS = List.of(
            new Row(
                    "gauss_d3",
                    EverydayJob.GAUSS,
                    BY_POINTS.formatted("a"),
                    in -> gauss(in, in.size(100_000, 20_000), 3, "randn(seed, i)")),
            new Row(
                    "gauss_d64",
                    EverydayJob.GAUSS,
                    BY_POINTS.formatted("a"),
                    in -> gauss(in, in.size(50_000, 10_000), 64, "randn(seed, i) / 8")),
            new Row("pair_energy", AppliedJob.ENERGY, BY_POINTS.formatted("e"), GradientsJob::energy),
            new Row("sinkhorn", SINKHORN, BY_POINTS.formatted("f"), GradientsJob::sinkhorn),
            new Row("attention", EverydayJob.ATTENTION, OF_ATTENTION, GradientsJob::attention),
            new Row("xcov", XcovJob.FORMULA, OF_XCOV, GradientsJob::xcov));

    @Override
    public String name() {
        return "gradients";
    }

    @Override
    public boolean isDefault() {
        return false;
    }

    @Override
    public List<Case> cases(Device device) {
        return ROWS.stream()
                .flatMap(row -> Stream.of(asCase(row, false, device), asCase(row, true, device)))
                .toList();
    }

    private Case asCase(Row row, boolean isBoth, Device device) {
        String name = name() + "/" + row.name + (isBoth ? "/both" : "/value");
        return new Case(name, MathMode.ACCURATE, Case.Timing.SPARING, inputs -> {
            Operands operands = new Operands(inputs, device.isGpu());
            Map<String, Expected> expected = row.setUp.apply(operands);
            if (!isBoth) {
                operands.bindings().remove("g");
            }
            return new Trial(
                    isBoth ? row.value + "\n" + row.gradients : row.value,
                    operands.bindings(),
                    expected.values().iterator().next().terms(),
                    (results, check) -> results.names()
                            .forEach(output ->
                                    Objects.requireNonNull(expected.get(output)).check(results.get(output), check)));
        });
    }

    private static Map<String, Expected> gauss(Operands in, int n, int dimensions, String coordinate) {
        HostArray x = in.drawn("x", coordinate, n, dimensions), y = in.drawn("y", coordinate, n, dimensions);
        HostArray b = in.normal("b", n), g = in.normal("g", n);
        Bounded.Term term = (i, j) -> EverydayJob.gaussian(x, i, y, j).times(b.at(j));
        double terms = 1.0 * n * n * dimensions;
        return Map.of(
                "a", vector(terms, i -> sum(n, j -> term.at(i, j))),
                "dx",
                        matrix(
                                terms,
                                (i, d) ->
                                        sum(n, j -> term.at(i, j).times(g.at(i)).times(pull(x, i, y, j, d)))));
    }

    /** The derivative of a squared distance's negative, by a coordinate of the first point. */
    private static Bounded pull(HostArray x, int i, HostArray y, int j, int d) {
        return y.at(j, d).minus(x.at(i, d)).times(exact(2));
    }

    private static Map<String, Expected> energy(Operands in) {
        int n = in.size(40_000, 10_000);
        HostArray x = in.normal("x", n, 3), g = in.normal("g", n);
        Bounded.Term square = (i, j) -> exact(0.5).plus(x.distance2(i, x, j));
        Bounded.Term slope = (i, j) -> square.at(i, j)
                .pow(-7)
                .times(exact(6))
                .minus(square.at(i, j).pow(-4).times(exact(3)));
        double terms = 1.5 * n * n;
        return Map.of(
                "e",
                        vector(
                                terms,
                                i -> sum(
                                        i,
                                        j -> square.at(i, j)
                                                .pow(-6)
                                                .minus(square.at(i, j).pow(-3)))),
                "dx",
                        matrix(
                                terms,
                                (i, d) -> sum(
                                        n,
                                        j -> slope.at(i, j)
                                                .times(g.at(Math.max(i, j)))
                                                .times(pull(x, i, x, j, d)))));
    }

    private static Map<String, Expected> sinkhorn(Operands in) {
        int n = in.size(100_000, 20_000);
        HostArray x = in.normal("x", n, 3), y = in.normal("y", n, 3), b = in.normal("b", n), g = in.normal("g", n);
        Bounded.Term score = (i, j) -> b.at(j).minus(x.distance2(i, y, j)).over(weak(BLUR));
        double terms = 3.0 * n * n;
        return Map.of(
                "f", vector(terms, i -> logSumExp(n, j -> score.at(i, j)).times(weak(-BLUR))),
                "dx",
                        matrix(terms, (i, d) -> {
                            Bounded z = logSumExp(n, j -> score.at(i, j));
                            return sum(
                                    n,
                                    j -> score.at(i, j)
                                            .minus(z)
                                            .exp()
                                            .times(g.at(i).negated())
                                            .times(pull(x, i, y, j, d)));
                        }));
    }

    private static Map<String, Expected> attention(Operands in) {
        int n = in.size(16_384, 4096);
        HostArray q = in.normal("q", n, 64), k = in.normal("k", n, 64), v = in.normal("v", n, 64);
        HostArray g = in.normal("g", n, 64);
        Bounded.Term score = (i, j) -> q.dot(i, k, j).times(exact(0.125));
        IntFunction<Bounded> z = remembered(n, i -> logSumExp(n, j -> score.at(i, j)));
        Bounded.Term weight = (i, j) -> score.at(i, j).minus(z.apply(i)).exp();
        IntFunction<Bounded> mean =
                remembered(n, i -> sum(n, j -> weight.at(i, j).times(g.dot(i, v, j))));
        Bounded.Term ofScore = (i, j) ->
                weight.at(i, j).times(g.dot(i, v, j).minus(mean.apply(i))).times(exact(0.125));
        double terms = 128.0 * n * n;
        return Map.of(
                "o", matrix(terms, (i, e) -> sum(n, j -> weight.at(i, j).times(v.at(j, e)))),
                "dq", matrix(terms, (i, d) -> sum(n, j -> ofScore.at(i, j).times(k.at(j, d)))),
                "dk", matrix(terms, (j, d) -> sum(n, i -> ofScore.at(i, j).times(q.at(i, d)))),
                "dv", matrix(terms, (j, e) -> sum(n, i -> weight.at(i, j).times(g.at(i, e)))));
    }

    /** Threads that ask at once may each work a value out, which spares them a lock. */
    private static IntFunction<Bounded> remembered(int count, IntFunction<Bounded> element) {
        AtomicReferenceArray<@Nullable Bounded> known = new AtomicReferenceArray<>(count);
        return i -> {
            Bounded value = known.get(i);
            if (value == null) {
                value = element.apply(i);
                known.set(i, value);
            }
            return value;
        };
    }

    private static Map<String, Expected> xcov(Operands in) {
        int n = in.size(XcovJob.SAMPLES), most = in.size(200), window = in.size(1024);
        // Even a window at an end must have two pairs, or the gradient is NaN.
        int maxLag = Math.clamp(window / 2 - 2, 0, most), lags = 2 * maxLag + 1;
        in.uniform("x", n);
        in.uniform("y", n);
        float[] x = floats(in, "x"), y = floats(in, "y");
        HostArray g = in.normal("g", lags, n);
        in.bindings().put("L", Tensor.of(new long[] {maxLag}));
        in.bindings().put("W", Tensor.of(new long[] {window}));
        double terms = 1.0 * lags * n * window;
        Signal ofX = new Signal(x), ofY = new Signal(y);
        Windows windows = new Windows(n, window, maxLag, g);
        return Map.of(
                "c",
                        Expected.judged(
                                terms,
                                (check, at, actual) ->
                                        XcovJob.judge(check, actual, x, y, at[0] - maxLag, at[1] - window / 2, window)),
                "dx",
                        vector(terms, k -> sum(lags, row -> windows.pulled(row - maxLag, k - row + maxLag, ofY, 0)))
                                .sampling(16),
                "dy",
                        vector(terms, k -> sum(lags, row -> windows.pulled(row - maxLag, k, ofX, row - maxLag)))
                                .sampling(16));
    }

    private static float[] floats(Operands in, String name) {
        return Objects.requireNonNull(in.bindings().get(name)).toFloatArray();
    }

    private static final class Signal {
        private final float[] values;
        private final double[] before;

        Signal(float[] values) {
            this.values = values;
            this.before = new double[values.length + 1];
            for (int k = 0; k < values.length; k++) {
                before[k + 1] = before[k] + values[k];
            }
        }

        /** A value's distance from the mean of a range. */
        double deviation(int k, int from, int to) {
            return values[k] - (before[to] - before[from]) / (to - from);
        }
    }

    private record Windows(int samples, int length, int maxLag, HostArray g) {
        /** What the windows at a lag that hold the pair {@code k} add to a derivative, given the pair's other signal. */
        Bounded pulled(int lag, int k, Signal other, int shift) {
            int first = Math.max(0, -lag), end = Math.min(samples, samples - lag);
            return sum(k < first || k >= end ? 0 : length, back -> {
                int start = k - back, t = start + length / 2;
                int from = Math.max(start, first), to = Math.min(start + length, end);
                return t < 0 || t >= samples
                        ? exact(0)
                        : g.at(lag + maxLag, t)
                                .over(exact(to - from - 1))
                                .times(exact(other.deviation(k + shift, from + shift, to + shift)));
            });
        }
    }
}
