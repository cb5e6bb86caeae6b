package org.tailfold.bench;

import static org.tailfold.bench.Bounded.exact;
import static org.tailfold.bench.Bounded.logSumExp;
import static org.tailfold.bench.Bounded.sum;
import static org.tailfold.bench.Expected.matrix;
import static org.tailfold.bench.Expected.stack;
import static org.tailfold.bench.Expected.vector;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Formulas from physics, statistics and signals, each of a kind that no other job has. */
final class AppliedJob extends WorkloadJob {
    static final String ENERGY = """
            let r2[i, j] = 0.5 + sum(d: (x[i, d] - x[j, d])^2)
            e[i] = sum(j in 0..<i: r2[i, j]^-6 - r2[i, j]^-3)""";
    private static final String DISPLACEMENT =
            "m[l in 0..<100] = mean(t in 0..<len(x) - 100, p, d: (x[t + l, p, d] - x[t, p, d])^2)";
    private static final String HISTOGRAM =
            "h[a in 0..<64, b in 0..<64] = count(i: int(x[i] * 64) == a and int(y[i] * 64) == b)";
    private static final String BEAMS = "p[b] = mean(t in 0..<len(x, 1) - 100: sum(c: x[c, t + lag[b, c]])^2)";
    private static final String FILTERS = "o[n, f, t in 0..len(x, 2) - 9] = sum(c, k: w[f, c, k] * x[n, c, t + k])";
    private static final String CAUSAL = """
            let s[i, j] = sum(d: q[i, d] * k[j, d]) / 8
            let z[i] = logsumexp(j if j <= i: s[i, j])
            o[i, e] = sum(j if j <= i: exp(s[i, j] - z[i]) * v[j, e])""";

    private static final String STRUCTURE = "S[k] = abs(sum(i: exp(1j * sum(d: q[k, d] * x[i, d]))))^2 / len(x)";

    private static final List<Workload> WORKLOADS = List.of(
            new Workload("pair_energy", ENERGY, in -> {
                int n = in.size(40_000, 10_000);
                HostArray x = in.normal("x", n, 3);
                return vector(
                        1.5 * n * n,
                        i -> sum(i, j -> {
                            Bounded square = exact(0.5).plus(x.distance2(i, x, j));
                            return square.pow(-6).minus(square.pow(-3));
                        }));
            }),
            new Workload("displacement", DISPLACEMENT, in -> {
                int steps = in.size(4900, 900), n = 3 * in.size(1000);
                HostArray x = in.normal("x", steps + 100, n / 3, 3);
                return vector(
                                100.0 * steps * n,
                                l -> sum(
                                                steps * n,
                                                at -> x.at(at + l * n)
                                                        .minus(x.at(at))
                                                        .squared())
                                        .over(exact(1.0 * steps * n)))
                        .sampling(4);
            }),
            new Workload("histogram_2d", HISTOGRAM, in -> {
                int n = in.size(50_000_000, 10_000_000);
                HostArray x = in.uniform("x", n), y = in.uniform("y", n);
                int[] counts = new int[64 * 64];
                IntStream.range(0, n)
                        .forEach(i -> counts[64 * (int) (x.value(0, i) * 64) + (int) (y.value(0, i) * 64)]++);
                return matrix(n, (a, b) -> exact(counts[a * 64 + b]));
            }),
            new Workload("beamformer", BEAMS, in -> {
                int beams = in.size(360), n = in.size(200_000, 20_000);
                HostArray x = in.normal("x", 32, n + 100);
                int[] lag = in.longs(
                        "lag", new SplittableRandom(1).ints(32L * beams, 0, 100).toArray(), beams, 32);
                return vector(
                                32.0 * beams * n,
                                b -> sum(
                                                n,
                                                t -> sum(32, c -> x.at(c, t + lag[b * 32 + c]))
                                                        .squared())
                                        .over(exact(n)))
                        .sampling(8);
            }),
            new Workload("filter_bank", FILTERS, in -> {
                int batch = in.size(16, 4), channels = in.size(64), n = in.size(20_000);
                HostArray x = in.normal("x", batch, channels, n + 8), w = in.normal("w", channels, channels, 9);
                return stack(
                        9.0 * batch * channels * channels * n,
                        (b, f, t) -> sum(
                                channels, 9, (c, k) -> w.at(f * channels + c, k).times(x.at(b * channels + c, t + k))));
            }),
            new Workload("causal_attention", CAUSAL, in -> {
                int n = in.size(16_384, 4096);
                HostArray q = in.normal("q", n, 64), k = in.normal("k", n, 64), v = in.normal("v", n, 64);
                return matrix(64.0 * n * n, (i, e) -> {
                            IntFunction<Bounded> s = j -> q.dot(i, k, j).times(exact(0.125));
                            Bounded z = logSumExp(i + 1, s);
                            return sum(i + 1, j -> s.apply(j).minus(z).exp().times(v.at(j, e)));
                        })
                        .sampling(32);
            }),
            new Workload("structure_factor", STRUCTURE, in -> {
                int n = in.size(100_000);
                HostArray q = in.normal("q", n, 3), x = in.normal("x", n, 3);
                return vector(
                                1.0 * n * n,
                                k -> sum(n, i -> q.dot(k, x, i).cos())
                                        .squared()
                                        .plus(sum(n, i -> q.dot(k, x, i).sin()).squared())
                                        .over(exact(n)))
                        .sampling(16);
            }));

    AppliedJob() {
        super("applied", WORKLOADS);
    }
}
