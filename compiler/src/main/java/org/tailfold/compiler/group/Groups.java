package org.tailfold.compiler.group;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.loop.Columns;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.Strategy;
import org.tailfold.compiler.plan.Tasks;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Grouping;
import org.tailfold.compiler.stage.Split;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Traffic;

/**
 * Plans a stage whose terms are grouped by a key. The terms are cut into parts; one thread adds each part into a table
 * of its own, and the tables merge in order. There are no atomics, so the bits are the same on every run.
 *
 * @param mostThreads the threads that fill the device
 * @param interleaves whether neighbouring threads should take neighbouring terms, as on a GPU
 */
public record Groups(
        long mostThreads,
        boolean interleaves,
        Function<Stage, List<Launch>> strategies,
        Function<Tasks, Kernel> kernels) {
    private static final int FEWEST_TERMS_EACH = 32;

    /** Empty if the stage is not grouped, or one table would take too much memory. */
    public Optional<List<Launch>> launches(Stage stage, long storageBytes) {
        return Grouping.of(stage).flatMap(grouping -> {
            Accumulation folds = stage.accumulation().orElseThrow();
            double affordable = Split.mostParts(stage, folds, storageBytes);
            long bins = grouping.axis().length();
            // A table costs its bins to clear and to merge, so each should get at least as many terms.
            long useful = folds.count().value().bits() / Math.max(bins, FEWEST_TERMS_EACH);
            long parts = Math.clamp(
                    Math.min(useful, (long) affordable), 1, Math.ceilDiv(mostThreads, stage.points() / bins));
            return affordable < 1 ? Optional.empty() : Optional.of(launches(stage, folds, grouping, parts));
        });
    }

    private List<Launch> launches(Stage stage, Accumulation folds, Grouping grouping, long parts) {
        Graph graph = stage.graph();
        Axis part = Axis.of(graph, "part", parts);
        List<Axis> axes = interleaves
                ? Traffic.withLast(stage.axes(), part)
                : Stream.concat(Stream.of(part), stage.axes().stream()).toList();
        Columns tables = Columns.of("table", Buffer.Role.TEMPORARY, graph.fresh(folds.stateSlots()), Axis.shape(axes));
        Expr[] place = Axis.indices(axes).toArray(Expr[]::new);
        Stage clear = new Stage("table", axes, null, tables.set(folds.emptyState(), place), graph.integer(0));

        List<Axis> threads =
                axes.stream().filter(axis -> !axis.equals(grouping.axis())).toList();
        Expr each = folds.count().minus(1).over(part.count()).plus(1);
        double operationsEach = (double) each.value().bits()
                * (folds.stepCost() + folds.stateSlots().size());
        Kernel fill =
                kernels.apply(new Tasks(graph, stage.name(), Axis.points(threads), operationsEach, (code, task) -> {
                    code.defineIndices(threads, task);
                    Expr first = interleaves ? part.index() : part.index().times(each);
                    Expr end = interleaves ? folds.count() : first.plus(each).min(folds.count());
                    code.apart(() -> code.loop(
                            folds.variable().name(),
                            first,
                            end,
                            interleaves ? part.count() : graph.integer(1),
                            0,
                            term -> {
                                code.define(folds.index(), term);
                                code.define(grouping.axis().index(), grouping.bin());
                                code.when(
                                        grouping.equality(),
                                        () -> code.store(tables.set(
                                                folds.flush(
                                                        tables.at(place), folds.step(folds.emptyRun(), folds.inputs())),
                                                place)));
                            }));
                }));
        Strategy strategy = Strategy.of(
                "group by " + grouping.axis().name(),
                String.format(
                        Locale.ROOT,
                        "Each term is read once, whatever the number of groups. %,d threads fill tables of their own, which then merge in order.",
                        Axis.points(threads)));
        return Stream.of(
                        strategies.apply(clear),
                        List.of(Launch.of(stage, fill, strategy)),
                        strategies.apply(Split.merging(stage, folds, part, tables.at(place))))
                .flatMap(List::stream)
                .toList();
    }
}
