package org.tailfold.gpu.strategy;

import java.util.List;
import java.util.stream.Stream;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.group.Filling;
import org.tailfold.compiler.group.Groups;
import org.tailfold.compiler.group.PrivateTables;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.Tasks;
import org.tailfold.compiler.plan.Workbench;
import org.tailfold.compiler.slide.Slides;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Split;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Traffic;
import org.tailfold.gpu.driver.GpuLimits;

/** Chooses a stage's strategy from its shape, its strides and the card's limits. */
public final class GpuStrategies {
    /** Operations; a group with more would hold a cancel up, or trip a display's watchdog. */
    private static final double LONGEST_GROUP = 1 << 28;

    /** On an H100, 2^26 terms took 0.8 ms in private tables of 10 sums and 5.8 ms in those of 100; in blocks' tables, 3.5 to 4.8. */
    private static final int MOST_PRIVATE_BINS = 32;

    public static final int TASK_GROUP_SIZE = 256;

    private final Target target;

    public GpuStrategies(GpuLimits limits, Workbench workbench) {
        this.target = new Target(limits, workbench);
    }

    public List<Launch> launches(Stage stage) {
        Accumulation folds = stage.accumulation().orElse(null);
        if (folds == null) {
            return List.of(EachPoint.launch(stage, target));
        }
        return Slides.launches(
                        stage, new Sliders(this, target), target.workbench().scratchBytes())
                .or(() -> Groups.of(stage, target.workbench().scratchBytes())
                        .map(groups -> groups.launches(filling(groups), this::launches)))
                .orElseGet(() -> folded(stage, folds));
    }

    private Filling filling(Groups groups) {
        PrivateTables own = new PrivateTables(groups.tables(target.residentThreads()), true, this::kernel);
        return groups.bins() <= MOST_PRIVATE_BINS
                ? own
                : AtomicTables.of(groups, target, this::kernel).orElseGet(() -> BlockTables.of(groups, target));
    }

    private List<Launch> folded(Stage stage, Accumulation folds) {
        for (int at = 0; at < stage.axes().size(); at++) {
            long length = stage.axes().get(at).length();
            long inPacks = length - length % Teams.OVERLAPPING_WIDTH;
            if (inPacks < length
                    && length > target.residentThreads()
                    && Traffic.overlaps(stage, stage.axes().get(at))) {
                return Stream.of(stage.restricted(at, 0, inPacks), stage.restricted(at, inPacks, length - inPacks))
                        .flatMap(part -> launches(part).stream())
                        .toList();
            }
        }
        double terms = folds.expectedCount(stage.points());
        double operations = (double) stage.points() * terms * folds.stepCost();
        if (stage.points() == 1 && operations < LONGEST_GROUP * target.limits().units()) {
            return WholeArray.launches(stage, folds, terms, target);
        }
        FoldStrategy strategy =
                AllPairs.of(stage, folds, terms, target).orElseGet(() -> Teams.of(stage, folds, terms, target));
        double groups = (double) strategy.groups(stage);
        long parts = (long) Math.min(
                Math.max((double) strategy.enoughGroups() / groups, operations / LONGEST_GROUP / groups),
                Math.min(
                        terms / strategy.fewestTerms(),
                        Split.mostParts(stage, folds, target.workbench().storageBytes())));
        if (parts < 2) {
            return List.of(strategy.launch(stage));
        }
        Split split = Split.of(stage, folds, parts, strategy.grain());
        return Stream.concat(Stream.of(strategy.launch(split.parts())), launches(split.merge()).stream())
                .toList();
    }

    /** A thread for each task. */
    public Kernel kernel(Tasks tasks) {
        Graph graph = tasks.graph();
        int size = target.groupSize(TASK_GROUP_SIZE, 0);
        Grid grid = Grid.of(graph, Math.ceilDiv(tasks.count(), size), size);
        Code code = target.code(graph);
        Expr task = grid.group().times(size).plus(grid.thread());
        code.when(
                task.less(graph.argument("tasks", tasks.count())),
                () -> tasks.body().accept(code, task));
        return new Kernel(tasks.name(), grid.group(), grid.thread(), code.statements());
    }
}
