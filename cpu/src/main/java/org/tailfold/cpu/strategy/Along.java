package org.tailfold.cpu.strategy;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Folding;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.Strategy;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Traffic;

/**
 * Lanes along the reduced index: terms are dealt to the lanes in turn, and the lanes merge in order at the end. Chosen when
 * that index is the contiguous one, or the outputs are too few to fill a vector.
 */
final class Along {
    private static final int LANES = 16;
    private static final int ROWS = 32;
    static final int BLOCK = LANES * ROWS;

    // A core's prefetcher fetches too little ahead in one stream, and starts slowly, so a long fold reads several long
    // ones.
    // On 2 EPYC cores, 2^28 floats take 47 ms in neighbouring pages, and 40, 39 and 41 in 4, 8 and 16 distant streams.
    private static final int STREAMED_LANES = 1024;
    private static final int STREAMS = 8;
    private static final long FEWEST_STREAMED = 1 << 17;

    /** On 2 Xeon cores, 160000 rows of 5000 floats take 327 ms one at a time, and 243 four at a time. */
    private static final int ROWS_TOGETHER = 4;

    private static final int FEWEST_ROWS_TOGETHER = 1024;

    private Along() {}

    static Launch launch(Stage whole, Code code) {
        Graph graph = code.graph();
        int together = outputsTogether(whole);
        List<Axis> axes = whole.axes();
        Stage stage = whole;
        if (together > 1) {
            Axis last = axes.getLast();
            Axis share = Axis.of(graph, last.name(), Math.ceilDiv(last.length(), together));
            axes = Traffic.withLast(axes.subList(0, axes.size() - 1), share);
            stage = whole.atEach(IntStream.range(0, together)
                    .mapToObj(at -> Map.of(
                            last.index(),
                            share.index()
                                    .plus(share.count().times(at))
                                    .min(last.count().minus(1))))
                    .toList());
        }
        Accumulation folds = stage.accumulation().orElseThrow();
        Expr group = graph.variable("group", Type.INT, Interval.below(Axis.points(axes)));
        code.defineIndices(axes, group);
        Expr count = code.let("count", folds.count());
        List<Expr> inputs = Steps.hoisted(code, folds.inputs(), folds.index());
        boolean isStreamed = Folding.expected(folds.count()) >= FEWEST_STREAMED
                && !Walk.loads(inputs).isEmpty()
                && !Steps.areNeeded(inputs, folds.index());
        int width = isStreamed ? STREAMED_LANES : LANES;
        int height = isStreamed ? STREAMS : ROWS;
        LaneStates states = new LaneStates(code, folds, graph.integer(width));

        if (isStreamed) {
            addStreams(code, states, count, position -> Walk.replace(inputs, Map.of(folds.index(), position)));
        } else {
            addBlocks(code, states, count, position -> Walk.replace(inputs, Map.of(folds.index(), position)));
        }
        List<Expr> state = code.declare(folds.stateSlots(), states.at(graph.integer(0)));
        code.loop(
                "lane",
                graph.integer(1),
                graph.integer(width),
                graph.integer(1),
                0,
                lane -> code.assign(state, folds.merge(state, states.at(lane))));
        code.finish(stage.replacing(folds.results(state)));
        String index = folds.variable().name();
        return Launch.of(
                whole,
                Strip.kernel(whole, group, code),
                Strategy.of(
                        "lanes along " + index,
                        "Threads take whole outputs" + (together > 1 ? ", " + together + " rows at a time. " : ". ")
                                + width + " lanes take neighbouring values of " + index + ", in runs of " + height
                                + " that then join wider totals.",
                        "The tail is one shorter row; what no whole vector covers is scalar code.",
                        Traffic.verdict(whole, folds.index())));
    }

    private static void addBlocks(Code code, LaneStates states, Expr count, Function<Expr, List<Expr>> inputsAt) {
        Graph graph = code.graph();
        Expr done = code.declare("done", new Interval(0, count.range().high()), graph.integer(0));
        code.whileTrue(done.less(count), () -> {
            Expr left = count.minus(done);
            Expr lanes = code.declare("lanes", new Interval(1, LANES), left.min(LANES));
            Expr rows = code.declare(
                    "rows",
                    new Interval(1, ROWS),
                    left.max(0).over(LANES).max(1).min(ROWS));
            Expr size = code.let("size", lanes.times(rows));
            Expr term = graph.index("term", size);
            List<Expr> ready = Steps.before(code, inputsAt.apply(done.plus(term)), term, size, true);
            states.add(
                    lanes,
                    rows,
                    (row, lane) ->
                            Walk.replace(ready, Map.of(term, row.times(LANES).plus(lane))));
            code.assign(done, done.plus(size));
        });
    }

    /** Each row of lanes goes through its own part of the terms. An odd number of cache lines keeps their sets apart. */
    private static void addStreams(Code code, LaneStates states, Expr count, Function<Expr, List<Expr>> inputsAt) {
        Graph graph = code.graph();
        Expr pairs = count.max(0).over(STREAMS * LANES).plus(1).over(2);
        Expr part = code.let("part", pairs.times(2).minus(1).max(0).times(LANES));
        code.loop("start", graph.integer(0), part, graph.integer(STREAMED_LANES), 0, start -> {
            Expr lanes = code.declare(
                    "lanes", new Interval(1, STREAMED_LANES), part.minus(start).min(STREAMED_LANES));
            states.add(
                    lanes,
                    graph.integer(STREAMS),
                    (row, lane) -> inputsAt.apply(row.times(part).plus(start).plus(lane)));
        });
        Expr done = part.times(STREAMS);
        code.when(done.less(count), () -> {
            Expr rest = code.declare("rest", new Interval(1, 2 * STREAMS * LANES), count.minus(done));
            states.add(rest, graph.integer(1), (_, lane) -> inputsAt.apply(done.plus(lane)));
        });
    }

    /** Short rows that come from memory are read several at a time, each as a stream of its own. */
    private static int outputsTogether(Stage stage) {
        Accumulation folds = stage.accumulation().orElseThrow();
        boolean suits = !stage.axes().isEmpty()
                && stage.axes().getLast().length() >= FEWEST_ROWS_TOGETHER
                && folds.count().isKnown()
                && folds.count().value().bits() < FEWEST_STREAMED
                && folds.stepCost() <= 8
                && folds.stateSlots().size() <= 2
                && Walk.cost(stage.replacing(folds.results(folds.emptyState())).roots()) <= 16
                && stage.loads().stream()
                        .anyMatch(load -> load.offset().uses(folds.variable())
                                && load.offset().uses(stage.axes().getLast().variable()));
        return suits ? ROWS_TOGETHER : 1;
    }
}
