package org.tailfold.compiler.codegen;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Statement;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.schedule.AxisSplit;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Split;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/**
 * Merges, in order, the states of the groups that share one output. With warps, the last group to finish does it, so
 * that one launch is enough; elsewhere a second stage does.
 */
record GridMerge(Code code, Stage stage, AxisSplit reduced, ThreadBinding binding, Target target) {
    private static final Buffer FINISHED =
            new Buffer("finished", Buffer.Role.COUNTER, Layout.rowMajor(Element.I32, List.of(1L)));

    /** Takes this group's state, in its first thread. Returns the second stage, if one is needed. */
    Optional<Stage> write(List<Expr> state, Consumer<List<Expr>> finish) {
        Graph graph = code.graph();
        Accumulation folds = stage.accumulation().orElseThrow();
        Axis groups = binding.blocks(reduced);
        Expr leads = binding.leads(reduced);
        StructOfArrays partials =
                StructOfArrays.ofSlots("partial", Buffer.Role.TEMPORARY, folds.stateSlots(), groups.length());
        if (!target.hasWarps()) {
            code.when(leads, () -> code.store(partials.set(state, groups.index())));
            Axis part = Axis.of(graph, "part", groups.length());
            return Optional.of(Split.merging(stage, folds, part, partials.at(part.index())));
        }
        Expr zero = graph.integer(0);
        StructOfArrays ticket = StructOfArrays.local("ticket", List.of(groups.index()), 1);
        code.when(leads, () -> {
            code.store(partials.set(state, groups.index()));
            Expr earlier = graph.variable("earlier", Type.INT, Interval.INT32);
            code.add(new Statement.FetchAdd(earlier, new Write(FINISHED, List.of(zero), graph.integer(1)), true));
            code.store(ticket.set(List.of(earlier), zero));
        });
        code.add(new Statement.Barrier());
        code.when(ticket.at(zero).getFirst().equalTo(groups.count().minus(1)), () -> {
            code.comment("the last block to finish merges all blocks' states");
            code.assign(state, folds.emptyState());
            code.loop(
                    "part",
                    binding.thread(),
                    groups.count(),
                    graph.integer(binding.groupSize()),
                    1,
                    part -> code.assign(state, folds.merge(state, partials.at(part))));
            new TeamMerge(code, folds, binding, target).write(state, reduced);
            code.when(leads, () -> {
                code.store(FINISHED, zero, zero);
                finish.accept(state);
            });
        });
        return Optional.empty();
    }
}
