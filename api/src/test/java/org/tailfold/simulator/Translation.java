package org.tailfold.simulator;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.gpu.driver.GpuLimits;

/** A kernel as steps. A group's threads go through them in lockstep, and groups run one after another. */
final class Translation {
    private static final int LOCAL_ALIGNMENT = 16;

    /** A prime above any count of groups, so that its multiples visit each once, out of order. */
    private static final long SCRAMBLER = 2_654_435_761L;

    private final Registers registers = new Registers();
    private final List<Expr> arguments;
    private final Interval groupRange;
    private final int groupNumber;
    private final int threadNumber;
    private final Threads everyThread;
    private final Step body;

    Translation(Kernel kernel, GpuLimits limits) {
        checkLimits(kernel, limits);
        this.arguments = kernel.arguments();
        this.groupRange = kernel.group().range();
        this.groupNumber = registers.declare(kernel.group());
        this.threadNumber = registers.declare(kernel.thread());
        this.everyThread = Threads.all(kernel.groupSize());
        List<Buffer> buffers = Stream.concat(kernel.buffers().stream(), kernel.locals().stream())
                .toList();
        this.body = StatementSteps.of(kernel.body(), registers, buffers, kernel.groupSize());
    }

    private static void checkLimits(Kernel kernel, GpuLimits limits) {
        if (kernel.groupSize() > limits.largestGroup()) {
            throw new KernelFault(kernel.groupSize() + " threads are over the limit of " + limits.largestGroup());
        }
        long bytes = kernel.locals().stream()
                .filter(buffer -> buffer.role() == Buffer.Role.LOCAL)
                .mapToLong(buffer -> Math.ceilDiv(buffer.layout().denseBytes(), LOCAL_ALIGNMENT) * LOCAL_ALIGNMENT)
                .sum();
        if (bytes > limits.localBytes()) {
            throw new KernelFault(bytes + " bytes of local memory are over the limit of " + limits.localBytes());
        }
    }

    int registers() {
        return registers.count();
    }

    /** The scalars are the arguments, then the number of the first group. */
    void run(Group group, long groups, long[] scalars) {
        registers
                .known()
                .forEach((leaf, register) -> Arrays.fill(
                        group.registers[register],
                        leaf.isConstant() ? leaf.value().bits() : passed(leaf, scalars[arguments.indexOf(leaf)])));
        Arrays.setAll(group.registers[threadNumber], thread -> thread);
        for (long turn = 1; turn <= groups; turn++) {
            long number = scalars[arguments.size()] + (turn * SCRAMBLER + 1) % groups;
            Arrays.fill(group.registers[groupNumber], number);
            group.start();
            try {
                everyThread.checkRange(group.registers[groupNumber], groupRange, "the group's number");
                body.run(group, everyThread);
            } catch (KernelFault fault) {
                throw new KernelFault("group " + number, fault);
            }
        }
    }

    private static long passed(Expr argument, long scalar) {
        if (argument.type() == Type.F32) {
            return Double.doubleToRawLongBits(Float.intBitsToFloat((int) scalar));
        }
        return argument.isNarrow() ? (int) scalar : scalar;
    }
}
