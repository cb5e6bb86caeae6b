package org.tailfold.compiler.search;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Found;
import org.tailfold.compiler.backend.Journal;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Task;
import org.tailfold.compiler.runtime.Partition;
import org.tailfold.compiler.runtime.Placement;
import org.tailfold.compiler.runtime.TaskGraph;
import org.tailfold.compiler.runtime.TaskSet;

/** A search as tasks: ranges of rows, pass after pass. They end at multiples of one length, or earlier with many hits. */
final class SearchRun implements TaskSet {
    /** A search of more than one wave gets tasks of up to this many times the usual work, which a kill may lose. */
    private static final int COARSEST_CUT = 256;

    private static final String TASK_LENGTH = "rows of a shared tile";

    /** Takes the hits of one task, row after row, and says whether to go on. */
    interface Taker {
        boolean take(long[] rows, long count);
    }

    private final Workload workload;
    private final long passes;
    private final long rows;
    private final Partition partition;
    private final Taker taker;
    private final Journal journal;
    private final Monitor monitor;
    private final Placement placement;

    /** After a shared run, any other stops where that run's tasks did, so as to find those beyond a gap. */
    SearchRun(SearchKernels kernels, Placement placement, Taker taker, Journal whole, Monitor monitor) {
        this.workload = kernels.workload();
        this.passes = kernels.sweep().passes();
        this.rows = kernels.sweep().rows();
        this.placement = placement;
        this.taker = taker;
        this.journal = whole.within(kernels.sweep().order());
        this.monitor = monitor;
        long length = placement instanceof Placement.Pool shared
                ? journal.settle(TASK_LENGTH, taskLength(shared.pool().tasksFor(kernels.work())))
                : journal.recallNumber(TASK_LENGTH).orElse(rows);
        this.partition = new Partition(List.of(passes, rows), List.of(1L, Math.clamp(length, 1, rows)));
    }

    private long taskLength(double wanted) {
        double tasks = Math.max(Math.min(wanted, TaskGraph.WAVE), wanted / COARSEST_CUT);
        return (long) Math.ceil((double) rows * (double) passes / tasks);
    }

    @Override
    public Task first() {
        return from(0, 0);
    }

    @Override
    public @Nullable Task next(Task task, long end) {
        return end < rows ? from(task.pass(), end) : task.pass() + 1 < passes ? from(task.pass() + 1, 0) : null;
    }

    private Task from(long pass, long row) {
        long length = partition.lengths().getLast();
        return new Task(
                pass * partition.countAlong(1) + row / length, pass, row, Math.min(rows, (row / length + 1) * length));
    }

    @Override
    public double share(Task task, long end) {
        return tests(task, end) / workload.tests();
    }

    private double tests(Task task, long end) {
        return workload.testsBefore(end) - workload.testsBefore(task.first());
    }

    @Override
    public @Nullable Found recall(Task task) {
        return journal.recall(key(task)).map(Found::of).orElse(null);
    }

    @Override
    public void record(Task task, Found found) {
        if (!journal.equals(Journal.NONE)) {
            journal.record(key(task), found.payload());
        }
    }

    private static String key(Task task) {
        return "pass " + task.pass() + " from " + task.first();
    }

    @Override
    public boolean take(Task task, Found found) {
        monitor.searched(tests(task, found.end()), found.count());
        return taker.take(found.rows(), found.count());
    }

    @Override
    public Placement placement() {
        return placement;
    }
}
