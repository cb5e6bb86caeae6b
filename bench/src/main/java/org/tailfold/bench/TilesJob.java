package org.tailfold.bench;

import static org.tailfold.bench.Bounded.exact;
import static org.tailfold.bench.Bounded.logSumExp;
import static org.tailfold.bench.Bounded.min;
import static org.tailfold.bench.Bounded.sum;
import static org.tailfold.bench.Expected.judged;
import static org.tailfold.bench.Expected.matrix;
import static org.tailfold.bench.Expected.stack;
import static org.tailfold.bench.Expected.vector;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Relatives of the matrix product, to show that its speed has no cliffs. */
final class TilesJob extends WorkloadJob {
    static final String MATMUL = "C[i, j] = sum(k: A[i, k] * B[k, j])";

    private static final String NEIGHBOURS = "near[i, r in 0..<10] = argsmallest(j: sum(d: (x[i, d] - y[j, d])^2), r)";

    private static final List<Workload> WORKLOADS = List.of(
            new Workload("matmul_f64", MATMUL, in -> {
                int n = in.size(4096, 2048);
                double[] a = in.doubles("A", n, n), b = in.doubles("B", n, n);
                return matrix(1.0 * n * n * n, (i, j) -> {
                    HostSum sum = new HostSum();
                    for (int k = 0; k < n; k++) {
                        double term = a[i * n + k] * b[k * n + j];
                        sum.add(term, Math.ulp(term));
                    }
                    return new Bounded(sum.value(), sum.f64Bound());
                });
            }),
            new Workload("matmul_odd", MATMUL, in -> product(in, in.size(4001), in.size(3001), in.size(2003))),
            new Workload("matmul_tn", "C[i, j] = sum(k: A[k, i] * B[k, j])", in -> {
                int n = in.size(4096, 2048);
                HostArray a = in.normal("A", n, n), b = in.normal("B", n, n);
                return matrix(1.0 * n * n * n, (i, j) -> sum(n, k -> a.at(k, i).times(b.at(k, j))));
            }),
            new Workload("matmul_nt", "C[i, j] = sum(k: A[i, k] * B[j, k])", in -> {
                int n = in.size(4096, 2048);
                HostArray a = in.normal("A", n, n), b = in.normal("B", n, n);
                return matrix(1.0 * n * n * n, (i, j) -> a.dot(i, b, j));
            }),
            new Workload("matmul_batch", "C[b, i, j] = sum(k: A[b, i, k] * B[b, k, j])", in -> {
                int batch = in.size(64), n = in.size(512);
                HostArray left = in.normal("A", batch, n, n), right = in.normal("B", batch, n, n);
                return stack(
                        1.0 * batch * n * n * n,
                        (b, i, j) -> sum(n, k -> left.at(b * n + i, k).times(right.at(b * n + k, j))));
            }),
            new Workload("gram", "G[a, b] = sum(t: x[a, t] * x[b, t])", in -> {
                int rows = in.size(256), n = in.size(389_475);
                HostArray x = in.normal("x", rows, n);
                return matrix(1.0 * rows * rows * n, (a, b) -> x.dot(a, x, b));
            }),
            new Workload("l1_distances", "D[i, j] = sum(d: abs(x[i, d] - y[j, d]))", in -> {
                int n = in.size(8192, 2048);
                HostArray x = in.normal("x", n, 128), y = in.normal("y", n, 128);
                return matrix(
                        128.0 * n * n,
                        (i, j) -> sum(128, d -> x.at(i, d).minus(y.at(j, d)).abs()));
            }),
            new Workload("argmin_d64", "near[i] = argmin(j: sum(d: (x[i, d] - y[j, d])^2))", in -> {
                int n = in.size(10_000, 2000), m = in.size(200_000, 50_000);
                HostArray x = in.normal("x", n, 64), y = in.normal("y", m, 64);
                // Rounding may pick another point that is as near, so the distance is judged and not the index.
                return judged(64.0 * n * m, (check, at, j) -> {
                    Bounded least = min(m, other -> x.distance2(at[0], y, other));
                    Bounded found = j >= 0 && j < m ? x.distance2(at[0], y, (int) j) : exact(Double.NaN);
                    check.expect(found.value(), least.value(), found.error() + least.error());
                });
            }),
            neighbours(3),
            neighbours(64),
            new Workload("logsumexp_scores", "z[i] = logsumexp(j: sum(d: q[i, d] * k[j, d]) / 8)", in -> {
                int n = in.size(32_768, 8192);
                HostArray q = in.normal("q", n, 64), k = in.normal("k", n, 64);
                return vector(
                        64.0 * n * n, i -> logSumExp(n, j -> q.dot(i, k, j).times(exact(0.125))));
            }));

    TilesJob() {
        super("tiles", WORKLOADS);
    }

    /** As for the nearest alone, the distance is judged and not the index. */
    private static Workload neighbours(int dimensions) {
        return new Workload("knn_d" + dimensions, NEIGHBOURS, in -> {
            int n = in.size(100_000, 10_000), m = Math.max(10, in.size(100_000));
            HostArray x = in.normal("x", n, dimensions), y = in.normal("y", m, dimensions);
            return judged(1.0 * dimensions * n * m, (check, at, j) -> {
                        Bounded ranked = IntStream.range(0, m)
                                .mapToObj(other -> x.distance2(at[0], y, other))
                                .sorted(Comparator.comparingDouble(Bounded::value))
                                .toList()
                                .get(at[1]);
                        Bounded found = j >= 0 && j < m ? x.distance2(at[0], y, (int) j) : exact(Double.NaN);
                        check.expect(found.value(), ranked.value(), found.error() + ranked.error());
                    })
                    .sampling(12);
        });
    }

    /** The inputs and the result of {@link #MATMUL}. */
    static Expected product(Operands in, int rows, int columns, int depth) {
        HostArray a = in.normal("A", rows, depth), b = in.normal("B", depth, columns);
        return matrix(
                1.0 * rows * columns * depth,
                (i, j) -> sum(depth, k -> a.at(i, k).times(b.at(k, j))));
    }
}
