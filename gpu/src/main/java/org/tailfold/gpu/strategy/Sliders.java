package org.tailfold.gpu.strategy;

import java.util.List;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.slide.Slides;
import org.tailfold.compiler.slide.Stretches;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;

/** Windows and running totals: a thread takes one stretch of outputs, and shares nothing with its group. */
record Sliders(GpuStrategies strategies, Target target) implements Slides.Strategies {
    private static final int GROUP_SIZE = 128;
    private static final int LONGEST_STRETCH = Integer.getInteger("t.stretch", 128);
    private static final int SHORTEST_STRETCH = 16;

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
        Expr thread = graph.argument("last_thread", threads - 1)
                .minus(grid.group().times(size).plus(size - 1L).minus(grid.thread()));
        Accumulation folds = stage.accumulation().orElseThrow();
        int unroll = folds.stateSlots().size() > 12 || folds.stepCost() > 100 ? 2 : Integer.getInteger("t.unroll", 8);
        code.when(thread.less(0).not(), () -> {
            code.defineIndices(stretches.threads(), thread);
            stretches.write(code, unroll, Buffer.Role.PRIVATE);
        });
        return grid.launch(
                stage,
                code,
                stretches.strategy().name(),
                stretches.strategy().reasons().toArray(String[]::new));
    }
}
