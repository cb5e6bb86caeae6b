package org.tailfold.simulator;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.tailfold.compiler.backend.DeviceMemory;

/** Bytes that know whether anything wrote them. They start as junk, which shows in an output that a kernel missed. */
final class Memory implements DeviceMemory {
    private static final long JUNK = 0x5aa5_c33c_6996_5aa5L;

    private final long[] words;

    /** A bit for each byte. */
    private final long[] written;

    private final long start;
    private final long address;
    private final long bytes;
    private final Runnable release;
    private volatile boolean isClosed;

    Memory(long address, long bytes, Runnable release) {
        this.words = new long[Math.toIntExact(Math.ceilDiv(bytes, Long.BYTES))];
        this.written = new long[Math.toIntExact(Math.ceilDiv(bytes, Long.SIZE))];
        this.start = 0;
        this.address = address;
        this.bytes = bytes;
        this.release = release;
        Arrays.fill(words, JUNK);
    }

    private Memory(Memory whole, long offset, long bytes) {
        this.words = whole.words;
        this.written = whole.written;
        this.start = whole.start + offset;
        this.address = whole.address + offset;
        this.bytes = bytes;
        this.release = () -> {};
    }

    static Memory of(DeviceMemory memory) {
        Memory own = (Memory) memory;
        if (own.isClosed) {
            throw new IllegalStateException("the device memory is closed");
        }
        return own;
    }

    Memory slice(long offset, long length) {
        return new Memory(this, offset, length);
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public long address() {
        return address;
    }

    /** An aligned element, with its sign extended. */
    long get(long offset, int size) {
        long at = start + offset;
        return words[(int) (at >> 3)] << (Long.SIZE - 8 * (size + (at & 7))) >> (Long.SIZE - 8 * size);
    }

    void set(long offset, int size, long bits) {
        long at = start + offset;
        long shift = 8 * (at & 7);
        long mask = ones(8 * size) << shift;
        int word = (int) (at >> 3);
        words[word] = (words[word] & ~mask) | (bits << shift & mask);
        written[(int) (at >> 6)] |= ones(size) << (at & 63);
    }

    boolean isWritten(long offset, int size) {
        long at = start + offset;
        return (~written[(int) (at >> 6)] >>> (at & 63) & ones(size)) == 0;
    }

    void forgetWrites() {
        Arrays.fill(written, 0);
    }

    void upload(MemorySegment from, long offset) {
        segment().asSlice(offset, from.byteSize()).copyFrom(from);
        markWritten(offset, from.byteSize());
    }

    void download(long offset, MemorySegment to) {
        to.copyFrom(segment().asSlice(offset, to.byteSize()));
    }

    void clear() {
        segment().fill((byte) 0);
        markWritten(0, bytes);
    }

    private MemorySegment segment() {
        return MemorySegment.ofArray(words).asSlice(start, bytes);
    }

    private void markWritten(long offset, long length) {
        long end = start + offset + length;
        for (long at = start + offset; at < end; at = (at | 63) + 1) {
            written[(int) (at >> 6)] |= ones((int) Math.min(end - at, Long.SIZE)) << (at & 63);
        }
    }

    private static long ones(int count) {
        return -1L >>> (Long.SIZE - count);
    }

    @Override
    public void close() {
        isClosed = true;
        release.run();
    }
}
