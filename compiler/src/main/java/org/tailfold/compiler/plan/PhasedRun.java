package org.tailfold.compiler.plan;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Found;
import org.tailfold.compiler.backend.Journal;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Operand;
import org.tailfold.compiler.backend.Settings;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.backend.Task;
import org.tailfold.compiler.backend.WorkerPool;
import org.tailfold.compiler.data.Box;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.runtime.Partition;
import org.tailfold.compiler.runtime.Placement;
import org.tailfold.compiler.runtime.StoredBoxes;
import org.tailfold.compiler.runtime.TaskGraph;
import org.tailfold.compiler.runtime.TaskSet;
import org.tailfold.compiler.stage.Stage;

/** A run as a graph of its phases' tasks, so that a pool can share it and a journal can record it. */
final class PhasedRun {
    /** What a pool's task writes may have to travel as one message. */
    private static final double MOST_WRITTEN_BYTES = 32 << 20;

    private static final Storage NOT_YET = new Storage.Host(Arena.global().allocate(0));

    static final String STORAGE = "storage";

    private static final String CUT = "tiles of digest ";

    private final Machine machine;
    private final Settings settings;
    private final Journal journal;
    private final long storageBytes;
    private final boolean isRecorded;
    private final boolean readsVersion1;
    private final List<Storage> storages;
    private final Map<Integer, Arena> temporaries = new HashMap<>();
    private Phases phases;

    PhasedRun(Machine machine, Formula formula, Settings settings, List<Storage> arguments, Journal journal) {
        this.machine = machine;
        this.settings = settings;
        this.journal = journal;
        this.isRecorded = !journal.equals(Journal.NONE);
        this.storageBytes = Math.max(1, journal.settle(STORAGE, Plan.storageBytes(machine, settings)));
        Optional<Phases> ofVersion1 = Version1Records.phases(journal, formula, settings, storageBytes);
        this.readsVersion1 = ofVersion1.isPresent();
        this.phases = ofVersion1.orElseGet(() -> new Phases(formula, settings, storageBytes, this::tasksOf));
        this.storages = new ArrayList<>(arguments);
        storages.addAll(Collections.nCopies(phases.arrays().size() - arguments.size(), NOT_YET));
    }

    private long tasksOf(int number, Stage stage, StageDigests digests, Executable.Work work) {
        double writtenBytes = stage.writes().stream()
                .mapToDouble(write -> (double) write.buffer().layout().denseBytes())
                .sum();
        WorkerPool pool = settings.pool();
        long wanted = (long) Math.ceil(
                pool == null
                        ? work.inUnitsOf(machine.taskWork())
                        : Math.max(pool.tasksFor(work), writtenBytes / MOST_WRITTEN_BYTES));
        return isRecorded
                ? journal.recallNumber(CUT + digests.of(stage))
                        .orElseGet(() ->
                                Version1Records.tasksThatKeepOutputs(journal, stage, digests, wanted, storageBytes))
                : wanted;
    }

    void run(Monitor monitor) {
        try {
            TaskGraph.run(
                    IntStream.range(0, phases.count())
                            .mapToObj(phase -> new PhaseTasks(phase, monitor))
                            .toList(),
                    monitor);
        } finally {
            temporaries.values().forEach(Arena::close);
        }
    }

    private boolean isTemporary(int array) {
        return phases.arrays().get(array).role() == Buffer.Role.TEMPORARY;
    }

    @SuppressWarnings("MustBeClosedChecker") // The run closes the arenas.
    private Storage allocated(int array) {
        if (isTemporary(array) && !temporaries.containsKey(array)) {
            Arena arena = Arena.ofShared();
            temporaries.put(array, arena);
            storages.set(array, new Storage.Host(arena.allocate(layout(array).denseBytes(), 64)));
        }
        return storages.get(array);
    }

    private Layout layout(int array) {
        return phases.arrays().get(array).layout();
    }

    /** A task is finished if the journal has what is wanted of it, and knows that it raises no fault. */
    private final class PhaseTasks implements TaskSet {
        private final int phase;
        private final Monitor monitor;
        private final Partition partition;
        private final List<Operand.Use> uses;
        private final Map<Integer, StoredBoxes> written = new LinkedHashMap<>();
        private final BitSet finished = new BitSet();

        PhaseTasks(int phase, Monitor monitor) {
            this.phase = phase;
            this.monitor = monitor;
            this.partition = phases.partition(phase);
            this.uses = phases.uses(phase);
            arrays(Operand.Use.WRITTEN)
                    .forEach(array -> written.put(
                            array,
                            new StoredBoxes(journal, layout(array), () -> ((Storage.Host) allocated(array)).memory())));
        }

        private IntStream arrays(Operand.Use use) {
            return IntStream.range(0, uses.size()).filter(array -> uses.get(array) == use);
        }

        @Override
        public Set<Integer> reads() {
            return arrays(Operand.Use.READ).boxed().collect(Collectors.toSet());
        }

        @Override
        public boolean resume(Set<Integer> wanted) {
            if (!isRecorded) {
                return true;
            }
            List<StoredBoxes> needed = new ArrayList<>();
            written.forEach((array, boxes) -> {
                if (!isTemporary(array) || wanted.contains(array)) {
                    needed.add(boxes);
                    boxes.restore(phases.label(array), monitor);
                    if (readsVersion1 && isTemporary(array)) {
                        boxes.restore(Version1Records.label(phases, array), monitor);
                    }
                }
            });
            String digest = phases.digest(phase);
            for (int task = 0; task < partition.count(); task++) {
                Box box = partition.box(task);
                boolean isChecked = !phases.mayFail(phase)
                        || has(checked(digest, box))
                        || (readsVersion1 && has(Version1Records.finished(phases, phase, task)));
                finished.set(task, isChecked && needed.stream().allMatch(boxes -> boxes.covers(box)));
            }
            return finished.cardinality() < partition.count();
        }

        private boolean has(String key) {
            return journal.recall(key).isPresent();
        }

        private static String checked(String digest, Box box) {
            return StoredBoxes.key("checked " + digest, box);
        }

        @Override
        public double weight() {
            return phases.work(phase).seconds(machine.facts());
        }

        @Override
        public Task first() {
            return Task.ofPhase(0);
        }

        @Override
        public @Nullable Task next(Task task, long end) {
            return task.number() + 1 < partition.count() ? Task.ofPhase(task.number() + 1) : null;
        }

        @Override
        public double share(Task task, long end) {
            return 1 / (double) partition.count();
        }

        @Override
        public @Nullable Found recall(Task task) {
            return finished.get((int) task.number()) ? Found.NOTHING : null;
        }

        @Override
        public void record(Task task, Found found) {
            if (isRecorded) {
                Map.Entry<String, Long> cut = phases.cut(phase);
                journal.settle(CUT + cut.getKey(), cut.getValue());
                Box box = partition.box(task.number());
                written.forEach((array, boxes) -> boxes.record(phases.label(array), box));
                if (phases.mayFail(phase)) {
                    journal.record(checked(phases.digest(phase), box), MemorySegment.ofArray(new byte[0]));
                }
            }
        }

        @Override
        public Placement placement() {
            written.keySet().forEach(PhasedRun.this::allocated);
            WorkerPool pool = settings.pool();
            if (pool == null
                    || (partition.count() == 1 && !pool.isWorthAsking(phases.work(phase), machine.taskWork()))) {
                return new Placement.Here((task, own) -> {
                    phases = phases.renewed();
                    phases.commands(machine, settings, phase, task.number(), storages)
                            .run(storages, own);
                    return Found.NOTHING;
                });
            }
            List<Operand> operands = IntStream.range(0, uses.size())
                    .mapToObj(array -> new Operand(storages.get(array), layout(array), uses.get(array)))
                    .toList();
            return new Placement.Pool(pool, phases.job(phase), operands);
        }

        @Override
        public void release(Set<Integer> wanted) {
            for (int array : List.copyOf(temporaries.keySet())) {
                if (uses.get(array) != Operand.Use.NONE && !wanted.contains(array)) {
                    Objects.requireNonNull(temporaries.remove(array)).close();
                }
            }
        }
    }
}
