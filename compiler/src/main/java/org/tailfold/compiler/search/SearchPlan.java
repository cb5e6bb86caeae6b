package org.tailfold.compiler.search;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Searcher;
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
import org.tailfold.compiler.plan.Explanation;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.Machine;
import org.tailfold.compiler.plan.Plan;
import org.tailfold.compiler.plan.Schedule;
import org.tailfold.compiler.plan.Step;
import org.tailfold.compiler.plan.Tasks;
import org.tailfold.compiler.plan.Workbench;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Staging;
import org.tailfold.compiler.stage.Write;

/** A {@code find}: stages that store what it reads, and one kernel that runs over tile after tile of its rows. */
public final class SearchPlan implements Searcher {
    /** At the device's peak. A tile is what a full buffer makes it redo. */
    private static final double TILE_SECONDS = 0.1;

    /** For each entry, counting the table, its filter and its residues. */
    private static final int BYTES_TABLED = 32;

    private final Graph graph;
    private final Machine machine;
    private final Settings settings;
    private final Workbench workbench;
    private final Lowered around;
    private final Sweep sweep;
    private final Hits hits;
    private final List<Stage> stages;
    private final long tileRows;
    private final Launch launch;
    private final int firstCapacity = Integer.getInteger("tailfold.search.hits", 1 << 14);

    public static SearchPlan of(Machine machine, Search search, Settings settings) {
        Graph graph = new Graph();
        return graph.exclusively(() -> new SearchPlan(graph, machine, search, settings));
    }

    private SearchPlan(Graph graph, Machine machine, Search search, Settings settings) {
        this.graph = graph;
        this.machine = machine;
        this.settings = settings;
        long storageBytes = Plan.storageBytes(machine, settings);
        this.workbench = Workbench.of(settings.math(), Set.of(), storageBytes);
        List<Assignment> assignments = new ArrayList<>();
        LoweredSearch boxed = new Searches(graph, search, settings.math(), storageBytes)
                .asEquation()
                .map(each -> separated(each, assignments))
                .orElse(null);
        Sweep join = boxed == null
                ? null
                : Join.of(boxed, machine.lanes(), storageBytes / BYTES_TABLED).orElse(null);
        if (boxed != null && join != null) {
            this.around = boxed.around();
            this.sweep = join;
        } else {
            assignments.clear();
            LoweredSearch loops =
                    separated(new Searches(graph, search, settings.math(), storageBytes).asLoops(), assignments);
            this.around = loops.around();
            this.sweep = EveryPoint.of(loops, machine.lanes());
        }
        assignments.addAll(sweep.tables());
        this.stages = Staging.whole(assignments, storageBytes);
        this.hits = Hits.of(search.indices().size());
        double inTime = TILE_SECONDS * machine.facts().operationsPerSecond() / sweep.operationsPerRow();
        this.tileRows = Math.min(Math.max(1, sweep.rows()), Math.clamp((long) inTime, 1 << 12, 1 << 28));
        this.launch = kernel(search.name());
    }

    /** Has earlier stages work out the reducers that the search's points share. */
    private LoweredSearch separated(LoweredSearch search, List<Assignment> assignments) {
        assignments.addAll(search.around().assignments());
        List<Expr> roots = new ArrayList<>(List.of(search.test(), search.fault()));
        search.axes().forEach(axis -> roots.add(axis.count()));
        Iterator<Expr> next = Staging.withFoldsSeparated(roots, search.axes(), workbench.storageBytes(), assignments)
                .iterator();
        Expr test = next.next();
        Expr fault = next.next();
        List<Axis> axes = search.axes().stream()
                .map(axis -> new Axis(axis.index(), next.next()))
                .toList();
        return new LoweredSearch(
                search.around(),
                axes,
                search.row(),
                test,
                fault,
                search.rangeFaults(),
                search.equation(),
                search.starts());
    }

    private Launch kernel(String name) {
        double operations = (double) tileRows * sweep.operationsPerRow();
        Tasks tasks = new Tasks(
                graph, name, tileRows * sweep.lanes(), sweep.operationsPerRow() / sweep.lanes(), (code, thread) -> {
                    Expr row = hits.first(graph).plus(thread.over(sweep.lanes()));
                    code.when(
                            row.less(hits.end(graph)),
                            () -> sweep.write(
                                    code,
                                    code.declare("row", Interval.below(sweep.rows()), row),
                                    thread.remainder(sweep.lanes()),
                                    hits));
                });
        return new Launch(name, machine.kernel(tasks, workbench), sweep.strategy(), new Executable.Work(0, operations));
    }

    @Override
    public void run(List<Storage> inputs, Consumer<long[]> found, Monitor monitor) {
        if (sweep.rows() == 0) {
            return;
        }
        try (Machine.Workspace workspace = machine.openWorkspace()) {
            Map<Buffer, Storage> placed = new LinkedHashMap<>();
            for (Buffer input : around.inputs()) {
                Storage storage = inputs.get(placed.size());
                placed.put(
                        input,
                        machine.canAddress(storage) ? storage : uploaded(((Storage.Host) storage).memory(), workspace));
            }
            Stream.concat(
                            stages.stream()
                                    .flatMap(stage -> stage.writes().stream())
                                    .map(Write::buffer),
                            Stream.of(hits.control(), hits.found()))
                    .forEach(buffer -> placed.put(
                            buffer, workspace.allocate(buffer.layout().denseBytes(), false)));
            runStages(placed, monitor);
            sweep.hostTables(buffer -> {
                        int[] values = new int[(int) buffer.layout().count()];
                        workspace.download(
                                Objects.requireNonNull(placed.get(buffer)), 0, MemorySegment.ofArray(values));
                        return values;
                    })
                    .forEach((buffer, values) -> placed.put(buffer, uploaded(values, workspace)));
            List<@Nullable Storage> samples = new ArrayList<>();
            launch.buffers().forEach(buffer -> samples.add(placed.get(buffer)));
            Machine.Compiled compiled = graph.exclusively(() -> machine.compile(launch, samples, settings.math()));
            new Collector(
                            launch,
                            compiled,
                            hits,
                            workspace,
                            placed,
                            workbench.faults(),
                            around.sites(),
                            firstCapacity,
                            settings.memoryBytes())
                    .run(sweep.rows(), tileRows, found, monitor);
        }
    }

    private void runStages(Map<Buffer, Storage> placed, Monitor monitor) {
        List<Storage> storages = List.copyOf(placed.values());
        graph.exclusively(() -> {
                    List<Step> steps = List.copyOf(launches());
                    return new Schedule(
                            machine, steps, List.copyOf(placed.keySet()), storages, workbench, around.sites());
                })
                .run(storages, monitor.share(0, 0));
    }

    private static Storage uploaded(MemorySegment values, Machine.Workspace workspace) {
        Storage storage = workspace.allocate(values.byteSize(), false);
        workspace.upload(values, storage, 0);
        return storage;
    }

    private List<Launch> launches() {
        return stages.stream()
                .flatMap(stage -> machine.launches(stage, workbench).stream())
                .toList();
    }

    @Override
    public String explain() {
        Launch whole = new Launch(launch.subject(), launch.kernel(), launch.strategy(), work());
        return graph.exclusively(() -> Explanation.of(
                around.notes(),
                Stream.concat(launches().stream(), Stream.of(whole)).toList(),
                machine.facts()));
    }

    @Override
    public String source() {
        return graph.exclusively(() -> Stream.concat(launches().stream(), Stream.of(launch))
                .map(each -> machine.source(each.kernel(), settings.math()))
                .collect(Collectors.joining("\n")));
    }

    @Override
    public Executable.Work work() {
        return new Executable.Work(0, (double) sweep.rows() * sweep.operationsPerRow());
    }
}
