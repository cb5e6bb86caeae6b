package org.tailfold.compiler.group;

import java.util.Locale;
import java.util.function.Function;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.plan.Tasks;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;

/**
 * One thread adds each part of the terms into a table of its own.
 *
 * @param interleaves whether neighbouring threads should take neighbouring terms, as on a GPU
 */
public record PrivateTables(long tables, boolean interleaves, Function<Tasks, Kernel> kernels)
        implements HistogramStrategy {
    @Override
    public Kernel kernel(Tables all) {
        Accumulation folds = all.folds();
        Graph graph = all.stage().graph();
        Axis part = all.part();
        Expr each = folds.count().minus(1).over(part.count()).plus(1);
        double operationsEach = (double) each.value().bits() * all.operationsPerTerm();
        return kernels.apply(new Tasks(
                graph, all.stage().name(), Axis.points(all.owners()), operationsEach, (code, task) -> {
                    code.defineIndices(all.owners(), task);
                    Expr first = interleaves ? part.index() : part.index().times(each);
                    Expr end = interleaves ? folds.count() : first.plus(each).min(folds.count());
                    code.apart(() -> code.loop(
                            folds.variable().name(),
                            first,
                            end,
                            interleaves ? part.count() : graph.integer(1),
                            0,
                            term -> {
                                all.define(code, term);
                                code.when(
                                        all.grouping().equality(),
                                        () -> code.store(all.set(folds.merge(all.entry(), all.term()))));
                            }));
                }));
    }

    @Override
    public String reason() {
        return String.format(Locale.ROOT, "%,d threads fill tables of their own, which then merge in order.", tables);
    }
}
