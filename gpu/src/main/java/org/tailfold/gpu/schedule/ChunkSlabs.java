package org.tailfold.gpu.schedule;

import static org.tailfold.compiler.schedule.Level.GRID;
import static org.tailfold.compiler.schedule.Level.THREADS;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.tailfold.compiler.codegen.ThreadBinding;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Statement;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.recur.Chunks;
import org.tailfold.compiler.schedule.Schedule;

/**
 * Chunks whose steps are neighbours in memory. A group passes a slab of each thread's steps through shared memory, a row
 * for each thread, so that its loads and stores combine. Results take the places of the terms.
 */
final class ChunkSlabs {
    private final Chunks chunks;
    private final Graph graph;
    private final int threads;
    private final int width;
    private final List<Expr> terms;
    private final StructOfArrays ofTerms;
    private final StructOfArrays ofResults;

    private ChunkSlabs(Chunks chunks, int threads, int width) {
        this.chunks = chunks;
        this.graph = chunks.position().graph();
        this.threads = threads;
        this.width = width;
        this.terms = chunks.terms().stream()
                .filter(term -> !Walk.loads(List.of(term)).isEmpty())
                .toList();
        // An odd row length keeps the threads on different banks.
        List<Long> shape = List.of((long) threads, width + 1L);
        this.ofTerms = StructOfArrays.of("slab", Buffer.Role.LOCAL, terms, shape);
        StructOfArrays own = StructOfArrays.of("slab", Buffer.Role.LOCAL, chunks.results(), shape);
        List<Buffer> free = new ArrayList<>(ofTerms.buffers());
        List<Buffer> buffers = new ArrayList<>();
        for (Buffer wanted : own.buffers()) {
            buffers.add(free.stream()
                    .filter(buffer -> buffer.element() == wanted.element())
                    .findFirst()
                    .orElse(wanted));
            free.remove(buffers.getLast());
        }
        this.ofResults = new StructOfArrays(buffers, own.types());
    }

    /** Empty where nothing would pass through shared memory, or too much. */
    static Optional<Launch> launch(Chunks chunks, GpuTarget target) {
        int threads = target.groupSize(GpuTuning.CHUNK_GROUP_SIZE, 0);
        long room = Math.min(target.limits().localBytes() * 3 / 4, GpuTuning.SLAB_BYTES);
        for (int width = Math.min(GpuTuning.WIDEST_SLAB, threads); width >= GpuTuning.NARROWEST_SLAB; width /= 2) {
            ChunkSlabs slabs = new ChunkSlabs(chunks, threads, width);
            if (slabs.bytes() > 0 && slabs.bytes() <= room) {
                return Optional.of(slabs.write(target.code(slabs.graph)));
            }
        }
        return Optional.empty();
    }

    private long bytes() {
        return Stream.concat(ofTerms.buffers().stream(), ofResults.buffers().stream())
                .distinct()
                .mapToLong(buffer -> buffer.layout().denseBytes())
                .sum();
    }

    private Launch write(Code code) {
        Schedule schedule = chunks.schedule()
                .onGrid(chunks.across())
                .split(chunks.chunk(), GRID.rest(), THREADS.of(threads))
                .share(terms);
        ThreadBinding binding = new ThreadBinding(code, schedule);
        Expr thread = binding.thread();
        Expr first = code.let("first", binding.first(schedule.splits().getLast()));
        Expr chunk = code.let("chunk", chunkAt(first, thread));
        List<Expr> carried = chunks.declare(code, chunk);
        code.loop("slab", graph.integer(0), graph.integer(chunks.length() / width), graph.integer(1), 1, slab -> {
            Expr done = slab.times(width);
            inTurns(
                    code,
                    thread,
                    (row, column) -> code.store(ofTerms.set(
                            Walk.replace(terms, at(chunkAt(first, row), done.plus(column))), row, column)));
            code.add(new Statement.Barrier());
            code.loop(
                    "step",
                    graph.integer(0),
                    graph.integer(width),
                    graph.integer(1),
                    chunks.unroll(GpuTuning.LONGEST_BODY),
                    step -> {
                        Map<Expr, Expr> here = at(chunk, done.plus(step));
                        here.putAll(Walk.zip(chunks.carried(), carried));
                        here.putAll(Walk.zip(terms, ofTerms.at(thread, step)));
                        code.assign(carried, Walk.replace(chunks.next(), here));
                        code.store(ofResults.set(Walk.replace(chunks.results(), here), thread, step));
                    });
            code.add(new Statement.Barrier());
            inTurns(code, thread, (row, column) -> {
                Map<Expr, Expr> here = at(chunkAt(first, row), done.plus(column));
                here.putAll(Walk.zip(chunks.results(), ofResults.at(row, column)));
                code.finish(chunks.each().replacing(here));
            });
        });
        chunks.end().write(code, chunk, carried);
        return chunks.launch(binding.kernel(chunks.each().name()), schedule);
    }

    /** Rows past the end repeat the last chunk, which needs no branch. */
    private Expr chunkAt(Expr first, Expr row) {
        return first.plus(row).min(chunks.chunk().count().minus(1));
    }

    private Map<Expr, Expr> at(Expr chunk, Expr step) {
        return Walk.zip(
                List.of(chunks.position()), List.of(chunk.times(chunks.length()).plus(step)));
    }

    /** Goes through the slab with neighbouring threads on neighbouring columns. Each always gets the same places. */
    private void inTurns(Code code, Expr thread, BiConsumer<Expr, Expr> body) {
        code.loop(
                "turn",
                graph.integer(0),
                graph.integer(width),
                graph.integer(1),
                Walk.cost(terms) + Walk.cost(chunks.each().roots()) <= GpuTuning.CHEAP_POINT ? width : 1,
                turn -> body.accept(turn.times(threads / width).plus(thread.over(width)), thread.remainder(width)));
    }
}
