package org.tailfold.files.format;

import java.io.InputStream;
import java.io.InterruptedIOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** A stream over memory of any size, for headers and for compressed data in a mapped file. */
public final class SegmentStream extends InputStream {
    private final MemorySegment memory;
    private long position;

    public SegmentStream(MemorySegment memory) {
        this.memory = memory;
    }

    @Override
    public int read() {
        return position < memory.byteSize() ? Byte.toUnsignedInt(memory.get(ValueLayout.JAVA_BYTE, position++)) : -1;
    }

    @Override
    public long skip(long count) {
        long skipped = Math.clamp(count, 0, memory.byteSize() - position);
        position += skipped;
        return skipped;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws InterruptedIOException {
        Interrupts.check();
        int count = (int) Math.min(length, memory.byteSize() - position);
        MemorySegment.copy(memory, ValueLayout.JAVA_BYTE, position, target, offset, count);
        position += count;
        return count == 0 && length > 0 ? -1 : count;
    }
}
