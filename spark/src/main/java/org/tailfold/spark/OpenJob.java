package org.tailfold.spark;

import java.lang.foreign.Arena;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import org.tailfold.Engine;
import org.tailfold.compiler.backend.Closing;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.backend.Task;
import org.tailfold.compiler.runtime.RemoteWorker;
import org.tailfold.compiler.runtime.TaskResult;
import org.tailfold.files.Sources;
import org.tailfold.tasks.TaskInterface;

/**
 * What an executor keeps between the tasks of a job: its arrays, plans and tables. No message says that a job has
 * ended, so one that is idle is closed when another begins, or after a while.
 */
final class OpenJob {
    private static final long IDLE_SECONDS = 30;

    /** It also guards each job's counts of tasks. */
    private static final Map<UUID, OpenJob> OPEN = new HashMap<>();

    private final TaskWork work;
    private final Sources sources;

    @SuppressWarnings("MustBeClosedChecker") // The job closes it.
    private final Arena arena = Arena.ofShared();

    private final Map<Integer, Storage> read = new HashMap<>();
    private final Map<Engine, Deque<RemoteWorker>> idleHands = new ConcurrentHashMap<>();
    private int running;
    private long finished;

    private OpenJob(TaskWork work) {
        this.work = work;
        // Under a limit, decoded inputs go to temporary files.
        this.sources = work.recipe().memoryLimit() == 0 ? new Sources() : new Sources(0);
    }

    static TaskResult run(TaskWork work, Engine engine, Task task, Monitor monitor) {
        OpenJob job = enter(work);
        try {
            return job.runOn(engine, task, monitor);
        } finally {
            job.leave();
        }
    }

    private static OpenJob enter(TaskWork work) {
        synchronized (OPEN) {
            if (!OPEN.containsKey(work.id())) {
                List.copyOf(OPEN.values()).forEach(other -> other.closeIfIdleSince(other.finished));
            }
            OpenJob job = OPEN.computeIfAbsent(work.id(), _ -> new OpenJob(work));
            job.running++;
            return job;
        }
    }

    private void leave() {
        synchronized (OPEN) {
            running--;
            long now = ++finished;
            CompletableFuture.delayedExecutor(IDLE_SECONDS, TimeUnit.SECONDS).execute(() -> closeIfIdleSince(now));
        }
    }

    private void closeIfIdleSince(long then) {
        synchronized (OPEN) {
            if (running == 0 && finished == then && OPEN.remove(work.id(), this)) {
                try (sources;
                        arena) {
                    Closing.all(
                            idleHands.values().stream().flatMap(Deque::stream).toList(), RemoteWorker::close);
                }
            }
        }
    }

    private TaskResult runOn(Engine engine, Task task, Monitor monitor) {
        Deque<RemoteWorker> idle = idleHands.computeIfAbsent(engine, _ -> new ConcurrentLinkedDeque<>());
        RemoteWorker spare = idle.poll();
        RemoteWorker worker = spare != null
                ? spare
                : new RemoteWorker(TaskInterface.get().memberOf(engine), work.unpack(), work.operands(), arrays());
        try {
            TaskResult result = worker.run(task, monitor);
            idle.push(worker);
            return result;
        } catch (RuntimeException | Error failure) {
            try (worker) {
                throw failure;
            }
        }
    }

    private synchronized Map<Integer, Storage> arrays() {
        work.read().forEach((number, delivery) -> read.computeIfAbsent(number, _ -> delivery.open(sources, arena)));
        return Map.copyOf(read);
    }
}
