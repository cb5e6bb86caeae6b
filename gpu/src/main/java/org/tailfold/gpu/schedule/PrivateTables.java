package org.tailfold.gpu.schedule;

import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.group.Groups;
import org.tailfold.compiler.group.StateTables;
import org.tailfold.compiler.group.Tables;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.plan.Tasks;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.StrideAnalysis;

/** Each thread adds a part of the terms into a table of its own. Neighbouring threads take neighbouring terms. */
record PrivateTables(Groups groups, long tables, Function<Tasks, Kernel> kernels) implements StateTables {
    static PrivateTables of(Groups groups, GpuTarget target, Function<Tasks, Kernel> kernels) {
        return new PrivateTables(
                groups, groups.tables(Math.ceilDiv(target.residentThreads(), groups.sets()), groups.bins()), kernels);
    }

    @Override
    public List<Axis> storage(Axis part) {
        return StrideAnalysis.withLast(groups.stage().axes(), part);
    }

    @Override
    public Kernel kernel(Tables all) {
        Accumulation folds = all.folds();
        Graph graph = all.stage().graph();
        Axis part = all.part();
        double operationsEach = (double) folds.axis().length() / (double) tables * all.operationsPerTerm();
        return kernels.apply(new Tasks(
                graph, all.stage().name(), Axis.points(all.owners()), operationsEach, (code, task) -> {
                    code.defineIndices(all.owners(), task);
                    code.loop(folds.variable().name(), part.index(), folds.count(), part.count(), 0, term -> {
                        all.define(code, term);
                        code.when(
                                all.grouping().equality(),
                                () -> code.store(all.set(folds.merge(all.entry(), all.term(folds.inputs())))));
                    });
                }));
    }

    @Override
    public String reason() {
        return String.format(Locale.ROOT, "%,d threads fill tables of their own, which then merge in order.", tables);
    }
}
