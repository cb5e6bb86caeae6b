package org.tailfold.gpu.schedule;

import java.util.List;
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
        if (context.math() == MathMode.FAST && node.is(Op.LOG) && isNeverSubnormal(node.operand(0))) {
            return node.operand(0).apply(Op.NORMAL_LOG2).times(node.constant(Math.log(2)));
        }
        if (node.is(Op.FMA)) {
            return withFactorOfLogarithmMoved(node);
        }
        return context.math().isExact() ? node : Powers.byReciprocalRoot(node);
    }

    /** The weight of a logarithm often serves several points, so it is the cheaper one to multiply by ln 2. */
    private static Expr withFactorOfLogarithmMoved(Expr fma) {
        for (int at = 0; at < 2; at++) {
            Expr scaled = fma.operand(at);
            if (scaled.is(Op.MULTIPLY) && scaled.operand(0).is(Op.NORMAL_LOG2)) {
                return fma.operand(1 - at).times(scaled.operand(1)).fma(scaled.operand(0), fma.operand(2));
            }
        }
        return fma;
    }

    /** What nearly cancels an f32 constant is a multiple of 2^-47 of it, even as an unrounded product. */
    private static boolean isNeverSubnormal(Expr x) {
        List<Expr> addends =
                x.is(Op.FMA) ? List.of(x.operand(2)) : x.is(Op.ADD) || x.is(Op.SUBTRACT) ? x.operands() : List.of();
        return x.type() == Type.F32
                && addends.stream()
                        .anyMatch(addend ->
                                addend.isConstant() && Math.abs(addend.value().asDouble()) >= 0x1p-60);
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
