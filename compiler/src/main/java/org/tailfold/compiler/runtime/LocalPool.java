package org.tailfold.compiler.runtime;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Closing;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Found;
import org.tailfold.compiler.backend.Job;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Operand;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.backend.Task;
import org.tailfold.compiler.backend.Worker;
import org.tailfold.compiler.backend.WorkerPool;
import org.tailfold.compiler.formula.DeepStack;

/**
 * Devices of this machine, each with a thread. A task's number decides its device, in proportion to
 * their peaks: taking turns by the clock would change the bits between runs.
 */
public final class LocalPool implements WorkerPool {
    private final List<Member> members;

    public LocalPool(List<Member> members) {
        this.members = List.copyOf(members);
    }

    @Override
    public String name() {
        return members.stream().map(member -> member.facts().name()).collect(Collectors.joining(","));
    }

    /** The fastest device's: smaller tasks would waste more of its time than a slow device could add. */
    @Override
    public Executable.Work taskWork() {
        return members.stream()
                .map(Member::taskWork)
                .max(Comparator.comparingDouble(Executable.Work::operations))
                .orElseThrow();
    }

    /** With its bits reversed, a number lies in [0, 1), and any run of numbers is spread evenly. */
    private int memberFor(Task task) {
        double[] peaks = members.stream()
                .mapToDouble(member -> member.facts().operationsPerSecond())
                .toArray();
        double place = (double) (Long.reverse(task.number()) >>> 11)
                * 0x1p-53
                * Arrays.stream(peaks).sum();
        int member = 0;
        while (member < peaks.length - 1 && place >= peaks[member]) {
            place -= peaks[member++];
        }
        return member;
    }

    @Override
    public Session open(Job job, List<Operand> operands) {
        return new LocalSession(job, operands.stream().map(Operand::storage).toList());
    }

    private final class LocalSession implements Session {
        private final Job job;
        private final List<Storage> storages;
        private final Map<Integer, Worker> workers = new ConcurrentHashMap<>();
        private volatile boolean isStopped;
        private @Nullable Throwable failure;

        LocalSession(Job job, List<Storage> storages) {
            this.job = job;
            this.storages = storages;
        }

        @Override
        public boolean run(List<Task> tasks, Taker taker, Monitor monitor) {
            Monitor untilStopped = Monitor.cancelledIf(() -> isStopped || monitor.isCancelled());
            List<CompletableFuture<Void>> threads = new ArrayList<>();
            tasks.stream()
                    .collect(Collectors.groupingBy(LocalPool.this::memberFor))
                    .forEach((member, own) -> threads.add(CompletableFuture.runAsync(
                            () -> work(member, own, taker, untilStopped),
                            Thread.ofPlatform().daemon().name("tailfold-pool-" + member)::start)));
            threads.forEach(CompletableFuture::join);
            if (failure != null) {
                DeepStack.await(CompletableFuture.failedFuture(failure));
            }
            return !isStopped;
        }

        private void work(int member, List<Task> tasks, Taker taker, Monitor monitor) {
            try {
                for (Task task : tasks) {
                    monitor.stopIfCancelled();
                    Worker worker = workers.get(member);
                    if (worker == null) {
                        worker = members.get(member).join(job, storages);
                        workers.put(member, worker);
                    }
                    Found found = worker.run(task, monitor);
                    synchronized (this) {
                        isStopped = isStopped || !taker.take(task, found);
                    }
                }
            } catch (RuntimeException | Error thrown) {
                stop(thrown);
            }
        }

        /** What follows the first stop is only its echo. */
        private synchronized void stop(Throwable cause) {
            if (!isStopped) {
                failure = cause;
                isStopped = true;
            }
        }

        @Override
        public void close() {
            Closing.all(workers.values(), Worker::close);
        }
    }
}
