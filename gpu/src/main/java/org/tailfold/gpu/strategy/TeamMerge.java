package org.tailfold.gpu.strategy;

import java.util.List;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Columns;
import org.tailfold.compiler.loop.Statement;
import org.tailfold.compiler.stage.Accumulation;

/** Merges the states of a team of threads, in a fixed order. Lane 0 holds the result. Every thread must take part. */
final class TeamMerge {
    private static final int WARP = 32;

    private final Code code;
    private final Accumulation folds;
    private final Grid grid;
    private final List<Expr> state;

    TeamMerge(Code code, Accumulation folds, Grid grid, List<Expr> state) {
        this.code = code;
        this.folds = folds;
        this.grid = grid;
        this.state = state;
    }

    /** A team's threads lie {@code spacing} apart. */
    void write(Expr lane, int lanes, int spacing, Target target) {
        if (lanes == 1) {
            return;
        }
        code.comment("merge the states of " + lanes + " threads");
        if (target.isCuda() && spacing == 1 && Integer.bitCount(lanes) == 1 && grid.groupSize() % WARP == 0) {
            byWarps(lane, lanes);
        } else {
            byLocalMemory(lane, lanes, spacing);
        }
    }

    private void byWarps(Expr lane, int lanes) {
        shuffle(Math.min(lanes, WARP));
        if (lanes > WARP) {
            Columns warps = Columns.ofSlots("warp", Buffer.Role.LOCAL, folds.stateSlots(), grid.groupSize() / WARP);
            code.when(
                    lane.remainder(WARP).equalTo(0),
                    () -> code.store(warps.set(state, grid.thread().over(WARP))));
            code.add(new Statement.Barrier());
            int warpsEach = lanes / WARP;
            code.assign(
                    state, warps.at(grid.thread().over(lanes).times(warpsEach).plus(lane.remainder(warpsEach))));
            shuffle(warpsEach);
        }
    }

    private void shuffle(int lanes) {
        for (int bit = lanes / 2; bit > 0; bit /= 2) {
            List<Expr> other = code.graph().fresh(folds.stateSlots());
            code.add(new Statement.Shuffle(other, state, bit));
            code.assign(state, folds.merge(state, other));
        }
    }

    private void byLocalMemory(Expr lane, int lanes, int spacing) {
        Columns shared = Columns.ofSlots("thread", Buffer.Role.LOCAL, folds.stateSlots(), grid.groupSize());
        code.store(shared.set(state, grid.thread()));
        int top = Integer.highestOneBit(lanes - 1);
        code.loop("level", code.graph().integer(Integer.numberOfTrailingZeros(top) + 1), level -> {
            Expr half = code.let("half", level.constant(top).apply(Op.SHIFT_RIGHT, level));
            code.add(new Statement.Barrier());
            code.when(lane.less(half).and(lane.plus(half).less(lanes)), () -> {
                code.assign(
                        state, folds.merge(state, shared.at(half.times(spacing).plus(grid.thread()))));
                code.store(shared.set(state, grid.thread()));
            });
        });
    }
}
