package org.tailfold.compiler.search;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Found;
import org.tailfold.compiler.backend.Journal;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Task;
import org.tailfold.compiler.backend.WorkerPool;

/** Takes a search through its tasks: recalls those that a journal has, records the others, and passes the hits on. */
final class SearchRun {
    /** The tasks that a pool is given at a time. */
    private static final int WAVE = 4096;

    /** A search of more than one wave gets tasks of up to this many times the usual work, which a kill may lose. */
    private static final int COARSEST_CUT = 256;

    private static final String TASK_LENGTH = "rows of a shared tile";

    /** Takes the hits of one task, row after row, and says whether to go on. */
    interface Taker {
        boolean take(long[] rows, long count);
    }

    private final SearchKernels kernels;
    private final long passes;
    private final long rows;
    private final Taker taker;
    private final Journal journal;
    private final Monitor monitor;
    private double testsDone;

    SearchRun(SearchKernels kernels, Taker taker, Journal journal, Monitor monitor) {
        this.kernels = kernels;
        this.passes = kernels.sweep().passes();
        this.rows = kernels.sweep().rows();
        this.taker = taker;
        this.journal = journal.within(kernels.sweep().order());
        this.monitor = monitor;
    }

    /** After a shared run, it stops where that run's tasks did, so as to find those beyond a gap. */
    void alone(Prober prober) {
        long length = journal.recall(TASK_LENGTH).isPresent() ? settledLength(rows) : rows;
        for (long pass = 0; pass < passes; pass++) {
            for (long first = 0; first < rows; ) {
                Found found = recall(pass, first);
                if (found == null) {
                    found = prober.search(pass, first, endOfTask(first, length), monitor);
                    record(pass, first, found);
                }
                if (!passOn(first, found)) {
                    return;
                }
                first = found.end();
            }
        }
    }

    /** Tasks end at multiples of one length, so a later run finds those that were recorded out of turn. */
    void shared(WorkerPool pool, WorkerPool.Session session) {
        long length = settledLength(taskLength(pool));
        List<Task> wave = new ArrayList<>();
        for (long pass = 0; pass < passes; pass++) {
            for (long first = 0; first < rows; ) {
                Found found = recall(pass, first);
                long end = found != null ? found.end() : endOfTask(first, length);
                if (found == null) {
                    wave.add(new Task(pass * Math.ceilDiv(rows, length) + first / length, pass, first, end));
                } else if (!passOn(first, found)) {
                    return;
                }
                if (wave.size() == WAVE && !finish(wave, session)) {
                    return;
                }
                first = end;
            }
        }
        finish(wave, session);
    }

    private long settledLength(long proposed) {
        return Math.clamp(journal.settle(TASK_LENGTH, proposed), 1, rows);
    }

    private long endOfTask(long row, long length) {
        return Math.min(rows, (row / length + 1) * length);
    }

    private long taskLength(WorkerPool pool) {
        double wanted = pool.tasksFor(kernels.work());
        double tasks = Math.max(Math.min(wanted, WAVE), wanted / COARSEST_CUT);
        return (long) Math.ceil((double) rows * (double) passes / tasks);
    }

    /** Empties the wave, and says whether to go on. */
    private boolean finish(List<Task> wave, WorkerPool.Session session) {
        while (!wave.isEmpty()) {
            List<Task> tasks = List.copyOf(wave);
            wave.clear();
            WorkerPool.Taker each = (task, found) -> {
                record(task.pass(), task.first(), found);
                if (found.end() < task.end()) {
                    wave.add(task.from(found.end()));
                }
                return passOn(task.first(), found);
            };
            if (!session.run(tasks, each, monitor)) {
                return false;
            }
        }
        return true;
    }

    private @Nullable Found recall(long pass, long first) {
        return journal.recall(key(pass, first)).map(Found::of).orElse(null);
    }

    private void record(long pass, long first, Found found) {
        if (!journal.equals(Journal.NONE)) {
            journal.record(key(pass, first), found.payload());
        }
    }

    private static String key(long pass, long first) {
        return "pass " + pass + " from " + first;
    }

    private boolean passOn(long first, Found found) {
        Workload workload = kernels.workload();
        double tests = workload.testsBefore(found.end()) - workload.testsBefore(first);
        testsDone += tests;
        monitor.searched(tests, found.count());
        monitor.report(testsDone / workload.tests());
        return taker.take(found.rows(), found.count());
    }
}
