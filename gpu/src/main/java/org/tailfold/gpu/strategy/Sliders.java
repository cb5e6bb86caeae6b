package org.tailfold.gpu.strategy;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Columns;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.slide.Sides;
import org.tailfold.compiler.slide.Slides;
import org.tailfold.compiler.slide.Stretches;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;

/**
 * Windows and running totals: a thread takes one stretch of outputs. It goes backwards through the left terms, keeping
 * a suffix for each batch of outputs, then forwards; the suffixes inside a batch are worked out again, in registers.
 */
record Sliders(GpuStrategies strategies, Target target) implements Slides.Strategies {
    private static final int GROUP_SIZE = 128;
    private static final int LONGEST_STRETCH = Integer.getInteger("t.stretch", 128);
    private static final int SHORTEST_STRETCH = 16;
    private static final int BATCH = Integer.getInteger("t.unroll", 8);

    @Override
    public List<Launch> launches(Stage stage) {
        return strategies.launches(stage);
    }

    @Override
    public int longestStretch(long points) {
        return Integer.highestOneBit(Math.clamp(points / target.residentThreads(), SHORTEST_STRETCH, LONGEST_STRETCH));
    }

    @Override
    public Launch launch(Stretches stretches) {
        Stage stage = stretches.stage();
        Graph graph = stage.graph();
        int size = target.groupSize(GROUP_SIZE, 0);
        long threads = Axis.points(stretches.threads());
        Grid grid = Grid.of(graph, Math.ceilDiv(threads, size), size);
        Code code = target.code(graph);
        // The last stretch is the slowest, so it starts first.
        Expr thread = graph.argument("last_thread", threads - 1).minus(grid.group().times(size).plus(size - 1L).minus(grid.thread()));
        Accumulation folds = stage.accumulation().orElseThrow();
        int batch = folds.stateSlots().size() > 12 || folds.stepCost() > 100 ? 1 : Math.min(BATCH, stretches.size());
        code.when(thread.less(0).not(), () -> {
            code.defineIndices(stretches.threads(), thread);
            stretches.write(code, sides -> walk(code, sides, sides.mayEnd() ? 1 : batch));
        });
        return grid.launch(stage, code, stretches.strategy().name(), stretches.strategy().reasons().toArray(String[]::new));
    }

    private static void walk(Code code, Sides sides, int batch) {
        Graph graph = code.graph();
        int batches = sides.stretches().size() / batch;
        Columns suffixes = Columns.ofSlots("suffix", Buffer.Role.PRIVATE, sides.slots(), batches);
        if (sides.hasLeft()) {
            keepSuffixes(code, sides, suffixes, batch);
        }
        List<Expr> right = code.declare(sides.slots(), sides.empty());
        Expr outputs = sides.outputs();
        code.loop("batch", graph.integer(0), outputs.over(batch), graph.integer(1), 1, number -> {
            Expr start = number.times(batch);
            Deque<List<Expr>> lefts = new ArrayDeque<>(List.of(sides.hasLeft() ? suffixes.at(number) : sides.empty()));
            for (int at = batch - 1; at >= 0 && batch > 1; at--) {
                lefts.push(sides.hasLeft() ? code.let("left", sides.step(lefts.getFirst(), sides.left(start.plus(at)))) : sides.empty());
            }
            for (int at = 0; at < batch; at++) {
                Expr output = start.plus(at);
                code.finish(sides.ending(output, lefts.pop(), right));
                code.when(sides.mayEnd() ? output.plus(1).less(outputs) : graph.bool(true), () -> code.assign(right, sides.step(right, sides.right(output))));
            }
        });
    }

    /** A batch of one keeps its own suffix; a longer one keeps that of the batch after it. */
    private static void keepSuffixes(Code code, Sides sides, Columns suffixes, int batch) {
        Graph graph = code.graph();
        int last = sides.stretches().size() / batch - 1;
        int lag = batch == 1 ? 0 : 1;
        List<Expr> left = code.declare(sides.slots(), sides.empty());
        if (lag == 1) {
            code.store(suffixes.set(left, graph.integer(last)));
        }
        code.loop("back", graph.integer(0), graph.integer(last + 1L - lag), graph.integer(1), 1, back -> {
            Expr number = graph.integer(last).minus(back);
            List<Expr> after = left;
            for (int at = batch - 1; at >= 0; at--) {
                after = sides.step(after, sides.left(number.times(batch).plus(at)));
            }
            code.assign(left, after);
            code.store(suffixes.set(left, number.minus(lag)));
        });
    }
}
