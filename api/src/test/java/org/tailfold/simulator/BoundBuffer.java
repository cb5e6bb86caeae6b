package org.tailfold.simulator;

import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.loop.Kernel;

/** A buffer with its memory for one launch. It checks each use. Values are the bits of a {@code Value}. */
final class BoundBuffer {
    private final Buffer buffer;
    private final Element element;
    private final int size;
    private final Memory memory;
    private final long length;

    /** The elements from one thread's copy to the next, or 0 if they share one. */
    private final long threadStride;

    private final @Nullable Races races;

    private BoundBuffer(Buffer buffer, Memory memory, long length, @Nullable Races races) {
        this.buffer = buffer;
        this.element = buffer.element();
        this.size = element.bytes();
        this.memory = memory;
        this.length = length;
        this.threadStride = buffer.role() == Buffer.Role.PRIVATE ? length : 0;
        this.races = races;
    }

    /** One element, or bools, that a kernel both reads and writes are counters or flags, where threads race by design. */
    static BoundBuffer passed(Buffer buffer, Memory memory, Kernel kernel, Clock clock) {
        int size = buffer.element().bytes();
        if (memory.address() % size != 0) {
            throw new KernelFault(buffer.name() + " is misaligned");
        }
        long length = memory.bytes() / size;
        boolean isFlag =
                (buffer.layout().count() == 1 || buffer.range().equals(new Interval(0, 1))) && kernel.reads(buffer);
        return new BoundBuffer(
                buffer,
                memory,
                length,
                kernel.writes(buffer) && !isFlag ? new Races(buffer.name(), length, true, clock) : null);
    }

    static BoundBuffer declared(Buffer buffer, int groupSize, Clock clock) {
        boolean isPrivate = buffer.role() == Buffer.Role.PRIVATE;
        long length = buffer.layout().count();
        return new BoundBuffer(
                buffer,
                new Memory(0, buffer.layout().denseBytes() * (isPrivate ? groupSize : 1), () -> {}),
                length,
                isPrivate ? null : new Races(buffer.name(), length, false, clock));
    }

    void startGroup() {
        if (buffer.role().isDeclared()) {
            memory.forgetWrites();
        }
    }

    long load(int thread, long at) {
        long offset = writtenOffset(thread, at);
        if (races != null) {
            races.read(thread, at);
        }
        long bits = memory.get(offset, size);
        return switch (element) {
            case F32 -> Double.doubleToRawLongBits(Float.intBitsToFloat((int) bits));
            case BOOL, U8 -> bits & 0xff;
            case U16, F16 -> bits & 0xffff;
            case U32 -> bits & 0xffff_ffffL;
            case I8, I16, I32, I64, U64, F64 -> bits;
        };
    }

    void store(int thread, long at, long value) {
        long offset = offset(thread, at, "writes");
        long bits = element == Element.F32 ? Float.floatToRawIntBits((float) Double.longBitsToDouble(value)) : value;
        long before = memory.get(offset, size);
        memory.set(offset, size, bits);
        if (races != null) {
            races.write(thread, at, memory.get(offset, size) != before);
        }
    }

    /** Atomically. Returns what the element held. */
    long update(int thread, long at, LongBinaryOperator change, long operand) {
        long offset = writtenOffset(thread, at);
        if (races != null) {
            races.add(thread, at);
        }
        long before = memory.get(offset, size);
        memory.set(offset, size, change.applyAsLong(before, operand));
        return before;
    }

    void checkAligned(int thread, long at, int width) {
        if ((memory.address() + at * size) % ((long) width * size) != 0) {
            throw new KernelFault(thread, "loads " + width + " elements at " + name(at) + ", which is misaligned");
        }
    }

    private long writtenOffset(int thread, long at) {
        long offset = offset(thread, at, "reads");
        if (!memory.isWritten(offset, size)) {
            throw new KernelFault(thread, "reads " + name(at) + ", which nothing wrote");
        }
        return offset;
    }

    private long offset(int thread, long at, String deed) {
        if (at < 0 || at >= length) {
            throw new KernelFault(thread, deed + " " + name(at) + ", out of bounds for " + length + " elements");
        }
        return (thread * threadStride + at) * size;
    }

    private String name(long at) {
        return buffer.name() + "[" + at + "]";
    }
}
