package org.tailfold.gpu.schedule;

import static org.tailfold.compiler.schedule.Level.GRID;
import static org.tailfold.compiler.schedule.Level.THREADS;

import java.util.List;
import org.tailfold.compiler.codegen.ThreadBinding;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.slide.Sides;
import org.tailfold.compiler.slide.Slides;
import org.tailfold.compiler.slide.Stretches;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;

/** Windows and running totals: a thread takes one stretch of outputs, unless a {@link BlockScan} suits. */
record WindowKernels(GpuTarget target) implements Slides.Kernels {

    @Override
    public int longestStretch(Stage stage, boolean threadsFollowAxis) {
        int bytes = stage.writes().stream()
                .mapToInt(write -> write.buffer().element().bytes())
                .reduce(Float.BYTES, Math::max);
        // Where neighbouring threads take neighbouring stretches, those of one cache line keep a warp's memory
        // together.
        int longest = threadsFollowAxis ? GpuTuning.LINE_BYTES / bytes : GpuTuning.LONGEST_STRETCH;
        long each = stage.points() / target.residentThreads();
        return Integer.highestOneBit(
                Math.clamp(each, each < 4 ? GpuTuning.SHORTEST_STRETCH : GpuTuning.SHORTEST_ON_A_FULL_CARD, longest));
    }

    @Override
    public int longestTotal(Stage stage, Axis axis, boolean threadsFollowAxis) {
        return BlockScan.stretch(stage, axis, target).orElseGet(() -> longestStretch(stage, threadsFollowAxis));
    }

    @Override
    public boolean foldsShortCores() {
        return true;
    }

    @Override
    public Launch launch(Stretches stretches) {
        return BlockScan.launch(stretches, target).orElseGet(() -> byThreads(stretches));
    }

    private Launch byThreads(Stretches stretches) {
        Stage stage = stretches.stage();
        Graph graph = stage.graph();
        int size = target.groupSize(GpuTuning.WINDOW_GROUP_SIZE, 0);
        long threads = Axis.points(stretches.threads());
        Code code = target.code(graph);
        ThreadBinding binding =
                new ThreadBinding(code, stretches.schedule().split(stretches.threads(), GRID.rest(), THREADS.of(size)));
        // The stretches at the axis's two ends are the slowest, so they start first.
        long groups = binding.group().range().size();
        Expr turned = binding.group().minus(graph.argument("first_groups", groups / GpuTuning.EARLY_SHARE));
        Expr group = turned.less(0)
                .select(turned.plus(graph.argument("groups", groups)), turned)
                .max(0)
                .min(graph.argument("last_group", groups - 1));
        Expr thread = code.let(
                "number",
                graph.argument("last_thread", threads - 1)
                        .minus(group.times(size).plus(size - 1L).minus(binding.thread())));
        code.defineIndices(stretches.threads(), thread.max(0));
        List<Stretches.Way> ways = stretches.ways(code.let("core", stretches.core()));
        Expr isActive = thread.less(0).not();
        usual(
                code,
                ways.getFirst().sides(),
                code.let("usual", isActive.and(ways.getFirst().isTaken())),
                binding);
        for (Stretches.Way way : ways.subList(1, ways.size())) {
            code.when(isActive.and(way.isTaken()), () -> {
                code.comment(
                        way.sides().mayEnd()
                                ? "the last stretch, or an unusual one"
                                : "a stretch near an array's edge");
                directly(
                        code,
                        way.sides(),
                        way.sides().mayEnd() ? 1 : Math.min(batch(way.sides()), GpuTuning.EDGE_BATCH));
            });
        }
        return binding.launch(stage);
    }

    private void usual(Code code, Sides sides, Expr takesPart, ThreadBinding binding) {
        int batch = batch(sides);
        SharedTranspose table =
                SharedTranspose.of(sides.stretches(), binding, target).orElse(null);
        if (table == null || takesPart.isFalse()) {
            code.when(takesPart, () -> directly(code, sides, batch));
            return;
        }
        Graph graph = code.graph();
        StretchWalk walk = new StretchWalk(code, sides, batch, target);
        table.begin(code, takesPart);
        code.when(takesPart, walk::backwards);
        code.loop(
                "round",
                graph.integer(0),
                graph.integer(sides.stretches().size() / table.width()),
                graph.integer(1),
                1,
                round -> {
                    Expr first = round.times(table.width());
                    int batches = table.width() / batch;
                    code.when(
                            takesPart,
                            () -> walk.forwards(
                                    round.times(batches),
                                    graph.integer(batches),
                                    (ending, output) -> code.finish(table.diverted(ending, output.minus(first)))));
                    table.turn(code, first);
                });
    }

    private static int batch(Sides sides) {
        return sides.folds().stateSlots().size() > 12 || sides.folds().stepCost() > 100 ? 1 : GpuTuning.WINDOW_BATCH;
    }

    private void directly(Code code, Sides sides, int batch) {
        StretchWalk walk = new StretchWalk(code, sides, batch, target);
        walk.backwards();
        walk.forwards(code.graph().integer(0), sides.outputs().over(batch), (ending, _) -> code.finish(ending));
    }
}
