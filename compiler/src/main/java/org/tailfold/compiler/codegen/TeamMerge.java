package org.tailfold.compiler.codegen;

import java.util.List;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Statement;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.schedule.AxisSplit;
import org.tailfold.compiler.schedule.Level;
import org.tailfold.compiler.stage.Accumulation;

/**
 * Merges the states of a team, the threads that share a reduced index, in a fixed order. The team's first thread holds
 * the result. Every thread must take part.
 */
final class TeamMerge {
    private static final int WARP = 32;

    private final Code code;
    private final Accumulation folds;
    private final ThreadBinding binding;
    private final Target target;
    private final StructOfArrays ofThreads;
    private boolean hasUsedMemory;

    TeamMerge(Code code, Accumulation folds, ThreadBinding binding, Target target) {
        this.code = code;
        this.folds = folds;
        this.binding = binding;
        this.target = target;
        this.ofThreads = StructOfArrays.ofSlots("thread", Buffer.Role.LOCAL, folds.stateSlots(), binding.groupSize());
    }

    /** The state must be variables. */
    void write(List<Expr> state, AxisSplit reduced) {
        int size = reduced.size(Level.THREADS);
        if (size == 1) {
            return;
        }
        code.comment("merge the states of " + size + " threads");
        int spacing = binding.spacing(reduced);
        if (target.hasWarps() && spacing == 1 && Integer.bitCount(size) == 1 && binding.groupSize() % WARP == 0) {
            byWarps(state, binding.member(reduced), size);
        } else {
            bySharedMemory(state, binding.member(reduced), size, spacing);
        }
    }

    private void byWarps(List<Expr> state, Expr member, int size) {
        shuffle(state, Math.min(size, WARP));
        if (size > WARP) {
            Expr thread = binding.thread();
            StructOfArrays warps =
                    StructOfArrays.ofSlots("warp", Buffer.Role.LOCAL, folds.stateSlots(), binding.groupSize() / WARP);
            code.when(member.remainder(WARP).equalTo(0), () -> code.store(warps.set(state, thread.over(WARP))));
            code.add(new Statement.Barrier());
            int warpsEach = size / WARP;
            code.assign(state, warps.at(thread.over(size).times(warpsEach).plus(member.remainder(warpsEach))));
            shuffle(state, warpsEach);
        }
    }

    private void shuffle(List<Expr> state, int size) {
        for (int bit = size / 2; bit > 0; bit /= 2) {
            List<Expr> other = code.graph().fresh(folds.stateSlots());
            code.add(new Statement.Shuffle(other, state, bit));
            code.assign(state, folds.merge(state, other));
        }
    }

    private void bySharedMemory(List<Expr> state, Expr member, int size, int spacing) {
        Expr thread = binding.thread();
        if (hasUsedMemory) {
            code.add(new Statement.Barrier());
        }
        hasUsedMemory = true;
        code.store(ofThreads.set(state, thread));
        int top = Integer.highestOneBit(size - 1);
        code.loop("level", code.graph().integer(Integer.numberOfTrailingZeros(top) + 1), level -> {
            Expr half = code.let("half", level.constant(top).apply(Op.SHIFT_RIGHT, level));
            code.add(new Statement.Barrier());
            code.when(member.less(half).and(member.plus(half).less(size)), () -> {
                code.assign(
                        state,
                        folds.merge(state, ofThreads.at(half.times(spacing).plus(thread))));
                code.store(ofThreads.set(state, thread));
            });
        });
    }
}
