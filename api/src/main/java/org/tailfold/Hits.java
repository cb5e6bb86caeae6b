package org.tailfold;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.formula.Search;

/** Gathers a search's rows off the heap and within the memory limit, and makes one sorted matrix of them. */
final class Hits implements AutoCloseable {
    private static final long SMALLEST_BLOCK = 1 << 9;
    private static final long LARGEST_BLOCK = 1 << 21;

    private final Search search;
    private final HostMemory host;
    private final String what;
    /** In values. The blocks and the matrix exist side by side for a moment, so each may take half the limit. */
    private final long most;

    private final List<Tensor> blocks = new ArrayList<>();
    private long capacity;
    private long count;
    private boolean hasOverflowed;

    Hits(Search search, HostMemory host) {
        this.search = search;
        this.host = host;
        this.what = "the result " + search.name();
        this.most = host.budget().limit() / 2 / Long.BYTES;
    }

    /** Whether the host had no room for some rows, which no other device would cure. */
    boolean hasOverflowed() {
        return hasOverflowed;
    }

    void add(long[] rows) {
        if (rows.length > most - count) {
            hasOverflowed = true;
            throw new Problem(
                    Problem.Kind.MEMORY,
                    what + " is too large: it has more than "
                            + most / search.indices().size() + " hits, and the memory limit on the host is "
                            + MemoryBudget.inWords(host.budget().limit()),
                    search.span(),
                    "count gives their number without storing them");
        }
        for (int from = 0; from < rows.length; ) {
            if (count == capacity) {
                grow();
            }
            Tensor block = blocks.getLast();
            long room = capacity - count;
            int length = (int) Math.min(room, rows.length - from);
            MemorySegment.copy(rows, from, block.segment(), JAVA_LONG, (block.size() - room) * Long.BYTES, length);
            from += length;
            count += length;
        }
    }

    private void grow() {
        long size = Math.min(Math.clamp(capacity, SMALLEST_BLOCK, LARGEST_BLOCK), most - capacity);
        blocks.add(allocate(List.of(size)));
        capacity += size;
    }

    private Tensor allocate(List<Long> shape) {
        try {
            return host.allocate(what, Layout.rowMajor(Element.I64, shape));
        } catch (Problem noRoom) {
            hasOverflowed = true;
            throw noRoom;
        }
    }

    /** The caller closes the matrix. */
    Tensor sorted(Monitor monitor) {
        int columns = search.indices().size();
        Tensor matrix = allocate(List.of(count / columns, (long) columns));
        try {
            long copied = 0;
            for (Tensor block : blocks) {
                long length = Math.min(block.size(), count - copied);
                MemorySegment.copy(block.segment(), 0, matrix.segment(), copied * Long.BYTES, length * Long.BYTES);
                copied += length;
            }
            close();
            RowSort.sort(matrix.segment(), count / columns, columns, monitor);
            return matrix;
        } catch (RuntimeException | Error e) {
            matrix.close();
            throw e;
        }
    }

    @Override
    public void close() {
        blocks.forEach(Tensor::close);
        blocks.clear();
    }
}
