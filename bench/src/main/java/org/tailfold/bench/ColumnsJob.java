package org.tailfold.bench;

import java.util.List;
import java.util.Map;
import org.tailfold.Device;
import org.tailfold.Tensor;

/** The column sums of 5000 × 160000 values: stored in either order, and generated. */
final class ColumnsJob implements Job {
    private static final long ROWS = 5000;
    private static final long COLUMNS = 160_000;
    private static final String GENERATED = """
            let M[i, j] = w[i] * exp(-(x[i] - y[j])^2)
            colSum[j] = sum(i: M[i, j])
            """;

    @Override
    public String name() {
        return "columns";
    }

    @Override
    public List<Case> cases(Device device) {
        return List.of(
                new Case("columns/col-major", in -> sumOver(0, in.columnMajor(in.scaled(ROWS), in.scaled(COLUMNS)))),
                new Case("columns/row-major", in -> sumOver(0, in.uniform(in.scaled(ROWS), in.scaled(COLUMNS)))),
                new Case("columns/generated", ColumnsJob::generated));
    }

    /** The sums along one axis of a stored matrix. */
    static Trial sumOver(int axis, Tensor matrix) {
        String formula = axis == 0 ? "sums[j] = sum(i: M[i, j])" : "sums[i] = sum(j: M[i, j])";
        int kept = 1 - axis;
        // A sample of a long strided axis fetches most of the matrix.
        int samples = matrix.length(axis) > 100_000 ? 2 : 6;
        return new Trial(formula, Map.of("M", matrix), (double) matrix.size(), (results, check) -> {
            for (long position : Check.samples(matrix.length(kept), samples)) {
                check.expect(results.get("sums").getDouble(position), HostSum.of(matrix.select(kept, position)));
            }
        });
    }

    private static Trial generated(Inputs inputs) {
        Tensor x = inputs.uniform(inputs.scaled(ROWS));
        Tensor w = inputs.uniform(inputs.scaled(ROWS));
        Tensor y = inputs.uniform(inputs.scaled(COLUMNS));
        return new Trial(GENERATED, Map.of("x", x, "w", w, "y", y), (double) x.size() * y.size(), (results, check) -> {
            for (long j : Check.samples(y.size(), 16)) {
                check.expect(
                        results.get("colSum").getDouble(j), column(x.toFloatArray(), w.toFloatArray(), y.getDouble(j)));
            }
        });
    }

    private static HostSum column(float[] x, float[] w, double y) {
        HostSum sum = new HostSum();
        for (int i = 0; i < x.length; i++) {
            double term = w[i] * Math.exp(-(x[i] - y) * (x[i] - y));
            sum.add(term, term * 6 * Check.ULP);
        }
        return sum;
    }
}
