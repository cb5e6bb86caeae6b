package org.tailfold.cpu.strategy;

import java.util.List;
import java.util.Map;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.Strategy;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Traffic;

/**
 * Lanes along the reduced index: term k goes to lane k mod 16, and the lanes merge in order at the end. Chosen when
 * that index is the contiguous one, or the outputs are too few to fill a vector.
 */
final class Along {
    private static final int LANES = 16;
    private static final int ROWS = 32;
    static final int BLOCK = LANES * ROWS;

    private Along() {}

    static Launch launch(Stage stage, Accumulation folds, Code code) {
        Graph graph = code.graph();
        Expr group = graph.variable("group", Type.INT, Interval.below(stage.points()));
        code.defineIndices(stage.axes(), group);
        Expr count = code.let("count", folds.count());
        List<Expr> inputs = Steps.hoisted(code, folds.inputs(), folds.index());
        LaneStates states = new LaneStates(code, folds, graph.integer(LANES));

        Expr done = code.declare("done", new Interval(0, count.range().high()), graph.integer(0));
        code.whileTrue(done.less(count), () -> {
            Expr left = count.minus(done);
            Expr lanes = code.declare("lanes", new Interval(1, LANES), left.min(LANES));
            Expr rows = code.declare(
                    "rows", new Interval(1, ROWS), left.shiftRight(4).max(1).min(ROWS));
            Expr size = code.let("size", lanes.times(rows));
            Expr term = graph.index("term", size);
            List<Expr> ready =
                    Steps.before(code, Walk.replace(inputs, Map.of(folds.index(), done.plus(term))), term, size, true);
            states.add(
                    lanes,
                    rows,
                    (row, lane) ->
                            Walk.replace(ready, Map.of(term, row.times(LANES).plus(lane))));
            code.assign(done, done.plus(size));
        });

        List<Expr> state = code.declare(folds.stateSlots(), states.at(graph.integer(0)));
        code.loop(
                "lane",
                graph.integer(1),
                graph.integer(LANES),
                graph.integer(1),
                0,
                lane -> code.assign(state, folds.merge(state, states.at(lane))));
        code.finish(stage.replacing(folds.results(state)));
        String index = folds.variable().name();
        return Launch.of(
                stage,
                Strip.kernel(stage, group, code),
                Strategy.of(
                        "lanes along " + index,
                        "Threads take whole outputs. " + LANES + " lanes take neighbouring values of " + index
                                + ", in runs of " + ROWS + " that then join wider totals.",
                        "The tail, of fewer than " + LANES + " terms, is scalar code.",
                        Traffic.verdict(stage, folds.index())));
    }
}
