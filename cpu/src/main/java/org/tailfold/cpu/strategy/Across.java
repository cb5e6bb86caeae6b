package org.tailfold.cpu.strategy;

import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Interior;
import org.tailfold.compiler.loop.Invariants;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.Strategy;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Traffic;

/**
 * Lanes across the outputs: each lane folds one output by itself. Chosen when an output axis is the contiguous one,
 * or when the terms are generated. What depends on the output alone, or on the reduced index alone, is worked out
 * once and kept in scratch arrays.
 */
final class Across {
    private static final int STRIP = 1024;

    /** On 2 EPYC cores, the columns of 5000 x 160000 floats take 137 ms in strips of 1024, 115 in 4096, and 100 in 8192. */
    private static final int STREAMED_STRIP = 8192;

    /** With runs of 32 rows, the same loops in C take 86 ms in strips of 8192, and 74 in 32768, when memory is quick. */
    private static final int WIDEST_STRIP = 32768;

    /** Terms that make 32 groups of such strips. */
    private static final double FEWEST_FOR_WIDEST = 1 << 29;

    private static final int CHEAP_STEP = 8;
    static final int MOST_ROWS = 32;

    /** Each stored row is a stream, and the hardware prefetches only so many. */
    private static final int STREAMED_ROWS = 8;

    private Across() {}

    /** The prefetcher needs long runs of a row to get ahead; where arithmetic is the limit, the states should stay near. */
    static int strip(Stage stage, Accumulation folds, Axis lanes) {
        if (!streams(stage, folds, lanes) || lanes.length() < STREAMED_STRIP) {
            return STRIP;
        }
        double terms = folds.expectedCount(stage.points());
        boolean isLarge = terms > MOST_ROWS && terms * (double) stage.points() >= FEWEST_FOR_WIDEST;
        return isLarge && lanes.length() >= WIDEST_STRIP ? WIDEST_STRIP : STREAMED_STRIP;
    }

    private static boolean streams(Stage stage, Accumulation folds, Axis lanes) {
        return Traffic.contiguousAxis(stage.loads(), folds.index(), stage.axes())
                        == stage.axes().indexOf(lanes)
                && !Traffic.overlaps(stage, lanes)
                && folds.stepCost() <= CHEAP_STEP;
    }

    static Launch launch(Stage stage, Accumulation whole, Axis lanes, Code code) {
        Graph graph = code.graph();
        int width = strip(stage, whole, lanes);
        Strip strip = Strip.begin(code, stage, Traffic.withLast(stage.axes(), lanes), width);
        Accumulation folds = strip.stage().accumulation().orElseThrow();
        Expr lane = strip.lane();
        Expr count = code.let("count", folds.count());
        List<Expr> inputs = kept(code, "of_output", folds.inputs(), folds.index(), lane, strip.count());
        boolean isGenerated = Traffic.contiguousAxis(stage.loads(), whole.index(), stage.axes()) == Traffic.NONE;
        boolean isInPasses = streams(stage, whole, lanes) && whole.expectedCount(stage.points()) > MOST_ROWS;
        int height = (isGenerated || isInPasses || Traffic.overlaps(stage, lanes)) && !Steps.areNeeded(inputs, lane)
                ? MOST_ROWS
                : STREAMED_ROWS;
        Interior interior = Interior.of(folds.withInputs(inputs), folds.index());
        LaneStates states = new LaneStates(code, folds, strip.count());

        if (isInPasses) {
            states.emptyRuns(strip.count());
        }
        code.loop("start", graph.integer(0), count, graph.integer(height), 0, start -> {
            Expr rows = code.declare(
                    "rows", new Interval(1, height), count.minus(start).min(height));
            Expr isInside = interior.holdsIn(
                    new Interior.Side(folds.index(), start, start.plus(rows).minus(1)),
                    new Interior.Side(lane, graph.integer(0), strip.count().minus(1)));
            Consumer<List<Expr>> add = terms -> {
                BiFunction<Expr, Expr, List<Expr>> ready = ready(code, strip, terms, folds.index(), start, rows);
                if (isInPasses) {
                    states.addInPasses(strip.count(), rows, STREAMED_ROWS, ready);
                } else {
                    states.add(strip.count(), rows, ready);
                }
            };
            code.when(isInside, () -> add.accept(interior.inside(inputs)));
            code.when(isInside.not(), () -> add.accept(inputs));
        });
        strip.finish(code, strip.stage().replacing(folds.results(states.at(lane))));
        return Launch.of(
                stage,
                Strip.kernel(stage, strip.group(), code),
                Strategy.of(
                        "lanes across " + lanes.name(),
                        "Threads take strips of " + width + " values of " + lanes.name()
                                + ". Each lane folds one output, in runs of " + height
                                + " that then join wider totals.",
                        "A strip's last vector overlaps the one before it, or is scalar code.",
                        Traffic.verdict(stage, lanes.index())));
    }

    /** Writes what comes before a run's own loop, and returns the inputs for a row and a lane. */
    private static BiFunction<Expr, Expr, List<Expr>> ready(
            Code code, Strip strip, List<Expr> inputs, Expr index, Expr start, Expr rows) {
        Expr lane = strip.lane();
        Expr row = code.graph().index("row", rows);
        List<Expr> ofRow = kept(code, "of_term", Walk.replace(inputs, Map.of(index, start.plus(row))), lane, row, rows);
        List<Expr> ready = Steps.beforeRows(code, ofRow, row, rows, lane, strip.count());
        return (ownRow, ownLane) -> Walk.replace(ready, Map.of(row, ownRow, lane, ownLane));
    }

    /** Works out the parts that do not use one variable, for each value of the other, and reads them back. */
    private static List<Expr> kept(Code code, String name, List<Expr> roots, Expr unused, Expr position, Expr count) {
        List<Expr> parts = Invariants.of(roots, unused.asVariable());
        return parts.size() > Steps.MOST_HOISTED
                ? roots
                : Walk.replace(roots, Steps.kept(code, name, parts, position, count));
    }
}
