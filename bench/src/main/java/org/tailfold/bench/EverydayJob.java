package org.tailfold.bench;

import static org.tailfold.bench.Bounded.exact;
import static org.tailfold.bench.Bounded.logSumExp;
import static org.tailfold.bench.Bounded.min;
import static org.tailfold.bench.Bounded.sum;
import static org.tailfold.bench.Bounded.weak;
import static org.tailfold.bench.Expected.matrix;
import static org.tailfold.bench.Expected.vector;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Formulas that libraries have tuned routines for. {@code bench/peers/everyday_inputs.py} has the same sizes. */
final class EverydayJob extends WorkloadJob {
    private static final String D2 = "sum(d: (x[i, d] - y[j, d])^2)";
    static final String GAUSS = "a[i] = sum(j: exp(-" + D2 + ") * b[j])";
    static final String ATTENTION = """
            let s[i, j] = sum(d: q[i, d] * k[j, d]) / 8
            let z[i] = logsumexp(j: s[i, j])
            o[i, e] = sum(j: exp(s[i, j] - z[i]) * v[j, e])""";
    private static final String NBODY =
            "F[i, e] = sum(j: m[j] * (x[j, e] - x[i, e]) / (0.01 + sum(d: (x[j, d] - x[i, d])^2))^1.5)";
    private static final String XCOV = "c[l in 0..400, t in 0..len(x) - 1424] = sum(k: h[k] * x[t + k] * y[t + k + l])";
    private static final String SPECTROGRAM = "p[s in 0..(len(x) - 1024) // 256, f in 0..512] ="
            + " sum(k in 0..<1024: h[k] * x[s * 256 + k] * cos(2 * pi * f * k / 1024))^2"
            + " + sum(k in 0..<1024: h[k] * x[s * 256 + k] * sin(2 * pi * f * k / 1024))^2";
    private static final String HISTOGRAM = """
            let r[i, j] = sqrt(sum(d: (x[i, d] - x[j, d])^2))
            h[b in 0..<200] = count(i in 0..<len(x), j in 0..<len(x): int(r[i, j] * 100) == b)""";
    private static final String STENCIL =
            "o[i in 0..<len(A) - 6, j in 0..<len(A, 1) - 6] = sum(a, b: w[a, b] * A[i + a, j + b])";
    private static final String SPARSE = "y[r in 0..<len(at) - 1] = sum(p in at[r]..<at[r + 1]: v[p] * x[col[p]])";
    private static final String DEBYE = """
            let r[i, j] = sqrt(1e-12 + sum(d: (x[i, d] - x[j, d])^2))
            I[s] = sum(i, j: sin(q[s] * r[i, j]) / (q[s] * r[i, j]))""";

    private static final List<Workload> WORKLOADS = List.of(
            new Workload("matmul", TilesJob.MATMUL, in -> {
                int n = in.size(4096, 2048);
                return TilesJob.product(in, n, n, n);
            }),
            new Workload("min_plus", "C[i, j] = min(k: A[i, k] + B[k, j])", in -> {
                int n = in.size(2048, 512);
                HostArray a = in.uniform("A", n, n), b = in.uniform("B", n, n);
                return matrix(1.0 * n * n * n, (i, j) -> min(n, k -> a.at(i, k).plus(b.at(k, j))));
            }),
            new Workload("gauss_d64", GAUSS, in -> gauss(in, in.size(50_000, 10_000), 64, "randn(seed, i) / 8")),
            new Workload("nearest_d128", "near[i] = min(j: " + D2 + ")", in -> {
                int n = in.size(10_000, 2000), m = in.size(200_000, 50_000);
                HostArray x = in.normal("x", n, 128), y = in.normal("y", m, 128);
                return vector(128.0 * n * m, i -> min(m, j -> x.distance2(i, y, j)))
                        .sampling(32);
            }),
            new Workload("covariance_matrix", "C[a, b] = cov(t: x[a, t], x[b, t])", in -> {
                int rows = in.size(256), n = in.size(389_475, 100_000);
                HostArray x = in.normal("x", rows, n);
                return matrix(1.0 * rows * rows * n, (a, b) -> {
                    double spreads = Math.sqrt(covariance(x, n, a, a) * covariance(x, n, b, b));
                    return new Bounded(covariance(x, n, a, b), 1e-5 * spreads);
                });
            }),
            new Workload("attention", ATTENTION, in -> {
                int n = in.size(16_384, 4096);
                HostArray q = in.normal("q", n, 64), k = in.normal("k", n, 64), v = in.normal("v", n, 64);
                return matrix(128.0 * n * n, (i, e) -> {
                            IntFunction<Bounded> s = j -> q.dot(i, k, j).times(exact(0.125));
                            Bounded z = logSumExp(n, s);
                            return sum(n, j -> s.apply(j).minus(z).exp().times(v.at(j, e)));
                        })
                        .sampling(32);
            }),
            new Workload("gauss_d3_e16", "a[i, e] = sum(j: exp(-" + D2 + ") * b[j, e])", in -> {
                int n = in.size(50_000, 10_000);
                HostArray x = in.normal("x", n, 3), y = in.normal("y", n, 3), b = in.normal("b", n, 16);
                return matrix(
                        48.0 * n * n, (i, e) -> sum(n, j -> gaussian(x, i, y, j).times(b.at(j, e))));
            }),
            new Workload("nbody", NBODY, in -> {
                int n = in.size(65_536, 8192);
                HostArray x = in.normal("x", n, 3), m = in.uniform("m", n);
                return matrix(
                        9.0 * n * n,
                        (i, e) -> sum(n, j -> {
                            Bounded cube = weak(0.01).plus(x.distance2(j, x, i)).pow(1.5);
                            return m.at(j).times(x.at(j, e).minus(x.at(i, e))).over(cube);
                        }));
            }),
            new Workload("chain", "y[i] = sum(j, k: A[i, j] * B[j, k] * v[k])", in -> {
                int n = in.size(4096, 2048);
                HostArray a = in.normal("A", n, n), b = in.normal("B", n, n), v = in.normal("v", n);
                return vector(
                                1.0 * n * n * n,
                                i -> sum(
                                        n,
                                        n,
                                        (j, k) -> a.at(i, j).times(b.at(j, k)).times(v.at(k))))
                        .sampling(8);
            }),
            new Workload("softmax", "let z[i] = logsumexp(j: x[i, j])\np[i, j] = exp(x[i, j] - z[i])", in -> {
                int n = in.size(16_384, 8192), m = in.size(4096);
                HostArray x = in.normal("x", n, m);
                return matrix(
                        1.0 * n * m,
                        (i, j) ->
                                x.at(i, j).minus(logSumExp(m, k -> x.at(i, k))).exp());
            }),
            new Workload("transpose", "T[j, i] = A[i, j]", in -> {
                int n = in.size(8192, 4096), m = in.size(8192);
                HostArray a = in.normal("A", n, m);
                return matrix(1.0 * n * m, (j, i) -> a.at(i, j));
            }),
            new Workload("running_sum", "c[t in 0..<len(x)] = sum(k in 0..t: x[k])", in -> {
                int n = in.size(1 << 26);
                HostArray x = in.uniform("x", n);
                return vector(n * (n + 1.0) / 2, t -> sum(t + 1, x::at)).sampling(6);
            }),
            new Workload("stencil_7x7", STENCIL, in -> {
                int n = in.size(8192 - 6, 4096 - 6), m = in.size(4096 - 6);
                HostArray image = in.normal("A", n + 6, m + 6), w = in.normal("w", 7, 7);
                return matrix(
                        49.0 * n * m, (i, j) -> sum(7, 7, (a, b) -> w.at(a, b).times(image.at(i + a, j + b))));
            }),
            new Workload("sparse_product", SPARSE, in -> {
                int n = in.size(1_000_000, 300_000);
                int[] at = in.ints("at", rowStarts(n)), col = in.ints("col", below(n, at[n]));
                HostArray v = in.normal("v", at[n]), x = in.normal("x", n);
                return vector(
                        at[n], r -> sum(at[r + 1] - at[r], p -> v.at(at[r] + p).times(x.at(col[at[r] + p]))));
            }),
            new Workload("kmeans_centres", "c[k in 0..<1000, d] = mean(i if g[i] == k: x[i, d])", in -> {
                int n = in.size(4_000_000, 500_000);
                HostArray x = in.normal("x", n, 32);
                int[] g = in.longs("g", below(1000, n), n);
                return matrix(32.0 * n, (k, d) -> {
                    int[] members = IntStream.range(0, n).filter(i -> g[i] == k).toArray();
                    return sum(members.length, i -> x.at(members[i], d)).over(exact(members.length));
                });
            }),
            new Workload("pair_histogram", HISTOGRAM, in -> {
                int n = in.size(50_000, 8000);
                return vector(3.0 * n * n, PairHistogram.of(in.uniform("x", n, 3), n)::bin);
            }),
            new Workload("gauss_d3", GAUSS, in -> gauss(in, in.size(100_000, 20_000), 3, "randn(seed, i)")),
            new Workload("debye", DEBYE, in -> {
                int n = in.size(10_000, 1500), steps = in.size(500);
                HostArray x = in.drawn("x", "20 * rand(seed, i)", n, 3);
                HostArray q = in.tabulated("q", steps, s -> 0.1 + 9.9 * s / (steps - 1));
                return vector(
                                1.0 * steps * n * n,
                                s -> sum(n, n, (i, j) -> {
                                    Bounded phase = q.at(s)
                                            .times(weak(1e-12)
                                                    .plus(x.distance2(i, x, j))
                                                    .sqrt());
                                    return phase.sin().over(phase);
                                }))
                        .sampling(3);
            }),
            new Workload("fir_4096_taps", "y[t in 0..len(x) - len(h)] = sum(k: h[k] * x[t + k])", in -> {
                int n = in.size(1 << 24, 1 << 21), taps = in.size(4096);
                HostArray x = in.normal("x", n), h = in.normal("h", taps);
                return vector(
                        (n - taps + 1.0) * taps, t -> sum(taps, k -> h.at(k).times(x.at(t + k))));
            }),
            new Workload("tapered_xcov", XCOV, in -> {
                int n = 1424 + in.size(389_475 - 1424, 60_000 - 1424), taps = in.size(1024);
                HostArray x = in.normal("x", n), y = in.normal("y", n), h = in.hann("h", taps);
                return matrix(
                        401.0 * (n - 1423) * taps,
                        (l, t) -> sum(taps, k -> h.at(k).times(x.at(t + k)).times(y.at(t + k + l))));
            }),
            new Workload("spectrogram", SPECTROGRAM, in -> {
                int n = 1024 + in.size((1 << 23) - 1024, (1 << 20) - 1024), frames = (n - 1024) / 256 + 1;
                HostArray x = in.normal("x", n), h = in.hann("h", 1024);
                return matrix(2.0 * 513 * 1024 * frames, (s, f) -> {
                    IntFunction<Bounded> tapered = k -> h.at(k).times(x.at(s * 256 + k));
                    double step = 2 * Math.PI * f / 1024;
                    Bounded real = sum(1024, k -> tapered.apply(k).times(weak(Math.cos(step * k))));
                    Bounded imaginary = sum(1024, k -> tapered.apply(k).times(weak(Math.sin(step * k))));
                    return real.squared().plus(imaginary.squared());
                });
            }));

    EverydayJob() {
        super("everyday", WORKLOADS);
    }

    private static Expected gauss(Operands in, int n, int dimensions, String coordinate) {
        HostArray x = in.drawn("x", coordinate, n, dimensions), y = in.drawn("y", coordinate, n, dimensions);
        HostArray b = in.normal("b", n);
        return vector(
                1.0 * n * n * dimensions, i -> sum(n, j -> gaussian(x, i, y, j).times(b.at(j))));
    }

    static Bounded gaussian(HostArray x, int i, HostArray y, int j) {
        return x.distance2(i, y, j).negated().exp();
    }

    /** The means are near 0, so one pass in f64 loses nothing that matters. */
    private static double covariance(HostArray x, int n, int a, int b) {
        double sumA = 0, sumB = 0, products = 0;
        for (int t = 0; t < n; t++) {
            sumA += x.value(a, t);
            sumB += x.value(b, t);
            products += x.value(a, t) * x.value(b, t);
        }
        return (products - sumA * sumB / n) / (n - 1);
    }

    /** The rows' lengths follow a power law, from 8 to 80000. */
    private static int[] rowStarts(int rows) {
        SplittableRandom random = new SplittableRandom(1);
        int[] starts = new int[rows + 1];
        Arrays.setAll(starts, r -> r == 0 ? 0 : (int) (8 * Math.pow(Math.max(random.nextDouble(), 1e-5), -0.8)));
        Arrays.parallelPrefix(starts, Math::addExact);
        return starts;
    }

    private static int[] below(int bound, int count) {
        return new SplittableRandom(2).ints(count, 0, bound).toArray();
    }
}
