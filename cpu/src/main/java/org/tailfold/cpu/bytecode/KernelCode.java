package org.tailfold.cpu.bytecode;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/** What a generated class extends. Each thread of a launch has an instance, which holds its scratch arrays. */
public abstract class KernelCode {
    protected KernelCode() {}

    /** A new instance for these buffers and arguments. */
    public abstract KernelCode bind(MemorySegment[] buffers, long[] arguments);

    public abstract void run(long group);

    protected static int fetchAdd(MemorySegment memory, long offset, int addend) {
        return (int) Atomic.INT.getAndAdd(memory, offset, addend);
    }

    /** Most kernels need no handle, and making one takes time. */
    private static final class Atomic {
        static final VarHandle INT = ValueLayout.JAVA_INT.varHandle();
    }
}
