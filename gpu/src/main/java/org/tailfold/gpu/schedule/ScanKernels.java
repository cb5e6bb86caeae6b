package org.tailfold.gpu.schedule;

import static org.tailfold.compiler.schedule.Level.GRID;
import static org.tailfold.compiler.schedule.Level.THREADS;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.tailfold.compiler.codegen.ThreadBinding;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.Tasks;
import org.tailfold.compiler.recur.Chunks;
import org.tailfold.compiler.recur.LinearScan;
import org.tailfold.compiler.recur.Precision;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.StrideAnalysis;

/** The scan of a linear recurrence: a thread takes one chunk. */
record ScanKernels(GpuTarget target, Function<Tasks, Kernel> ofTasks) implements LinearScan.Kernels {
    @Override
    public int chunkLength(long series, long steps) {
        if (steps < GpuTuning.FEWEST_SCANNED_STEPS
                || series >= (long) GpuTuning.SERIES_PER_UNIT * target.limits().units()) {
            return 0;
        }
        long each = Math.min(series * steps / target.residentThreads(), steps / GpuTuning.CHUNK_GROUP_SIZE);
        return Integer.highestOneBit(Math.clamp(each, GpuTuning.SHORTEST_CHUNK, GpuTuning.LONGEST_CHUNK));
    }

    @Override
    public int chunksTogether() {
        return 1;
    }

    /** A repair takes one thread, so it must be rare. */
    @Override
    public Precision widest() {
        return Precision.DOUBLE_DOUBLE;
    }

    @Override
    public long longestInOrder() {
        return GpuTuning.LONGEST_REPAIR;
    }

    @Override
    public Kernel kernel(Tasks tasks) {
        return ofTasks.apply(tasks);
    }

    @Override
    public Launch launch(Chunks chunks) {
        return chunks.interleaved().isPresent()
                ? directly(chunks)
                : ChunkSlabs.launch(chunks, target).orElseGet(() -> directly(chunks));
    }

    private Launch directly(Chunks chunks) {
        Graph graph = chunks.position().graph();
        List<Axis> byChunk = StrideAnalysis.withLast(chunks.across(), chunks.chunk());
        List<Axis> axes = chunks.interleaved()
                .map(axis -> StrideAnalysis.withLast(byChunk, axis))
                .orElse(byChunk);
        int size = target.groupSize(GpuTuning.CHUNK_GROUP_SIZE, 0);
        Schedule schedule = chunks.schedule().split(axes, GRID.rest(), THREADS.of(size));
        Code code = target.code(graph);
        ThreadBinding binding = new ThreadBinding(code, schedule);
        Expr number = binding.group().times(size).plus(binding.thread());
        code.defineIndices(axes, number.min(graph.argument("last", Axis.points(axes) - 1)));
        Expr chunk = chunks.chunk().index();
        List<Expr> carried = chunks.declare(code, chunk);
        code.loop(
                "step",
                graph.integer(0),
                graph.integer(chunks.length()),
                graph.integer(1),
                chunks.unroll(GpuTuning.LONGEST_BODY),
                step -> {
                    Map<Expr, Expr> here = Walk.zip(chunks.carried(), carried);
                    here.put(chunks.position(), chunk.times(chunks.length()).plus(step));
                    code.assign(carried, Walk.replace(chunks.next(), here));
                    code.finish(chunks.each().replacing(here));
                });
        chunks.end().write(code, chunk, carried);
        return chunks.launch(binding.kernel(chunks.each().name()), schedule);
    }
}
