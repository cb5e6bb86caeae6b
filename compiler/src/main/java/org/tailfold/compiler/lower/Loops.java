package org.tailfold.compiler.lower;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.reduce.Extreme;
import org.tailfold.compiler.reduce.IntegerSum;
import org.tailfold.compiler.reduce.Merging;
import org.tailfold.compiler.reduce.Partial;
import org.tailfold.compiler.stage.Axis;

/** A reducer's indices, outermost first, each counting from 0. A count may use the indices before it. */
record Loops(Graph graph, List<Axis> axes) {
    private static final Extreme GREATEST_CODE = new Extreme(true, Type.INT, new Interval(0, Long.MAX_VALUE));

    Loops first(int count) {
        return new Loops(graph, axes.subList(0, count));
    }

    boolean areUsedBy(Expr expr) {
        return axes.stream().anyMatch(axis -> expr.uses(axis.variable()));
    }

    long mostPoints() {
        return axes.stream().mapToLong(Axis::length).reduce(1, Layout::saturatedProduct);
    }

    /** The reducer's results, as a fold of folds. The longest index goes inside, so that few states are merged. */
    List<Expr> fold(Reducer reducer, Expr filter, List<Expr> terms) {
        List<Axis> order = new ArrayList<>(axes);
        if (isBox()) {
            order.sort(Comparator.comparingLong(Axis::length));
        }
        List<Expr> values = terms;
        for (int level = order.size() - 1; level >= 0; level--) {
            boolean isInnermost = level == order.size() - 1;
            Reducer taking = isInnermost ? reducer : Merging.of(reducer);
            Axis axis = order.get(level);
            values = graph.fold(
                    level == 0 ? taking : Partial.of(taking),
                    axis.variable(),
                    axis.count(),
                    isInnermost ? filter : graph.bool(true),
                    values);
        }
        return values;
    }

    Expr any(Expr test) {
        if (isBox() && !areUsedBy(test)) {
            return axes.stream().map(axis -> axis.count().less(1).not()).reduce(test, Expr::and);
        }
        return fold(Extreme.ANY, test, List.of(graph.integer(1))).getFirst().to(Type.BOOL);
    }

    /** No run lives to count past 2^62. */
    Expr count(Expr test) {
        if (isBox() && !areUsedBy(test) && mostPoints() < Long.MAX_VALUE) {
            return axes.stream().map(Axis::count).reduce(test.to(Type.INT), Expr::times);
        }
        Interval total = new Interval(0, Math.min(mostPoints(), 1L << 62));
        return fold(new IntegerSum(new Interval(0, 1), total), test, List.of(graph.integer(1)))
                .getFirst();
    }

    /** The faults of any point. */
    FaultTests faults(FaultTests ofPoint) {
        if (axes.isEmpty() || ofPoint.isNone()) {
            return ofPoint;
        }
        Expr code = ofPoint.code(graph);
        // Not just the code: there, a fault that is certain hides the tests of later ones.
        boolean varies = ofPoint.testByCode().entrySet().stream()
                .anyMatch(entry -> areUsedBy(entry.getKey()) || areUsedBy(entry.getValue()));
        return varies
                ? FaultTests.ofCode(
                        fold(GREATEST_CODE, graph.bool(true), List.of(code)).getFirst())
                : ofPoint.onlyIf(any(graph.bool(true)));
    }

    private boolean isBox() {
        return axes.stream().noneMatch(axis -> areUsedBy(axis.count()));
    }
}
