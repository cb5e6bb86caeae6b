package org.tailfold.compiler.search;

import java.util.List;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Folding;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.lower.LoweredSearch;
import org.tailfold.compiler.plan.Strategy;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;

/** Tests every point. The leading indices with fixed ranges number the rows, and the rest are loops. */
record EveryPoint(LoweredSearch search, int fixed, int lanes) implements Sweep {
    /** With fewer rows, a card's threads also share each row's first loop. */
    private static final long ENOUGH_ROWS = 1 << 20;

    static EveryPoint of(LoweredSearch search, int mostLanes) {
        List<Axis> axes = search.axes();
        int fixed = 0;
        while (fixed < axes.size()
                && axes.get(fixed).count().isKnown()
                && search.rangeFaults().get(fixed).isConstant(0)
                && Axis.points(axes.subList(0, fixed + 1)) < 1L << 54) {
            fixed++;
        }
        return new EveryPoint(
                search,
                fixed,
                fixed < axes.size() && Axis.points(axes.subList(0, fixed)) < ENOUGH_ROWS ? mostLanes : 1);
    }

    @Override
    public List<Assignment> tables() {
        return List.of();
    }

    @Override
    public long rows() {
        return Axis.points(search.axes().subList(0, fixed));
    }

    @Override
    public double operationsPerRow() {
        return search.axes().stream()
                .skip(fixed)
                .mapToDouble(axis -> Folding.expected(axis.count()))
                .reduce(1 + Walk.cost(List.of(search.test())), (a, b) -> a * b);
    }

    @Override
    public void write(Code code, Expr row, Expr lane, Hits hits) {
        code.defineIndices(search.axes().subList(0, fixed), row);
        loops(code, fixed, lane, lanes, hits);
    }

    private void loops(Code code, int level, Expr from, int step, Hits hits) {
        if (level == search.axes().size()) {
            hits.test(code, search);
            return;
        }
        Axis axis = search.axes().get(level);
        code.raise(search.rangeFaults().get(level));
        code.loop(axis.name(), from, axis.count(), code.graph().integer(step), 0, position -> {
            code.define(axis.index(), position);
            loops(code, level + 1, code.graph().integer(0), 1, hits);
        });
    }

    @Override
    public Strategy strategy() {
        return Strategy.of(
                "test every point",
                "No equation in the test has sides that use different indices, or there are too few points to repay a table.");
    }
}
