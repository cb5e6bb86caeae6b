package org.tailfold.compiler.search;

import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.stage.Axis;

/** How a sweep's tests are spread over its rows, from a sample of them. In a triangular range, rows differ. */
final class Workload {
    private static final int MOST_SAMPLES = 64;

    private final long rows;
    private final long passes;

    /** The tests before each sampled stretch of rows, and then all of them. */
    private final double[] before;

    private final double longestRow;

    Workload(Graph graph, Sweep sweep) {
        this.rows = sweep.rows();
        this.passes = sweep.passes();
        int samples = (int) Math.min(rows, MOST_SAMPLES);
        this.before = new double[samples + 1];
        double longest = 1;
        for (int sample = 0; sample < samples; sample++) {
            double each = (double) rows / samples;
            Expr row = graph.integer(Math.min(rows - 1, (long) ((sample + 0.5) * each)));
            double tests = Math.max(1, sweep.testsInRow(Axis.indicesOf(sweep.rowAxes(), row)));
            before[sample + 1] = before[sample] + tests * each;
            longest = Math.max(longest, tests);
        }
        this.longestRow = longest;
    }

    double tests() {
        return before[before.length - 1] * (double) passes;
    }

    double longestRow() {
        return longestRow;
    }

    /** In one pass. */
    double testsBefore(long row) {
        int samples = before.length - 1;
        double place = (double) row / (double) rows * samples;
        int sample = Math.min((int) place, samples - 1);
        return before[sample] + (place - sample) * (before[sample + 1] - before[sample]);
    }
}
