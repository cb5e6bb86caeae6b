package org.tailfold.compiler.plan;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Settings;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.backend.WorkBudget;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.group.Groups;
import org.tailfold.compiler.lower.FaultSites;
import org.tailfold.compiler.passes.Passes;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Contraction;
import org.tailfold.compiler.stage.Node;
import org.tailfold.compiler.stage.Ranked;
import org.tailfold.compiler.stage.SharedFactor;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Stepping;

/**
 * Spends the operations of stages from a run's budget before any of them starts, so kernels need no counter. Where
 * the lengths of loops vary, other stages first add those lengths up, and are paid for in the same way.
 */
public final class WorkMeter {
    /** A bound that takes less than this share of what is left is not worth replacing by a count. */
    private static final double SMALL_SHARE = 1.0 / 16;

    private static final int MOST_PLACEMENTS = 16;

    private final Graph graph;
    private final Machine machine;
    private final Settings settings;
    private final FaultSites sites;
    private final List<Buffer> arrays;
    private final List<Stage> stages;
    private volatile @Nullable List<Item> items;

    /** The arrays are those that the caller provides. Nothing is worked out before the first charge. */
    public WorkMeter(
            Graph graph,
            Machine machine,
            Settings settings,
            FaultSites sites,
            List<Buffer> arrays,
            List<Stage> stages) {
        this.graph = graph;
        this.machine = machine;
        this.settings = settings;
        this.sites = sites;
        this.arrays = arrays;
        this.stages = stages;
    }

    /** May write the arrays that the stages write. */
    public void charge(List<Storage> storages, Monitor monitor) {
        List<Item> known = items;
        if (known == null) {
            known = graph.exclusively(() -> itemsOf(List.of(), stages));
            items = known;
        }
        Map<Item, Double> charged = new HashMap<>();
        known.forEach(item -> item.charge(storages, charged, monitor));
    }

    /** The earlier items, and then one for each stage. */
    private List<Item> itemsOf(List<Item> earlier, List<Stage> later) {
        List<Item> all = new ArrayList<>(earlier);
        later.forEach(stage -> all.add(new Item(stage, all, all.size())));
        return all;
    }

    /** One stage. */
    private final class Item {
        private final Stage stage;
        private final List<Item> siblings;
        private final int position;
        private final boolean varies;
        private final double most;
        private volatile @Nullable Count count;

        Item(Stage stage, List<Item> siblings, int position) {
            this.stage = stage;
            this.siblings = siblings;
            this.position = position;
            OperationCount operations = new OperationCount(graph);
            Accumulation folds = stage.accumulation().orElse(null);
            Optional<Double> sharedTerms = folds == null ? Optional.empty() : sharedTerms(stage, folds);
            double bound;
            if (Node.of(stage) instanceof Ranked ranked) {
                List<Expr> inputs = ranked.terms().asFold().inputs();
                this.varies = OperationCount.varies(inputs);
                bound = ranked.termCount() * (1 + operations.most(inputs));
            } else if (folds != null && sharedTerms.isPresent()) {
                List<Expr> after = stage.replacing(folds.results(graph.fresh(folds.stateSlots())))
                        .roots();
                this.varies = !(Node.of(stage) instanceof Stepping)
                        && (OperationCount.varies(folds.inputs()) || OperationCount.varies(after));
                bound = sharedTerms.get() * (1 + operations.most(folds.inputs()))
                        + operations.most(stage.axes(), after);
            } else {
                this.varies = OperationCount.varies(stage.roots())
                        || stage.axes().stream().anyMatch(axis -> !axis.count().isKnown());
                bound = operations.most(stage.axes(), stage.roots());
            }
            this.most = varies ? bound : Math.max(bound, stage.work().operations());
        }

        /** @param charged what each item has cost in this run, for when it has to run again for a count */
        void charge(List<Storage> storages, Map<Item, Double> charged, Monitor monitor) {
            WorkBudget budget = monitor.budget();
            Double operations = charged.get(this);
            if (operations == null) {
                operations =
                        varies && most > SMALL_SHARE * budget.left() ? count().run(storages, charged, monitor) : most;
                charged.put(this, operations);
            }
            budget.spend(operations);
        }

        private Count count() {
            Count known = count;
            if (known == null) {
                known = graph.exclusively(() -> new Count(stage, siblings.subList(0, position)));
                count = known;
            }
            return known;
        }
    }

    /** The terms of the whole stage, if its outputs share them: in windows, running totals or groups. */
    private Optional<Double> sharedTerms(Stage stage, Accumulation folds) {
        double points = (double) stage.points();
        double longest = OperationCount.highest(folds.count());
        return switch (Node.of(stage)) {
            case Node.Moving node ->
                Optional.of(points * (double) (1 + node.sliding().hop())
                        + points
                                / (double) node.sliding().index().range().size()
                                * (double) node.sliding().dilation()
                                * longest);
            case Node.Group node ->
                Groups.pieces(node, storageBytes())
                        .map(pieces -> points / (double) node.grouping().axis().length() * longest * pieces);
            case Stepping node ->
                Optional.of((double) Axis.points(node.across())
                        * (double) node.steps().length());
            case Node.Pointwise _, Node.Reduce _, SharedFactor _, Contraction _, Ranked _ -> Optional.empty();
        };
    }

    private long storageBytes() {
        return Plan.storageBytes(machine, settings);
    }

    /** The stages that count another's operations, after those that store what they read. */
    private final class Count {
        private final Buffer total =
                new Buffer("operations", Buffer.Role.OUTPUT, Layout.rowMajor(Element.F64, List.of()));
        private final List<Item> steps;
        private final LruCache<List<Integer>, CommandList> commandLists = new LruCache<>(MOST_PLACEMENTS);

        Count(Stage stage, List<Item> earlier) {
            Expr operations = new OperationCount(graph).exact(stage.axes(), stage.roots());
            Set<Buffer> needed = new HashSet<>();
            Walk.loads(List.of(operations))
                    .forEach(load -> needed.add(LoadNode.of(load).buffer()));
            List<Item> sources = new ArrayList<>();
            for (Item item : earlier.reversed()) {
                if (item.stage.writes().stream().anyMatch(write -> needed.contains(write.buffer()))) {
                    sources.addFirst(item);
                    needed.addAll(item.stage.reads());
                }
            }
            this.steps = itemsOf(
                    sources, Passes.whole(List.of(Assignment.to(total, List.of(), operations)), storageBytes()));
        }

        double run(List<Storage> storages, Map<Item, Double> charged, Monitor monitor) {
            steps.forEach(step -> step.charge(storages, charged, monitor));
            double[] result = new double[1];
            List<Storage> all = new ArrayList<>(storages);
            all.add(new Storage.Host(MemorySegment.ofArray(result)));
            commandLists
                    .get(Plan.placement(machine, storages), () -> commands(all))
                    .run(all, monitor.share(0, 0));
            return result[0];
        }

        private CommandList commands(List<Storage> samples) {
            List<Buffer> all = Stream.concat(arrays.stream(), Stream.of(total)).toList();
            return graph.exclusively(() -> new CommandListBuilder(machine, settings, storageBytes(), all, samples)
                    .of(steps.stream().map(step -> step.stage).toList(), sites));
        }
    }
}
