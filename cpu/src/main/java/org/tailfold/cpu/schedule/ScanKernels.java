package org.tailfold.cpu.schedule;

import static org.tailfold.compiler.schedule.Level.GRID;
import static org.tailfold.compiler.schedule.Level.REGISTERS;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tailfold.compiler.codegen.LoopFission;
import org.tailfold.compiler.codegen.Strip;
import org.tailfold.compiler.codegen.Target;
import org.tailfold.compiler.codegen.ThreadBinding;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Invariants;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.Tasks;
import org.tailfold.compiler.recur.Chunks;
import org.tailfold.compiler.recur.LinearScan;
import org.tailfold.compiler.recur.Precision;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Axis;

/**
 * The scan of a linear recurrence: a group takes a few neighbouring chunks. Vectors work out the terms and the writes.
 * The steps between them are scalar, and the chunks take turns at them, so that none waits for its own last result.
 */
record ScanKernels(Target target, Function<Tasks, Kernel> ofTasks) implements LinearScan.Kernels {
    @Override
    public int chunkLength(long series, long steps) {
        return steps >= CpuTuning.FEWEST_SCANNED_STEPS && series <= CpuTuning.MOST_SCANNED_SERIES ? CpuTuning.CHUNK : 0;
    }

    @Override
    public int chunksTogether() {
        return CpuTuning.CHUNKS_TOGETHER;
    }

    /** A repair costs less than pairs would. */
    @Override
    public Precision widest() {
        return Precision.F64;
    }

    /** Its loops poll for a cancel. */
    @Override
    public long longestInOrder() {
        return Long.MAX_VALUE;
    }

    @Override
    public Kernel kernel(Tasks tasks) {
        return ofTasks.apply(tasks);
    }

    @Override
    public Launch launch(Chunks chunks) {
        Code code = target.code(chunks.position().graph());
        int together = Integer.highestOneBit(
                Math.clamp(CpuTuning.MOST_CARRIED / chunks.carried().size(), 1, CpuTuning.CHUNKS_TOGETHER));
        // Threads that took interleaved series would share cache lines.
        Axis inner = chunks.interleaved().orElse(null);
        Schedule schedule = chunks.schedule()
                .onGrid(inner == null ? chunks.across() : Axis.without(chunks.across(), inner))
                .split(chunks.chunk(), GRID.rest(), REGISTERS.of(together));
        ThreadBinding binding = new ThreadBinding(code, schedule);
        Expr first = code.let("first", binding.first(schedule.splits().getLast()));
        if (inner == null) {
            write(code, chunks, first, together);
        } else {
            code.loop(inner.name(), inner.count(), at -> {
                code.define(inner.index(), at);
                write(code, chunks, first, together);
            });
        }
        return chunks.launch(binding.kernel(chunks.each().name()), schedule);
    }

    private static void write(Code code, Chunks chunks, Expr first, int together) {
        Graph graph = code.graph();
        Expr count = graph.integer((long) together * chunks.length());
        Expr lane = graph.index("lane", count);
        Expr start = first.times(chunks.length());
        Map<Expr, Expr> inLanes = Map.of(chunks.position(), start.plus(lane));
        List<Expr> terms = Walk.replace(chunks.terms(), inLanes);
        List<Expr> distinct = terms.stream().distinct().toList();
        List<Expr> kept = Walk.replace(terms, LoopFission.kept(code, "term", distinct, lane, count));
        StructOfArrays results =
                StructOfArrays.local("result", chunks.results(), count.value().bits());
        code.apart(() -> {
            List<Expr> next = Invariants.hoisted(
                    code,
                    Walk.replace(chunks.next(), Walk.zip(chunks.terms(), kept)),
                    Stream.concat(chunks.carried().stream(), Stream.of(lane))
                            .map(Expr::asVariable)
                            .toArray(Variable[]::new));
            List<List<Expr>> carried = IntStream.range(0, together)
                    .mapToObj(at -> chunks.declare(code, first.plus(at)))
                    .toList();
            code.loop("step", graph.integer(chunks.length()), step -> {
                for (int at = 0; at < together; at++) {
                    Expr slot = step.plus((long) at * chunks.length());
                    Map<Expr, Expr> here = Walk.zip(chunks.carried(), carried.get(at));
                    here.put(lane, slot);
                    code.assign(carried.get(at), Walk.replace(next, here));
                    code.store(results.set(Walk.replace(chunks.results(), here), slot));
                }
            });
            for (int at = 0; at < together; at++) {
                chunks.end().write(code, first.plus(at), carried.get(at));
            }
        });
        if (!chunks.each().writes().isEmpty() || !chunks.each().fault().isConstant(0)) {
            new Strip(code, chunks.chunk(), start, lane, count)
                    .finish(chunks.each()
                            .replacing(Walk.zip(chunks.results(), results.at(lane)))
                            .replacing(inLanes));
        }
    }
}
