package org.tailfold.files.hdf5;

import io.jhdf.dataset.chunked.Chunk;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.tailfold.Tensor;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.Interrupts;

/** Decodes a dataset's chunks into a box, a few at a time. */
record Chunks(String name, ChunkIndex index, Filters filters, boolean filtersEdges, MappedStorage storage) {
    /** The decoded chunks that all threads hold at once, unless a single one is larger. */
    private static final long MOST_BYTES_IN_FLIGHT = 32 << 20;

    private static final long LEAST_BYTES_FOR_A_THREAD = 1 << 20;

    Tensor read(Box box, byte[] fill, FileMemory memory) throws IOException {
        // A box of records has one more axis, along which a chunk holds all their bytes.
        int[] shape = Arrays.copyOf(index.chunkShape(), index.chunkShape().length + 1);
        shape[shape.length - 1] =
                index.chunkBytes() / Arrays.stream(index.chunkShape()).reduce(1, (a, b) -> a * b);
        List<Chunk> chunks = new ArrayList<>();
        long written = 0;
        for (Chunk chunk : Parsing.of("the chunk index of " + name, index::chunks)) {
            long overlap = box.overlap(Arrays.copyOf(chunk.getChunkOffset(), shape.length), shape);
            if (overlap > 0) {
                if (filters.mostBytesFrom(chunk.getSize()) < index.chunkBytes()) {
                    throw new FormatException("it is damaged: a chunk of " + name + " is too short");
                }
                chunks.add(chunk);
                written += overlap;
            }
        }
        MemorySegment values = box.allocate(fill, written, memory);
        AtomicInteger next = new AtomicInteger();
        Callable<Boolean> worker = () -> {
            try {
                for (int i = next.getAndIncrement(); i < chunks.size(); i = next.getAndIncrement()) {
                    Interrupts.check();
                    box.copy(
                            decode(chunks.get(i)),
                            Arrays.copyOf(chunks.get(i).getChunkOffset(), shape.length),
                            shape,
                            values);
                }
                return true;
            } finally {
                // After a failure, this stops the others.
                next.set(chunks.size());
            }
        };
        runAll(Collections.nCopies(threads(chunks.size()), worker));
        return box.view(values, memory);
    }

    private MemorySegment decode(Chunk chunk) throws IOException {
        return Parsing.of("a chunk of " + name, () -> {
            MemorySegment stored = storage.from(chunk.getAddress()).asSlice(0, chunk.getSize());
            MemorySegment decoded = !filtersEdges && index.isAtEdge(chunk)
                    ? stored
                    : filters.undo(stored, chunk.getFilterMask(), index.chunkBytes());
            if (decoded.byteSize() != index.chunkBytes()) {
                throw new IllegalArgumentException("the chunk has " + decoded.byteSize() + " bytes");
            }
            return decoded;
        });
    }

    private int threads(int chunks) {
        long worthwhile = Math.min(chunks, (long) chunks * index.chunkBytes() / LEAST_BYTES_FOR_A_THREAD);
        return Math.clamp(
                Math.min(worthwhile, MOST_BYTES_IN_FLIGHT / index.chunkBytes()),
                1,
                Runtime.getRuntime().availableProcessors());
    }

    private static void runAll(List<Callable<Boolean>> workers) throws IOException {
        try (ExecutorService threads = Executors.newFixedThreadPool(workers.size())) {
            for (Future<Boolean> worker : threads.invokeAll(workers)) {
                worker.get();
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("cancelled");
        } catch (ExecutionException failure) {
            switch (failure.getCause()) {
                case IOException cause -> throw cause;
                case Error cause -> throw cause;
                case null, default -> throw new IllegalStateException(failure);
            }
        }
    }
}
