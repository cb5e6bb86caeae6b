package org.tailfold.compiler.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Guard;
import org.tailfold.compiler.backend.Journal;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Settings;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Scalars;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.lower.Lowered;
import org.tailfold.compiler.lower.Lowering;
import org.tailfold.compiler.passes.Passes;
import org.tailfold.compiler.stage.Chain;
import org.tailfold.compiler.stage.Stage;

/** A formula as stages. Its steps depend on where the arrays are, and are made once for each such placement. */
public final class Plan implements Executable {
    /** Storing more than this to save work would cost more in page faults and memory than it saves. */
    private static final long MOST_STORAGE_BYTES = 256 << 20;

    private static final int MOST_PLACEMENTS = 16;

    private final Graph graph;
    private final Machine machine;
    private final Formula formula;
    private final Settings settings;
    private final long storageBytes;
    private final Lowered lowered;
    private final Passes passes;
    private final List<Stage> stages;
    private final List<Buffer> arrays;
    private final Work work;
    private final WorkMeter meter;
    private final LruCache<List<Integer>, CommandList> commandLists = new LruCache<>(MOST_PLACEMENTS);

    public static Plan of(Machine machine, Formula formula, Settings settings) {
        Graph graph = new Graph();
        return graph.exclusively(() -> new Plan(graph, machine, formula, settings));
    }

    private Plan(Graph graph, Machine machine, Formula formula, Settings settings) {
        this.graph = graph;
        this.machine = machine;
        this.formula = formula;
        this.settings = settings;
        this.storageBytes = storageBytes(machine, settings);
        this.lowered = Lowering.of(graph, formula, settings, storageBytes);
        this.passes = Passes.of(
                lowered,
                storageBytes,
                storageLimit(machine, settings),
                Math.min(machine.bandBytes(), settings.memoryBytes() / 16),
                machine.storesWindowsAcross());
        this.stages = passes.stages();
        this.arrays = Stream.concat(lowered.inputs().stream(), lowered.outputs().stream())
                .toList();
        this.work = Work.total(stages.stream().map(Stage::work).toList());
        this.meter = new WorkMeter(graph, machine, settings, lowered.sites(), arrays, stages);
    }

    /** The largest array that may be stored to save work. */
    public static long storageBytes(Machine machine, Settings settings) {
        return Math.min(settings.memoryBytes() / 4, Math.min(machine.largestWindow(), MOST_STORAGE_BYTES));
    }

    /** Whether a sum takes its indices in another order, so that a run may fail {@link Guard#ORDER_IS_HARMLESS}. */
    public boolean isReordered() {
        return lowered.isReordered();
    }

    /** Whether any plan of this kind has used the journal. */
    public static boolean hasBegun(Journal journal) {
        return journal.recall(PhasedRun.STORAGE).isPresent();
    }

    /** What sets {@link #storageBytes}, for messages. */
    static String storageLimit(Machine machine, Settings settings) {
        return storageBytes(machine, settings) < MOST_STORAGE_BYTES
                ? machine.tighterLimit(settings.memoryBytes() / 4)
                : "the " + (MOST_STORAGE_BYTES >> 20) + " MiB that an intermediate array may take";
    }

    @Override
    public void run(Arguments arguments, Journal journal, Monitor monitor) {
        try {
            run(storages(arguments), journal, monitor);
        } catch (Problem problem) {
            if (problem.kind() != Problem.Kind.MEMORY || settings.keepsFilters() || isReordered()) {
                throw problem;
            }
            // A filter can be streamed where the running total or the ragged range that it became cannot.
            Plan written = of(machine, formula, settings.asWritten());
            if (written.work.equals(work)) {
                throw problem;
            }
            written.run(arguments, journal, monitor);
        }
    }

    private void run(List<Storage> storages, Journal journal, Monitor monitor) {
        if (monitor.budget().isLimited()) {
            inParts(() -> meter.charge(storages, monitor));
        }
        if (journal.equals(Journal.NONE) && settings.pool() == null) {
            commands(storages).run(storages, monitor);
        } else {
            inParts(() -> new PhasedRun(machine, formula, settings, storages, journal).run(monitor));
        }
    }

    @Override
    public boolean tryRun(Arguments arguments, Map<String, Value> changed, Monitor monitor) {
        Scalars scalars = new Scalars(changed);
        if (monitor.budget().isLimited() || settings.pool() != null) {
            return false;
        }
        try {
            List<Storage> storages = storages(arguments);
            // Writing the kernels may ask more of the scalars.
            CommandList commands = commands(storages);
            if (!scalars.suit(graph)) {
                return false;
            }
            commands.run(storages, scalars, monitor);
            return true;
        } catch (Problem problem) {
            if (problem.kind() != Problem.Kind.MEMORY) {
                throw problem;
            }
            return false;
        }
    }

    /** For work that reports a fault before all stages have run. */
    private void inParts(Runnable work) {
        try {
            work.run();
        } catch (Problem problem) {
            throw lowered.sites().ofStoppedRun(problem);
        }
    }

    @Override
    public double time(List<Arguments> rotation) {
        List<List<Storage>> all = rotation.stream().map(Plan::storages).toList();
        CommandList commands = commands(all.getFirst());
        if (all.stream()
                .anyMatch(storages -> !placement(machine, storages).equals(placement(machine, all.getFirst())))) {
            throw new Problem(
                    Problem.Kind.INPUT,
                    "the tensors of a timed rotation must all lie in the same kind of memory, aligned alike");
        }
        return commands.time(all);
    }

    @Override
    public String explain() {
        return graph.exclusively(() -> Explanation.of(lowered.notes(), launches(), work, machine.facts()));
    }

    @Override
    public String source() {
        return graph.exclusively(() -> launches().stream()
                .map(launch -> machine.source(launch.kernel(), settings.math()))
                .collect(Collectors.joining("\n")));
    }

    @Override
    public String passes() {
        return graph.exclusively(passes::print);
    }

    @Override
    public Work work() {
        return work;
    }

    /** The launches for arrays that are all in the machine's memory. */
    private List<Launch> launches() {
        return Chain.all(stages, arrays).stream()
                .flatMap(chain ->
                        machine.launches(chain, CodegenContext.of(machine, settings, Set.of(), storageBytes)).stream())
                .toList();
    }

    private static List<Storage> storages(Arguments arguments) {
        List<Storage> storages = new ArrayList<>(arguments.inputs());
        storages.addAll(arguments.outputs());
        return storages;
    }

    static List<Integer> placement(Machine machine, List<Storage> storages) {
        List<Integer> kinds = new ArrayList<>(storages.size());
        for (Storage storage : storages) {
            kinds.add(machine.canAddress(storage) ? machine.kindOf(storage) : -1);
        }
        return kinds;
    }

    private CommandList commands(List<Storage> storages) {
        return commandLists.get(
                placement(machine, storages),
                () -> graph.exclusively(() -> new CommandListBuilder(machine, settings, storageBytes, arrays, storages)
                        .of(stages, lowered.sites())));
    }
}
