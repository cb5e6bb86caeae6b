package org.tailfold.files.wav;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.List;
import org.tailfold.files.format.Content;
import org.tailfold.files.format.FormatException;

/**
 * Finds where a recording's samples end, which the 32 bits of their chunk's size do not always tell.
 *
 * @param rest the file from the first sample on
 */
record DataChunk(MemorySegment rest, ByteOrder order, int frameBytes) {
    private static final int CHUNK_HEADER = 8;
    private static final long WRAP = 1L << 32;
    /** In RF64 the size is in the ds64 chunk. */
    private static final long SIZE_ELSEWHERE = WRAP - 1;
    /** What writers that cannot seek back put for the size, such as SoX (0x7ffff000) and arecord (0x80000000). */
    private static final List<Long> PLACEHOLDERS =
            List.of(SIZE_ELSEWHERE, 0x7ffff000L, 0x7fffff00L, 0x7fffffffL, 0x80000000L);
    /** Some recorders pad a file to a whole block. */
    private static final int LONGEST_PADDING = 1 << 16;

    /**
     * @param stated the size in the chunk's header
     * @param statedLong the size in a ds64 chunk, or negative
     */
    long size(long stated, long statedLong) throws FormatException {
        long available = rest.byteSize();
        if (stated == SIZE_ELSEWHERE && statedLong >= 0) {
            return checked(statedLong);
        }
        // No RIFF file has 4 GiB of other chunks, so the size has wrapped that often.
        long size = stated + Math.max(0, available - stated) / WRAP * WRAP;
        boolean endsThere = size <= available && (available - size <= size % 2 || hasChunkAfter(size));
        return !endsThere && isPlaceholder(stated) ? wholeFrames(available) : checked(size);
    }

    private long checked(long size) throws FormatException {
        long more = rest.byteSize() - size;
        if (more < 0) {
            throw new FormatException("it is truncated: its header describes " + size + " bytes of samples, but only "
                    + rest.byteSize() + " follow");
        }
        if (more > (size == 0 ? 0 : LONGEST_PADDING) && !hasChunkAfter(size)) {
            throw new FormatException("the recording was never finished: its header counts " + size
                    + " bytes of samples, but " + rest.byteSize() + " follow");
        }
        return size;
    }

    private boolean isPlaceholder(long stated) {
        return PLACEHOLDERS.stream().anyMatch(size -> stated == size || stated == wholeFrames(size));
    }

    private long wholeFrames(long bytes) {
        return frameBytes == 0 ? bytes : bytes - bytes % frameBytes;
    }

    /** Not every writer pads an odd size. */
    private boolean hasChunkAfter(long size) {
        return isChunk(size) || (size % 2 == 1 && isChunk(size + 1));
    }

    /** Or a tag, which some programs append bare. */
    private boolean isChunk(long at) {
        long room = rest.byteSize() - at - CHUNK_HEADER;
        if (room < 0) {
            return false;
        }
        String id = Content.text(rest, at, 4);
        long size = Integer.toUnsignedLong(rest.get(ValueLayout.JAVA_INT_UNALIGNED.withOrder(order), at + 4));
        return id.startsWith("ID3") || (id.matches("[\\w ]{4}") && size <= room);
    }
}
