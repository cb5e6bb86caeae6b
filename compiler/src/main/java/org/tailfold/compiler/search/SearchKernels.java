package org.tailfold.compiler.search;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Settings;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.formula.Search;
import org.tailfold.compiler.lower.Lowered;
import org.tailfold.compiler.lower.LoweredSearch;
import org.tailfold.compiler.lower.Searches;
import org.tailfold.compiler.passes.Passes;
import org.tailfold.compiler.plan.CodegenContext;
import org.tailfold.compiler.plan.CommandList;
import org.tailfold.compiler.plan.CommandListBuilder;
import org.tailfold.compiler.plan.Explanation;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.LruCache;
import org.tailfold.compiler.plan.Machine;
import org.tailfold.compiler.plan.Plan;
import org.tailfold.compiler.plan.Tasks;
import org.tailfold.compiler.plan.WorkMeter;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/** A search for inputs of given layouts: stages that store what it reads, and one kernel that runs over task after task. */
final class SearchKernels {
    /** A task is what a kill loses, and what a full buffer makes it redo. */
    private static final double TASK_SECONDS = 0.25;

    private static final int MOST_PLACEMENTS = 16;

    /** The stages and the kernel, for one kind of storage of each input. */
    record Compiled(CommandList stages, Machine.Compiled kernel, WorkMeter meter) {}

    private final Graph graph;
    private final Machine machine;
    private final Settings settings;
    private final CodegenContext context;
    private final Passes passes;
    private final LoweredSearch lowered;
    private final Sweep sweep;
    private final Executable.Work workOfTest;
    private final Hits hits;
    private final List<Stage> stages;
    private final Workload workload;
    private final long taskRows;
    private final Launch launch;
    private final LruCache<List<Integer>, Compiled> compiled = new LruCache<>(MOST_PLACEMENTS);

    static SearchKernels of(
            Machine machine, Search search, int columns, Settings settings, long mostTabled, JoinSides.Joined joined) {
        Graph graph = new Graph();
        return graph.exclusively(
                () -> new SearchKernels(graph, machine, search, Hits.of(columns), settings, mostTabled, joined));
    }

    private SearchKernels(
            Graph graph,
            Machine machine,
            Search search,
            Hits hits,
            Settings settings,
            long mostTabled,
            JoinSides.Joined joined) {
        this.graph = graph;
        this.machine = machine;
        this.settings = settings;
        this.hits = hits;
        long storageBytes = Plan.storageBytes(machine, settings);
        this.context = CodegenContext.of(machine, settings, Set.of(), storageBytes);
        Passes boxed = new Searches(graph, search, settings.math(), storageBytes)
                .asEquations()
                .map(each -> Passes.of(each, storageBytes))
                .orElse(null);
        JoinSides sides = boxed == null
                ? null
                : JoinSides.of(boxed.search(), mostTabled, joined).orElse(null);
        this.passes = boxed != null && sides != null
                ? boxed
                : Passes.of(new Searches(graph, search, settings.math(), storageBytes).asLoops(), storageBytes);
        this.lowered = passes.search();
        this.sweep = sides != null
                ? new Join(lowered, sides, machine.lanes(), hits)
                : EveryPoint.of(lowered, machine.lanes(), hits);
        this.workOfTest = sweep.workOfTest();
        this.stages = passes.withTables(sweep.tables()).stages();
        this.workload = new Workload(graph, sweep);
        double operationsPerRow = workload.longestRow() * sweep.operationsPerTest();
        double inTime = Long.getLong("tailfold.tile.operations", (long)
                        (TASK_SECONDS * machine.facts().operationsPerSecond()))
                / (operationsPerRow * workOfTest.f64Slowdown(machine.facts()));
        long fewestRows = Math.max(1, machine.enoughTasks() / sweep.lanes());
        this.taskRows = Math.min(Math.max(1, sweep.rows()), Math.clamp((long) inTime, fewestRows, 1 << 28));
        this.launch = kernel(search.name(), operationsPerRow);
    }

    private Launch kernel(String name, double operationsPerRow) {
        Tasks tasks =
                new Tasks(graph, name, taskRows * sweep.lanes(), operationsPerRow / sweep.lanes(), (code, thread) -> {
                    Expr row = hits.first(graph).plus(thread.over(sweep.lanes()));
                    code.when(
                            row.less(hits.end(graph)).and(hits.isBelowLimit(graph)),
                            () -> sweep.write(
                                    code,
                                    code.declare("row", Interval.below(sweep.rows()), row),
                                    thread.remainder(sweep.lanes())));
                });
        return new Launch(
                name,
                machine.kernel(tasks, context),
                sweep.schedule(workload.tests()),
                workOfTest.times((double) taskRows * workload.longestRow()));
    }

    Lowered around() {
        return lowered.around();
    }

    /** Whether it is a join whose test holds no error. */
    boolean isSafeJoin() {
        return sweep instanceof Join && lowered.fault().isConstant(0);
    }

    Sweep sweep() {
        return sweep;
    }

    Hits hits() {
        return hits;
    }

    Workload workload() {
        return workload;
    }

    long taskRows() {
        return taskRows;
    }

    Launch launch() {
        return launch;
    }

    Buffer faults() {
        return context.faults();
    }

    /** What the stages write. */
    List<Buffer> stored() {
        return stages.stream()
                .flatMap(stage -> stage.writes().stream())
                .map(Write::buffer)
                .toList();
    }

    /** @param placed the inputs first, then all else that the stages use; in the same order on every run */
    Compiled compile(Map<Buffer, Storage> placed) {
        List<Storage> storages = List.copyOf(placed.values());
        return compiled.get(
                storages.stream().map(machine::kindOf).toList(),
                () -> graph.exclusively(() -> {
                    List<@Nullable Storage> samples = new ArrayList<>();
                    launch.buffers().forEach(buffer -> samples.add(placed.get(buffer)));
                    Machine.Compiled kernel = machine.compile(launch, samples, settings.math());
                    CommandListBuilder builder = new CommandListBuilder(
                            machine, settings, context.storageBytes(), List.copyOf(placed.keySet()), storages);
                    List<Stage> counted = Stream.concat(stages.stream(), sweep.loops().stream())
                            .toList();
                    return new Compiled(
                            builder.of(stages, around().sites()),
                            kernel,
                            new WorkMeter(
                                    graph, machine, settings, around().sites(), List.copyOf(placed.keySet()), counted));
                }));
    }

    private List<Launch> launches() {
        Launch whole = new Launch(launch.subject(), launch.kernel(), launch.schedule(), sweepWork());
        return Stream.concat(
                        stages.stream().flatMap(stage -> machine.launches(stage, context).stream()), Stream.of(whole))
                .toList();
    }

    String explain() {
        return graph.exclusively(() -> Explanation.of(around().notes(), launches(), sweepWork(), machine.facts()));
    }

    String passes() {
        return graph.exclusively(passes::print);
    }

    String source() {
        return graph.exclusively(() -> launches().stream()
                .map(each -> machine.source(each.kernel(), settings.math()))
                .collect(Collectors.joining("\n")));
    }

    private Executable.Work sweepWork() {
        return workOfTest.times(workload.tests());
    }

    Executable.Work work() {
        Executable.Work eachPass = graph.exclusively(
                () -> Executable.Work.total(stages.stream().map(Stage::work).toList()));
        return Executable.Work.total(List.of(eachPass.times((double) sweep.passes()), sweepWork()));
    }
}
