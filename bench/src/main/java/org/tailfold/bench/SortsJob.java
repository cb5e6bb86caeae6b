package org.tailfold.bench;

import static org.tailfold.bench.Bounded.exact;
import static org.tailfold.bench.Expected.matrix;
import static org.tailfold.bench.Expected.vector;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Sorts, medians and moving medians of normal values. */
final class SortsJob extends WorkloadJob {
    private static final int LENGTH = 1 << 26;
    private static final String SORT = "s[r in 0..<len(x)] = smallest(i: x[i], r)";

    private static final List<Workload> WORKLOADS = List.of(
            new Workload("f32", SORT, in -> {
                int n = in.size(LENGTH);
                double[] sorted = sorted(in.normal("x", n), 0, n);
                return vector(n, r -> exact(sorted[r]));
            }),
            new Workload("f64", SORT, in -> {
                double[] sorted = in.doubles("x", in.size(LENGTH));
                Arrays.parallelSort(sorted);
                return vector(sorted.length, r -> exact(sorted[r]));
            }),
            new Workload("argsort", SORT.replace("smallest", "argsmallest"), in -> {
                int n = in.size(LENGTH);
                HostArray x = in.normal("x", n);
                double[] sorted = sorted(x, 0, n);
                return Expected.judged(
                        n,
                        (check, at, place) -> check.expect(
                                place >= 0 && place < n ? x.value(0, (int) place) : Double.NaN, exact(sorted[at[0]])));
            }),
            new Workload("rows", "s[b, r in 0..<1000] = smallest(i: x[b, i], r)", in -> {
                int rows = in.size(50_000);
                HostArray x = in.normal("x", rows, 1000);
                return matrix(1000.0 * rows, (b, r) -> exact(sorted(x, 1000 * b, 1000)[r]));
            }),
            new Workload("median", "m = median(i: x[i])", in -> {
                int n = in.size(LENGTH);
                Bounded median = median(sorted(in.normal("x", n), 0, n));
                return Expected.judged(n, (check, _, actual) -> check.expect(actual, median));
            }),
            movingMedian(101),
            movingMedian(10_001));

    SortsJob() {
        super("sorts", WORKLOADS);
    }

    private static Workload movingMedian(int window) {
        String formula = "m[t in 0..len(x) - %1$s] = median(k in t..<t + %1$s: x[k])".formatted(window);
        return new Workload("moving-median/" + window, formula, in -> {
            int outputs = in.size(10_000_000 - window + 1);
            HostArray x = in.normal("x", outputs + window - 1);
            return vector((double) outputs * window, t -> median(sorted(x, t, window)));
        });
    }

    private static double[] sorted(HostArray x, int first, int count) {
        double[] values = IntStream.range(first, first + count)
                .mapToDouble(at -> x.value(0, at))
                .toArray();
        Arrays.parallelSort(values);
        return values;
    }

    private static Bounded median(double[] sorted) {
        return exact((float) ((sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2));
    }
}
