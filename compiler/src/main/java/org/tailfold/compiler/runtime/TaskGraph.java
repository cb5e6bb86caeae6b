package org.tailfold.compiler.runtime;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Found;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Task;
import org.tailfold.compiler.backend.WorkerPool;

/**
 * Runs sets of tasks, each of which reads only what earlier ones write. A task is recalled from the journal, or else run
 * here or on a pool and recorded. Work that only finished tasks depend on is skipped.
 */
public final class TaskGraph implements AutoCloseable {
    /** The tasks that a pool is given at a time. */
    public static final int WAVE = 4096;

    private final TaskSet tasks;
    private final Placement placement;
    private final Monitor monitor;
    private final List<Task> wave = new ArrayList<>();
    private WorkerPool.@Nullable Session session;
    private double done;

    private TaskGraph(TaskSet tasks, Monitor monitor) {
        this.tasks = tasks;
        this.placement = tasks.placement();
        this.monitor = monitor;
    }

    public static void run(List<? extends TaskSet> sets, Monitor monitor) {
        record Node(TaskSet tasks, boolean isLeft, Set<Integer> wantedLater) {}
        Deque<Node> nodes = new ArrayDeque<>();
        Set<Integer> wanted = new HashSet<>();
        for (TaskSet tasks : sets.reversed()) {
            monitor.stopIfCancelled();
            nodes.push(new Node(tasks, tasks.resume(wanted), Set.copyOf(wanted)));
            if (nodes.getFirst().isLeft) {
                wanted.addAll(tasks.reads());
            }
        }
        double total = sets.stream().mapToDouble(TaskSet::weight).sum();
        double done = 0;
        for (Node node : nodes) {
            double share = node.tasks.weight() / total;
            if (node.isLeft) {
                try (TaskGraph runner = new TaskGraph(node.tasks, monitor.share(done, share))) {
                    runner.finish();
                }
            } else {
                monitor.report(done + share);
            }
            done += share;
            node.tasks.release(node.wantedLater);
        }
    }

    private void finish() {
        for (Task task = tasks.first(); task != null; ) {
            monitor.stopIfCancelled();
            Found found = tasks.recall(task);
            if (found == null && placement instanceof Placement.Here here) {
                found = here.worker().run(task, monitor.share(done, tasks.share(task, task.end())));
                tasks.record(task, found);
            }
            if (found == null) {
                wave.add(task);
            }
            if (found == null ? wave.size() == WAVE && !runWave() : !take(task, found)) {
                return;
            }
            task = tasks.next(task, found == null ? task.end() : found.end());
        }
        runWave();
    }

    /** Empties the wave, and says whether to go on. What a task leaves undone goes into the next. */
    private boolean runWave() {
        while (!wave.isEmpty()) {
            if (session == null) {
                Placement.Pool shared = (Placement.Pool) placement;
                session = shared.pool().open(shared.job(), shared.operands());
            }
            List<Task> given = List.copyOf(wave);
            wave.clear();
            WorkerPool.Taker taker = (task, found) -> {
                tasks.record(task, found);
                if (found.end() < task.end()) {
                    wave.add(task.from(found.end()));
                }
                return take(task, found);
            };
            if (!session.run(given, taker, monitor)) {
                return false;
            }
        }
        return true;
    }

    private boolean take(Task task, Found found) {
        boolean goesOn = tasks.take(task, found);
        done += tasks.share(task, found.end());
        monitor.report(Math.min(1, done));
        return goesOn;
    }

    @Override
    public void close() {
        if (session != null) {
            session.close();
        }
    }
}
