package org.tailfold.compiler.search;

import java.lang.foreign.MemorySegment;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.lower.FaultSites;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.Machine;

/** Runs a search's tiles in turn and fetches their hits. A tile that fills the buffer is done again with a larger one. */
final class Collector {
    private static final int ROWS_AT_A_TIME = 1 << 16;

    private final Launch launch;
    private final Machine.Compiled compiled;
    private final Hits hits;
    private final Machine.Workspace workspace;
    private final Map<Buffer, Storage> placed;
    private final Buffer faults;
    private final FaultSites sites;
    private final long memoryBytes;
    private long capacity;

    Collector(
            Launch launch,
            Machine.Compiled compiled,
            Hits hits,
            Machine.Workspace workspace,
            Map<Buffer, Storage> placed,
            Buffer faults,
            FaultSites sites,
            long capacity,
            long memoryBytes) {
        this.launch = launch;
        this.compiled = compiled;
        this.hits = hits;
        this.workspace = workspace;
        this.placed = placed;
        this.faults = faults;
        this.sites = sites;
        this.capacity = capacity;
        this.memoryBytes = memoryBytes;
        placed.put(faults, workspace.allocate(Long.BYTES, false));
        placed.put(hits.rows(), workspace.allocate(bytes(capacity), false));
        workspace.clear(at(faults));
    }

    void run(long rows, long tileRows, Consumer<long[]> found, Monitor monitor) {
        for (long first = 0; first < rows; first += tileRows) {
            long end = Math.min(rows, first + tileRows);
            Monitor share = monitor.share((double) first / (double) rows, (double) (end - first) / (double) rows);
            int count = tile(first, end, share);
            if (count > capacity) {
                grow(count);
                count = tile(first, end, share);
            }
            for (int done = 0; done < count; done += ROWS_AT_A_TIME) {
                long[] values = new long[Math.min(ROWS_AT_A_TIME, count - done) * hits.columns()];
                workspace.download(at(hits.rows()), bytes(done), MemorySegment.ofArray(values));
                found.accept(values);
            }
            share.report(1);
        }
    }

    /** Returns the number of hits, whether or not they had room. */
    private int tile(long first, long end, Monitor monitor) {
        monitor.stopIfCancelled();
        workspace.upload(MemorySegment.ofArray(new long[] {first, end, capacity}), at(hits.control()), 0);
        workspace.clear(at(hits.found()));
        compiled.launch(launch.buffers().stream().map(this::at).toArray(Storage[]::new), monitor);
        sites.throwIfSet(fault -> workspace.download(at(faults), 0, fault));
        int[] count = new int[1];
        workspace.download(at(hits.found()), 0, MemorySegment.ofArray(count));
        return count[0];
    }

    private void grow(int count) {
        if (count >= Hits.MOST_COUNTED || bytes(count) > memoryBytes) {
            throw new Problem(
                    Problem.Kind.MEMORY,
                    String.format(
                            Locale.ROOT,
                            "%s has at least %,d hits, which is too large a result for the memory limit",
                            launch.subject(),
                            count));
        }
        workspace.free(at(hits.rows()));
        capacity = count;
        placed.put(hits.rows(), workspace.allocate(bytes(capacity), false));
    }

    private long bytes(long rows) {
        return rows * hits.columns() * Long.BYTES;
    }

    private Storage at(Buffer buffer) {
        return Objects.requireNonNull(placed.get(buffer));
    }
}
