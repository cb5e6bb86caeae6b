package org.tailfold.gpu.schedule;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.group.Groups;
import org.tailfold.compiler.group.HistogramStrategy;
import org.tailfold.compiler.group.Tables;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.loop.Statement;
import org.tailfold.compiler.plan.Tasks;
import org.tailfold.compiler.reduce.IntegerSum;
import org.tailfold.compiler.reduce.Partial;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.StrideAnalysis;
import org.tailfold.compiler.stage.Write;

/**
 * For groups' counts and small integer sums, whose additions give the same result in any order. Many threads share a
 * table, so the tables stay in the cache however many groups there are.
 *
 * @param threadsEach that share a table
 * @param slots narrowed to what one table's terms can add up to
 */
record AtomicTables(long tables, long threadsEach, List<Reducer.Slot> slots, Function<Tasks, Kernel> kernels)
        implements HistogramStrategy {

    static Optional<HistogramStrategy> of(Groups groups, GpuTarget target, Function<Tasks, Kernel> kernels) {
        List<IntegerSum> sums = new ArrayList<>();
        for (FoldNode folding : groups.folds().foldings()) {
            Reducer reducer = folding.reducer() instanceof Partial partial ? partial.whole() : folding.reducer();
            if (!(reducer instanceof IntegerSum sum) || sum.terms().magnitude() > 1 << 16) {
                return Optional.empty();
            }
            sums.add(sum);
        }
        long largest = sums.stream().mapToLong(sum -> sum.terms().magnitude()).reduce(1, Math::max);
        long mostEach = Integer.MAX_VALUE / largest / 2;
        long tables = Math.max(
                Math.ceilDiv(groups.terms(), mostEach),
                groups.tables(Math.clamp(
                        GpuTuning.ATOMIC_ENTRIES / groups.bins(), 1, target.residentThreads() / GpuTuning.GROUP_SIZE)));
        long termsEach = Math.ceilDiv(groups.terms(), tables);
        long threads = Math.max(
                termsEach / GpuTuning.MOST_ATOMIC_TERMS_EACH,
                Math.ceilDiv(target.residentThreads(), tables * groups.sets()));
        List<Reducer.Slot> slots = sums.stream()
                .map(sum -> Reducer.Slot.integer("total", 0, sum.terms().times(new Interval(0, termsEach))))
                .toList();
        return tables <= groups.affordable()
                ? Optional.of(new AtomicTables(tables, Math.min(threads, termsEach), slots, kernels))
                : Optional.empty();
    }

    @Override
    public boolean interleaves() {
        return false;
    }

    @Override
    public List<Reducer.Slot> slots(Accumulation folds) {
        return slots;
    }

    @Override
    public Kernel kernel(Tables all) {
        Accumulation folds = all.folds();
        Graph graph = all.stage().graph();
        Axis sharer = Axis.of(graph, "sharer", threadsEach);
        List<Axis> threads = StrideAnalysis.withLast(all.owners(), sharer);
        Expr each = folds.count().minus(1).over(all.part().count()).plus(1);
        double operationsEach = (double) each.value().bits() / (double) threadsEach * all.operationsPerTerm();
        return kernels.apply(new Tasks(
                graph, all.stage().name(), Axis.points(threads), operationsEach, (code, task) -> {
                    code.defineIndices(threads, task);
                    Expr first = code.let("first", all.part().index().times(each));
                    code.loop(
                            folds.variable().name(),
                            first.plus(sharer.index()),
                            first.plus(each).min(folds.count()),
                            sharer.count(),
                            0,
                            term -> {
                                all.define(code, term);
                                code.when(all.grouping().equality(), () -> {
                                    for (Write addition : all.set(code.let("term", all.term()))) {
                                        code.add(new Statement.FetchAdd(
                                                graph.variable("before", Type.INT, Interval.INT32), addition, false));
                                    }
                                });
                            });
                }));
    }

    @Override
    public String reason() {
        return String.format(
                Locale.ROOT,
                "Integers add in any order, so %,d threads share each of %,d tables.",
                threadsEach,
                tables);
    }
}
