package org.tailfold.gpu.strategy;

import java.util.Set;
import org.tailfold.compiler.backend.MathMode;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.plan.Workbench;
import org.tailfold.compiler.polynomial.Polynomials;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.gpu.driver.GpuLimits;

/** A card and a plan's options, as strategies ask about them. */
record Target(GpuLimits limits, Workbench workbench) {
    /** Threads that a unit keeps in flight, on the cards that were measured. */
    private static final int THREADS_PER_UNIT = 2048;

    /** NVIDIA's and AMD's drivers hold a kernel to this, whatever the device allows. */
    private static final int LARGEST_OPENCL_GROUP = 256;

    /** Where these are inlined, they take about half the instructions of the platform's. */
    private static final Set<Op> POLYNOMIALS = Set.of(Op.SIN, Op.COS, Op.LOG);

    Code code(Graph graph) {
        return new Code(graph, this::expanded, workbench.faults(), false);
    }

    Expr expanded(Expr node) {
        return node.head() instanceof Op op
                        && POLYNOMIALS.contains(op)
                        && node.type() == Type.F32
                        && workbench.math() != MathMode.FAST
                ? Polynomials.approximate(node).orElse(node)
                : node;
    }

    /** Whether threads run in warps of 32, and groups can see each other's stores. OpenCL promises neither. */
    boolean isCuda() {
        return limits.language() == GpuLimits.Language.CUDA;
    }

    long residentThreads() {
        return (long) limits.units() * THREADS_PER_UNIT;
    }

    /** A power of two, at most the wanted one, for threads that each need so much local memory. */
    int groupSize(int wanted, long localBytesEach) {
        long fitting = limits.localBytes() / 2 / Math.max(1, localBytesEach);
        int largest = isCuda() ? limits.largestGroup() : Math.min(limits.largestGroup(), LARGEST_OPENCL_GROUP);
        return Integer.highestOneBit(Math.clamp(fitting, 1, Math.min(wanted, largest)));
    }

    int groupSize(int wanted, Accumulation folds, int statesEach) {
        return groupSize(wanted, (long) Long.BYTES * folds.stateSlots().size() * statesEach);
    }
}
