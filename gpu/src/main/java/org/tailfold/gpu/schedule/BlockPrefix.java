package org.tailfold.gpu.schedule;

import java.util.List;
import org.tailfold.compiler.codegen.ThreadBinding;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Statement;
import org.tailfold.compiler.loop.StructOfArrays;

/** Of a count that each of a group's threads has: the sum over earlier threads, and the sum over all. */
record BlockPrefix(Expr before, Expr total) {
    /** The threads, or teams of them, whose sums meet at one barrier. */
    private static final int FAN_IN = 16;

    /** All threads must come here. The group's size is a power of two, and all sums lie in the range. */
    static BlockPrefix of(Code code, ThreadBinding binding, GpuTarget target, Expr count, Interval range) {
        Graph graph = code.graph();
        Expr thread = binding.thread();
        Expr zero = graph.integer(0);
        Expr before = code.declare("before", range, zero);
        Expr total = code.declare("total", range, count);
        int team = 1;
        for (; target.hasWarps() && binding.groupSize() >= GpuTuning.WARP && team < GpuTuning.WARP; team *= 2) {
            Expr other = graph.variable("other", Type.INT, range);
            code.add(new Statement.Shuffle(List.of(other), List.of(total), team));
            code.assign(before, before.plus(thread.and(team).equalTo(0).select(zero, other)));
            code.assign(total, total.plus(other));
        }
        for (; team < binding.groupSize(); team *= FAN_IN) {
            int teams = binding.groupSize() / team;
            int met = Math.min(FAN_IN, teams);
            StructOfArrays totals = StructOfArrays.local("totals", List.of(total), teams);
            Expr own = thread.over(team);
            code.when(thread.remainder(team).equalTo(0), () -> code.store(totals.set(List.of(total), own)));
            code.add(new Statement.Barrier());
            code.assign(total, zero);
            for (int at = 0; at < met; at++) {
                Expr other = code.let(
                        "other", totals.at(own.and(teams - met).plus(at)).getFirst());
                code.assign(
                        before,
                        before.plus(graph.integer(at).less(own.remainder(met)).select(other, zero)));
                code.assign(total, total.plus(other));
            }
        }
        return new BlockPrefix(before, total);
    }
}
