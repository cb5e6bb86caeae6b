package org.tailfold.simulator;

import java.util.ArrayList;
import java.util.List;
import org.tailfold.compiler.backend.DeviceMemory;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.loop.Kernel;

/** The state of the group that is running. A register holds a value for each thread. A launch's groups take turns. */
final class Group {
    final long[][] registers;

    /** Those that the kernel is passed, then those that it declares. */
    final BoundBuffer[] buffers;

    final Clock clock = new Clock();

    Group(Kernel kernel, int registerCount, DeviceMemory[] memories) {
        this.registers = new long[registerCount][kernel.groupSize()];
        List<BoundBuffer> bound = new ArrayList<>();
        for (Buffer buffer : kernel.buffers()) {
            bound.add(BoundBuffer.passed(buffer, Memory.of(memories[bound.size()]), kernel, clock));
        }
        kernel.locals().forEach(local -> bound.add(BoundBuffer.declared(local, kernel.groupSize(), clock)));
        this.buffers = bound.toArray(BoundBuffer[]::new);
    }

    void start() {
        clock.startGroup();
        for (BoundBuffer buffer : buffers) {
            buffer.startGroup();
        }
    }
}
