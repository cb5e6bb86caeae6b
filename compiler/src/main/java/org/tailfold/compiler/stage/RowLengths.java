package org.tailfold.compiler.stage;

import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Walk;

/**
 * What shapes tell of a count that varies with the outputs, and not linearly.
 *
 * @param rows the axes that the count uses
 * @param typical a guess at its mean
 * @param longest the most that it is likely to be
 */
record RowLengths(List<Axis> rows, double typical, long longest) {
    private static final int SAMPLES = 16;

    /** Segments that overlap are longer than their array makes them seem. */
    private static final int SHORTEST_GUESS = 4;

    /** Empty for a count that is not ragged, or need not be gone through. */
    static Optional<RowLengths> of(Stage stage) {
        return stage.accumulation().flatMap(folds -> of(stage, folds));
    }

    private static Optional<RowLengths> of(Stage stage, Accumulation folds) {
        Expr count = folds.count();
        List<Axis> rows = stage.axes().stream()
                .filter(axis -> count.uses(axis.variable()))
                .toList();
        if (Axis.points(rows) <= 1
                || count.hasFold()
                || FoldNode.isExpectedWhole(count)
                || Sliding.isLinear(Sliding.unclamped(count))
                || EarlyStop.suits(folds)) {
            return Optional.empty();
        }
        long longest = count.range().high();
        if (Walk.loads(List.of(count)).isEmpty()) {
            return Optional.of(new RowLengths(rows, sampled(count, rows), longest));
        }
        // A read that follows the index stays inside its array. Segments share that axis, and padded rows do not.
        double typical = FoldNode.expected(count);
        for (Expr node : Walk.loads(folds.inputs())) {
            LoadNode load = LoadNode.of(node);
            for (int at = 0; at < load.subscripts().size(); at++) {
                Expr subscript = load.subscripts().get(at);
                long extent = load.buffer().layout().shape().get(at);
                if (extent < longest
                        && Sliding.knownSlope(subscript, folds.variable()).orElse(0L) != 0) {
                    boolean isSegment = rows.stream().anyMatch(axis -> subscript.uses(axis.variable()));
                    longest = extent;
                    typical = Math.max(SHORTEST_GUESS, (double) extent / (isSegment ? (double) Axis.points(rows) : 2));
                }
            }
        }
        return Optional.of(new RowLengths(rows, typical, longest));
    }

    private static double sampled(Expr count, List<Axis> rows) {
        double each = (double) Axis.points(rows) / SAMPLES;
        return LongStream.range(0, SAMPLES)
                .mapToObj(at -> count.graph().integer((long) (((double) at + 0.5) * each)))
                .mapToDouble(row -> FoldNode.expected(Walk.replace(count, Axis.indicesOf(rows, row))))
                .average()
                .orElseThrow();
    }
}
