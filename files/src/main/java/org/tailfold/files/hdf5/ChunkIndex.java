package org.tailfold.files.hdf5;

import io.jhdf.btree.BTreeV1;
import io.jhdf.dataset.chunked.Chunk;
import io.jhdf.dataset.chunked.DatasetInfo;
import io.jhdf.dataset.chunked.indexing.BTreeIndex;
import io.jhdf.dataset.chunked.indexing.ChunkImpl;
import io.jhdf.dataset.chunked.indexing.SingleChunkIndex;
import io.jhdf.object.message.DataLayoutMessage;
import io.jhdf.object.message.DataLayoutMessage.ChunkedDataLayoutMessage;
import io.jhdf.object.message.DataLayoutMessage.ChunkedDataLayoutMessageV4;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Finds the chunks that were written, in any of HDF5's six kinds of index. */
final class ChunkIndex {
    private final DataLayoutMessage layout;
    private final long[] shape;
    /** A negative length is unlimited. */
    private final long[] largestShape;

    private final int[] chunkShape;
    private final int chunkBytes;
    private final MappedStorage storage;

    ChunkIndex(
            DataLayoutMessage layout,
            List<Long> dataset,
            int elementBytes,
            long[] largestShape,
            MappedStorage storage) {
        this.layout = layout;
        this.shape = dataset.stream().mapToLong(Long::longValue).toArray();
        this.largestShape = largestShape;
        this.storage = storage;
        this.chunkShape = layout instanceof ChunkedDataLayoutMessageV4 newer
                ? Arrays.copyOf(newer.getChunkDimensions(), newer.getChunkDimensions().length - 1)
                : ((ChunkedDataLayoutMessage) layout).getChunkDimensions();
        if (shape.length == 0
                || chunkShape.length != shape.length
                || Arrays.stream(chunkShape).anyMatch(length -> length <= 0)) {
            throw new IllegalArgumentException("chunks of " + Arrays.toString(chunkShape));
        }
        this.chunkBytes = Arrays.stream(chunkShape).reduce(elementBytes, Math::multiplyExact);
    }

    int[] chunkShape() {
        return chunkShape;
    }

    int chunkBytes() {
        return chunkBytes;
    }

    boolean isAtEdge(Chunk chunk) {
        long[] corner = chunk.getChunkOffset();
        return IntStream.range(0, shape.length).anyMatch(axis -> corner[axis] + chunkShape[axis] > shape[axis]);
    }

    Collection<Chunk> chunks() {
        Collection<Chunk> chunks = layout instanceof ChunkedDataLayoutMessageV4 newer
                ? chunks(newer)
                : chunks(((ChunkedDataLayoutMessage) layout).getBTreeAddress());
        for (Chunk chunk : chunks) {
            long[] corner = chunk.getChunkOffset();
            if (chunk.getSize() > storage.from(chunk.getAddress()).byteSize()
                    || IntStream.range(0, shape.length)
                            .anyMatch(axis -> corner[axis] < 0 || corner[axis] % chunkShape[axis] != 0)) {
                throw new IllegalArgumentException("a chunk is out of place: " + chunk);
            }
        }
        return chunks;
    }

    private Collection<Chunk> chunks(long tree) {
        return storage.isUndefined(tree)
                ? List.of()
                : BTreeV1.createDataBTree(storage, tree, shape.length).getChunks();
    }

    private Collection<Chunk> chunks(ChunkedDataLayoutMessageV4 newer) {
        long address = newer.getAddress();
        if (storage.isUndefined(address)) {
            return List.of();
        }
        DatasetInfo info = new DatasetInfo(chunkBytes, shape, chunkShape);
        List<Chunk> chunks = new ArrayList<>();
        ChunkArrays arrays = new ChunkArrays(
                storage,
                chunkBytes,
                (number, at, size, skipped) -> chunks.add(new ChunkImpl(at, size, corner(number), skipped)));
        switch (newer.getIndexingType()) {
            case ChunkedDataLayoutMessageV4.SINGLE_CHUNK_INDEX ->
                chunks.addAll(new SingleChunkIndex(newer, info).getAllChunks());
            case ChunkedDataLayoutMessageV4.IMPLICIT_INDEX ->
                LongStream.range(0, implicitCount(address))
                        .forEach(number -> chunks.add(new ChunkImpl(
                                address + number * chunkBytes, chunkBytes, corner(number), new BitSet())));
            case ChunkedDataLayoutMessageV4.FIXED_ARRAY_INDEX -> arrays.readFixed(address);
            case ChunkedDataLayoutMessageV4.EXTENSIBLE_ARRAY_INDEX -> arrays.readExtensible(address);
            default -> chunks.addAll(new BTreeIndex(storage, address, info).getAllChunks());
        }
        return chunks;
    }

    private long implicitCount(long address) {
        long count =
                IntStream.range(0, shape.length).mapToLong(this::mostChunks).reduce(1, Math::multiplyExact);
        if (count > storage.from(address).byteSize() / chunkBytes) {
            throw new IllegalArgumentException(count + " chunks do not fit in the file");
        }
        return count;
    }

    /** Chunks are numbered over the largest shape, not the present one, and an unlimited axis varies slowest. */
    private long[] corner(long number) {
        long[] corner = new long[shape.length];
        long left = number;
        int unlimited = -1;
        for (int axis = shape.length - 1; axis >= 0; axis--) {
            if (largestShape[axis] < 0) {
                unlimited = axis;
            } else {
                corner[axis] = left % mostChunks(axis) * chunkShape[axis];
                left /= mostChunks(axis);
            }
        }
        if (unlimited >= 0) {
            corner[unlimited] = left * chunkShape[unlimited];
        }
        return corner;
    }

    private long mostChunks(int axis) {
        return Math.ceilDiv(largestShape[axis], chunkShape[axis]);
    }
}
