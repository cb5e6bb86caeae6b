package org.tailfold.compiler.codegen;

import java.util.List;
import java.util.Map;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.schedule.AxisSplit;
import org.tailfold.compiler.schedule.Level;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.EarlyStop;

/** Folds with lanes along the reduced index: terms are dealt to the lanes in turn, and the lanes merge in order. */
final class DealtFold {
    private final Code code;
    private final Graph graph;
    private final Accumulation folds;
    private final Expr count;
    private final List<Expr> inputs;
    private final int width;
    /** The terms in a lane's run. */
    private final int height;

    private final LaneStates states;

    private DealtFold(Code code, Accumulation folds, AxisSplit split) {
        this.code = code;
        this.graph = code.graph();
        this.folds = folds;
        this.count = code.let("count", folds.count());
        this.inputs = LoopFission.hoisted(code, folds.inputs(), folds.index());
        this.width = split.size(Level.LANES);
        this.height = split.size(Level.SERIAL);
        this.states = new LaneStates(code, folds, graph.integer(width));
    }

    /** Returns the state. A run's terms are neighbouring rows of lanes if the split starts with its rest, and else far apart. */
    static List<Expr> write(Code code, Accumulation folds, AxisSplit split) {
        DealtFold fold = new DealtFold(code, folds, split);
        if (split.parts().getFirst().isRest()) {
            fold.addBlocks();
        } else {
            fold.addStreams();
        }
        return fold.merged();
    }

    private void addBlocks() {
        Expr done = code.declare("done", new Interval(0, count.range().high()), graph.integer(0));
        Stopping stopping = new Stopping(code, folds, () -> EarlyStop.isDecided(merged()));
        code.whileTrue(done.less(count), () -> {
            Expr left = count.minus(done);
            Expr lanes = code.declare("lanes", new Interval(1, width), left.min(width));
            Expr rows = code.declare(
                    "rows",
                    new Interval(1, height),
                    left.max(0).over(width).max(1).min(height));
            Expr size = code.let("size", lanes.times(rows));
            Expr term = graph.index("term", size);
            List<Expr> ready = LoopFission.before(code, inputsAt(done.plus(term)), term, size, true);
            states.add(
                    lanes,
                    rows,
                    (row, lane) ->
                            Walk.replace(ready, Map.of(term, row.times(width).plus(lane))));
            code.assign(done, done.plus(size));
            stopping.skipIfDecided(done, count);
        });
    }

    /** Each row of lanes goes through its own part of the terms. An odd number of cache lines keeps their sets apart. */
    private void addStreams() {
        int line = 16;
        Expr pairs = count.max(0).over((long) height * line).plus(1).over(2);
        Expr part = code.let("part", pairs.times(2).minus(1).max(0).times(line));
        new Stopping(code, folds, () -> EarlyStop.isDecided(merged())).loop(graph.integer(0), part, width, start -> {
            Expr lanes = code.declare(
                    "lanes", new Interval(1, width), part.minus(start).min(width));
            states.add(
                    lanes,
                    graph.integer(height),
                    (row, lane) -> inputsAt(row.times(part).plus(start).plus(lane)));
        });
        Expr done = part.times(height);
        code.when(done.less(count), () -> {
            Expr rest = code.declare("rest", new Interval(1, 2L * height * line), count.minus(done));
            states.add(rest, graph.integer(1), (_, lane) -> inputsAt(done.plus(lane)));
        });
    }

    private List<Expr> merged() {
        List<Expr> state = code.declare(folds.stateSlots(), states.at(graph.integer(0)));
        code.loop(
                "lane",
                graph.integer(1),
                graph.integer(width),
                graph.integer(1),
                0,
                lane -> code.assign(state, folds.merge(state, states.at(lane))));
        return state;
    }

    private List<Expr> inputsAt(Expr position) {
        return Walk.replace(inputs, Map.of(folds.index(), position));
    }
}
