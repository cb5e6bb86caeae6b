package org.tailfold.compiler.sweep;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.stream.IntStream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.guarded.Sums;
import org.tailfold.compiler.stage.Axis;

/**
 * Chebyshev's points on [-1, 1], rounded to a few bits so that a panel's nodes are exact. If a function is analytic and at
 * most M within {@link #RADIUS} of 0, Hermite's integral bounds its interpolant's error at x by M |w(x)| R / ((R - |x|) w(R)),
 * where w is the product of the distances from the nodes.
 */
record Nodes(Axis axis, List<Double> points) {
    /** In half-widths of a panel. */
    static final int RADIUS = 2;

    static final int BITS = 12;

    /** Above R / (R - |x|), for an x that rounding has put just outside. */
    private static final double HERMITE = 2.1;

    /** Their error falls by 3.7 with each, to 1e-13 and to 2e-18. */
    static int countFor(Type type) {
        return type == Type.F32 ? 24 : 32;
    }

    static Nodes of(Graph graph, Type type) {
        int count = countFor(type);
        List<Double> points = IntStream.range(0, count)
                .mapToObj(at -> Math.rint(Math.scalb(StrictMath.cos((at + 0.5) * Math.PI / count), BITS)))
                .map(whole -> Math.scalb(whole, -BITS))
                .toList();
        return new Nodes(Axis.of(graph, "node", count), points);
    }

    /** In the axis's index, as is the next. */
    Expr point() {
        return table(points);
    }

    /** The barycentric weight, within a rounding. */
    Expr weight() {
        return table(points.stream()
                .map(point -> BigDecimal.ONE
                        .divide(distances(point), MathContext.DECIMAL128)
                        .doubleValue())
                .toList());
    }

    /** The error for each unit of M, given w(x). */
    Expr truncation(Expr distances) {
        return distances
                .abs()
                .times(distances.constant(HERMITE / distances(RADIUS).doubleValue()));
    }

    /** About the most that this is in a panel. */
    double mostTruncation() {
        return 2 * HERMITE / Math.pow(RADIUS + Math.sqrt(RADIUS * RADIUS - 1), points.size());
    }

    /** The roundings that evaluating an interpolant puts on each of its terms. */
    int roundings() {
        return 4 * points.size() + 8;
    }

    /** Their product, but for one that is 0. */
    private BigDecimal distances(double x) {
        return points.stream()
                .filter(point -> point != x)
                .map(point -> new BigDecimal(x - point))
                .reduce(BigDecimal.ONE, BigDecimal::multiply);
    }

    private Expr table(List<Double> values) {
        Expr value = Sums.real(axis.index().graph(), values.getFirst());
        for (int at = 1; at < values.size(); at++) {
            value = axis.index().equalTo(at).select(value.constant(values.get(at)), value);
        }
        return value;
    }
}
