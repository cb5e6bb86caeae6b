package org.tailfold.compiler.search;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Job;
import org.tailfold.compiler.backend.Journal;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Operand;
import org.tailfold.compiler.backend.Searcher;
import org.tailfold.compiler.backend.Settings;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.backend.Worker;
import org.tailfold.compiler.backend.WorkerPool;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Input;
import org.tailfold.compiler.formula.Search;
import org.tailfold.compiler.plan.LruCache;
import org.tailfold.compiler.plan.Machine;
import org.tailfold.compiler.runtime.HostCopies;
import org.tailfold.compiler.runtime.Placement;
import org.tailfold.compiler.runtime.TaskGraph;
import org.tailfold.compiler.search.JoinSides.Joined;

/** A {@code find}. Its kernels depend on which inputs have to be copied to the device, and on a checkpoint's tables. */
public final class SearchPlan implements Searcher {
    /** For each entry, counting the table, its filter and its residues. */
    private static final int BYTES_TABLED = 32;

    /** The host builds a table in Java arrays, and takes some seconds for one of this size. */
    private static final long MOST_TABLED = 1 << 28;

    private static final int MOST_FORMS = 8;

    private static final String TABLE = "table";

    private record Form(List<Input> inputs, long mostTabled, Joined joined) {}

    private final Machine machine;
    private final Search search;
    private final int columns;
    private final Settings settings;
    private final Form usual;
    private final LruCache<Form, SearchKernels> forms = new LruCache<>(MOST_FORMS);
    private final Executable.Work work;

    public static SearchPlan of(Machine machine, Search search, Settings settings) {
        return new SearchPlan(machine, search, search.indices().size(), settings);
    }

    /** Hits report only so many leading indices. */
    SearchPlan(Machine machine, Search search, int columns, Settings settings) {
        this.machine = machine;
        this.search = search;
        this.columns = columns;
        this.settings = settings;
        long fitting = Math.min(settings.memoryBytes() / 4, machine.largestWindow()) / BYTES_TABLED;
        long heapBytes = settings.pool() == null
                ? Runtime.getRuntime().maxMemory()
                : settings.pool().heapBytes();
        long buildable = HeapRoom.within(heapBytes) / ResidueTable.HEAP_BYTES_EACH;
        this.usual = new Form(
                search.formula().inputs(), Math.clamp(Math.min(fitting, buildable), 2, MOST_TABLED), Joined.ALL);
        this.work = kernels(usual).work();
    }

    private SearchKernels kernels(Form form) {
        return forms.get(form, () -> {
            Formula formula = new Formula(form.inputs, search.formula().definitions());
            Search reading = new Search(search.name(), formula, search.indices(), search.test(), search.span());
            return SearchKernels.of(machine, reading, columns, settings, form.mostTabled, form.joined);
        });
    }

    boolean isSafeJoin() {
        return kernels(usual).isSafeJoin();
    }

    @Override
    public void run(List<Storage> inputs, Consumer<long[]> hits, Journal journal, Monitor monitor) {
        run(
                inputs,
                (rows, _) -> {
                    hits.accept(rows);
                    return true;
                },
                journal,
                monitor);
    }

    void run(List<Storage> inputs, SearchRun.Taker taker, Journal journal, Monitor monitor) {
        long mostTabled = Math.clamp(journal.settle(TABLE, usual.mostTabled), 2, MOST_TABLED);
        List<Input> onDevice = onDevice(inputs);
        SearchKernels kernels = recorded(onDevice, mostTabled, journal)
                .orElseGet(() -> kernels(new Form(onDevice, mostTabled, Joined.ALL)));
        if (kernels.sweep().rows() == 0) {
            return;
        }
        if (monitor.budget().isLimited()) {
            try (Prober prober = new Prober(machine, kernels, search, inputs, settings.memoryBytes())) {
                prober.charge(monitor);
            }
        }
        WorkerPool pool = settings.pool();
        if (pool == null || !pool.isWorthAsking(kernels.work(), machine.taskWork())) {
            try (Prober prober = new Prober(machine, kernels, search, inputs, settings.memoryBytes())) {
                Worker oneLaunch = (task, own) -> prober.search(task.pass(), task.first(), task.end(), own);
                TaskGraph.run(
                        List.of(new SearchRun(kernels, new Placement.Here(oneLaunch), taker, journal, monitor)),
                        monitor);
            }
            return;
        }
        List<Operand> operands = usual.inputs.stream()
                .map(input -> new Operand(inputs.get(input.number()), input.layout(), Operand.Use.READ))
                .toList();
        Job job = new Job.OfSearch(
                search,
                columns,
                settings.withPool(null),
                mostTabled,
                kernels.sweep().order());
        TaskGraph.run(
                List.of(new SearchRun(kernels, new Placement.Pool(pool, job, operands), taker, journal, monitor)),
                monitor);
    }

    public static Worker join(Machine machine, Job.OfSearch job, Settings settings, List<Storage> inputs) {
        SearchPlan plan = new SearchPlan(machine, job.search(), job.columns(), settings);
        SearchKernels kernels = plan.inOrder(plan.onDevice(inputs), job.mostTabled(), job.order()::equals)
                .orElseThrow(() -> new IllegalStateException(machine.facts().name() + " planned no " + job.order()));
        return new Prober(machine, kernels, job.search(), inputs, settings.memoryBytes());
    }

    /** That of the join with which a journal was begun, if this search can be that join. */
    Optional<Executable.Work> recordedWork(Journal journal) {
        return journal.recallNumber(TABLE)
                .flatMap(mostTabled -> recorded(usual.inputs, Math.clamp(mostTabled, 2, MOST_TABLED), journal))
                .map(SearchKernels::work);
    }

    /** Recorded hits serve only the order that found them, even if another would now be quicker. */
    private Optional<SearchKernels> recorded(List<Input> inputs, long mostTabled, Journal journal) {
        return journal.keysAfter("").stream().allMatch(TABLE::equals)
                ? Optional.empty()
                : inOrder(inputs, mostTabled, journal::holds);
    }

    private Optional<SearchKernels> inOrder(List<Input> inputs, long mostTabled, Predicate<String> isWanted) {
        return Stream.of(Joined.values())
                .map(joined -> kernels(new Form(inputs, mostTabled, joined)))
                .filter(kernels -> isWanted.test(kernels.sweep().order()))
                .findFirst();
    }

    private List<Input> onDevice(List<Storage> inputs) {
        return usual.inputs.stream()
                .map(input -> machine.canAddress(inputs.get(input.number()))
                        ? input
                        : new Input(input.number(), input.name(), HostCopies.dense(input.layout())))
                .toList();
    }

    @Override
    public String explain() {
        return kernels(usual).explain();
    }

    @Override
    public String passes() {
        return kernels(usual).passes();
    }

    @Override
    public String source() {
        return kernels(usual).source();
    }

    @Override
    public Executable.Work work() {
        return work;
    }
}
