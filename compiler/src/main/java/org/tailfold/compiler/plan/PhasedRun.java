package org.tailfold.compiler.plan;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Found;
import org.tailfold.compiler.backend.Journal;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Operand;
import org.tailfold.compiler.backend.Settings;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.backend.Task;
import org.tailfold.compiler.backend.WorkerPool;
import org.tailfold.compiler.data.HostArray;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.runtime.HostCopies;

/**
 * A run that goes task by task, so that a pool can share it and a journal can record it. Tasks that the journal has are
 * recalled in place of being worked out.
 */
final class PhasedRun {
    private static final int MOST_TASKS = 4096;

    /** What a pool's task writes may have to travel as one message. */
    private static final double MOST_WRITTEN_BYTES = 32 << 20;

    private static final Storage NOT_YET = new Storage.Host(Arena.global().allocate(0));

    private final Machine machine;

    private final Settings settings;
    private final Journal journal;

    private final List<Storage> storages;
    private final Map<Integer, Arena> temporaries = new HashMap<>();
    private Phases phases;

    PhasedRun(Machine machine, Formula formula, Settings settings, List<Storage> arguments, Journal journal) {
        this.machine = machine;

        this.settings = settings;
        this.journal = journal;
        long storageBytes = Math.max(1, journal.settle("storage", Plan.storageBytes(machine, settings)));
        this.phases = new Phases(formula, settings, storageBytes, this::tasksOf);
        this.storages = new ArrayList<>(arguments);
        storages.addAll(Collections.nCopies(phases.arrays().size() - arguments.size(), NOT_YET));
    }

    private long tasksOf(int stage, Executable.Work work, double writtenBytes) {
        WorkerPool pool = settings.pool();
        double wanted = pool == null
                ? work.inUnitsOf(machine.taskWork())
                : Math.max(pool.tasksFor(work), writtenBytes / MOST_WRITTEN_BYTES);
        long proposed = Math.clamp((long) Math.ceil(wanted), 1, MOST_TASKS);
        return Math.clamp(journal.settle("tiles of stage " + stage, proposed), 1, MOST_TASKS);
    }

    void run(Monitor monitor) {
        double[] seconds = IntStream.range(0, phases.count())
                .mapToDouble(phase -> phases.work(phase).seconds(machine.facts()))
                .toArray();
        double total = Arrays.stream(seconds).sum();
        double done = 0;
        try {
            for (int phase = 0; phase < seconds.length; phase++) {
                double share = seconds[phase] / total;
                finish(phase, monitor.share(done, share));
                done += share;
                freeAllUnreadFrom(phase + 1);
            }
        } finally {
            temporaries.values().forEach(Arena::close);
        }
    }

    private void finish(int phase, Monitor monitor) {
        long tasks = phases.tasks(phase);
        List<Operand.Use> uses = phases.uses(phase);
        IntStream.range(0, uses.size())
                .filter(array -> uses.get(array) == Operand.Use.WRITTEN)
                .forEach(this::allocate);
        List<Task> left = new ArrayList<>();
        for (long task = 0; task < tasks; task++) {
            monitor.stopIfCancelled();
            if (!recall(phase, task)) {
                left.add(Task.ofPhase(task));
            }
        }
        AtomicLong done = new AtomicLong(tasks - left.size());
        monitor.report((double) done.get() / (double) tasks);
        WorkerPool.Taker taker = (task, _) -> {
            record(phase, task.number());
            monitor.report((double) done.incrementAndGet() / (double) tasks);
            return true;
        };
        WorkerPool pool = settings.pool();
        if (pool != null
                && !left.isEmpty()
                && (tasks > 1 || pool.isWorthAsking(phases.work(phase), machine.taskWork()))) {
            List<Operand> operands = IntStream.range(0, uses.size())
                    .mapToObj(array -> new Operand(
                            storages.get(array), phases.arrays().get(array).layout(), uses.get(array)))
                    .toList();
            try (WorkerPool.Session session = pool.open(phases.job(phase), operands)) {
                session.run(left, taker, monitor);
            }
            return;
        }
        for (Task task : left) {
            phases = phases.renewed();
            phases.commands(machine, settings, phase, task.number(), storages)
                    .run(storages, monitor.share((double) done.get() / (double) tasks, 1 / (double) tasks));
            taker.take(task, Found.NOTHING);
        }
    }

    private boolean recall(int phase, long task) {
        return journal.recall(key(phase, task)).isPresent()
                && written(phase, task).stream().allMatch(this::recall);
    }

    private void record(int phase, long task) {
        if (!journal.equals(Journal.NONE)) {
            written(phase, task).forEach(this::record);
            journal.record(key(phase, task), MemorySegment.ofArray(new byte[0]));
        }
    }

    private String key(int phase, long task) {
        return "phase " + phase + " tile " + task + " of " + phases.tasks(phase);
    }

    private List<Phases.Piece> written(int phase, long task) {
        phases = phases.renewed();
        return phases.written(phase, task);
    }

    private boolean recall(Phases.Piece piece) {
        Optional<MemorySegment> values = journal.recall(piece.name())
                .filter(payload -> payload.byteSize() == piece.layout().denseBytes());
        values.ifPresent(payload -> HostCopies.copy(packed(piece, payload), inPlace(piece)));
        return values.isPresent();
    }

    private void record(Phases.Piece piece) {
        MemorySegment values =
                MemorySegment.ofArray(new byte[(int) piece.layout().denseBytes()]);
        HostCopies.copy(inPlace(piece), packed(piece, values));
        journal.record(piece.name(), values);
    }

    private static HostArray packed(Phases.Piece piece, MemorySegment values) {
        return new HostArray(
                values, Layout.rowMajor(piece.layout().element(), piece.box().shape()));
    }

    private HostArray inPlace(Phases.Piece piece) {
        return new HostArray(((Storage.Host) storages.get(piece.array())).memory(), piece.layout());
    }

    @SuppressWarnings("MustBeClosedChecker") // The run closes the arenas.
    private void allocate(int array) {
        if (storages.get(array).equals(NOT_YET) && phases.arrays().get(array).role() == Buffer.Role.TEMPORARY) {
            Arena arena = Arena.ofShared();
            temporaries.put(array, arena);
            storages.set(
                    array,
                    new Storage.Host(
                            arena.allocate(phases.arrays().get(array).layout().denseBytes(), 64)));
        }
    }

    private void freeAllUnreadFrom(int phase) {
        for (int array : List.copyOf(temporaries.keySet())) {
            if (!phases.isReadFrom(phase, array)) {
                Objects.requireNonNull(temporaries.remove(array)).close();
            }
        }
    }
}
