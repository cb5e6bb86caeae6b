package org.tailfold.gpu.schedule;

import java.util.Set;
import org.tailfold.compiler.backend.MathMode;
import org.tailfold.compiler.codegen.Target;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.plan.CodegenContext;
import org.tailfold.compiler.polynomial.Polynomials;
import org.tailfold.compiler.polynomial.Powers;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.gpu.driver.GpuLimits;

/** A card and a plan's options, as choosers and the lowering ask about them. */
record GpuTarget(GpuLimits limits, CodegenContext context) implements Target {
    /** Where these are inlined, they take about half the instructions of the platform's. */
    private static final Set<Op> POLYNOMIALS = Set.of(Op.SIN, Op.COS, Op.LOG);

    @Override
    public Expr expanded(Expr node) {
        boolean expands = node.type() == Type.F32
                ? node.head() instanceof Op op && POLYNOMIALS.contains(op) && context.math() != MathMode.FAST
                : node.is(Op.MIN) || node.is(Op.MAX);
        if (expands) {
            return Polynomials.approximate(node).orElse(node);
        }
        return context.math().isExact() ? node : Powers.byReciprocalRoot(node);
    }

    @Override
    public boolean hasLanes() {
        return false;
    }

    @Override
    public boolean hasWarps() {
        return limits.language() == GpuLimits.Language.CUDA;
    }

    long residentThreads() {
        return (long) limits.units() * GpuTuning.THREADS_PER_UNIT;
    }

    /** A power of two, at most the wanted one, for threads that each need so much local memory. */
    int groupSize(int wanted, long localBytesEach) {
        long fitting = limits.localBytes() / 2 / Math.max(1, localBytesEach);
        int largest =
                hasWarps() ? limits.largestGroup() : Math.min(limits.largestGroup(), GpuTuning.LARGEST_OPENCL_GROUP);
        return Integer.highestOneBit(Math.clamp(fitting, 1, Math.min(wanted, largest)));
    }

    int groupSize(int wanted, Accumulation folds, int statesEach) {
        return groupSize(wanted, (long) Long.BYTES * folds.stateSlots().size() * statesEach);
    }
}
