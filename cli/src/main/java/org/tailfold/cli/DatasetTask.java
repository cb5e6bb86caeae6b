package org.tailfold.cli;

import java.io.File;
import java.io.PrintWriter;
import java.io.Serializable;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.tailfold.DeviceFailureException;
import org.tailfold.Engine;
import org.tailfold.MemoryException;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.cli.plot.View;
import org.tailfold.files.Sources;

/**
 * One dataset of a batch, for an executor, which reads and writes the files itself. Its paths are absolute. It leaves
 * its outputs hidden, so an attempt that is lost or repeated harms nothing.
 */
record DatasetTask(
        String name,
        String formula,
        String formulaName,
        Map<String, String> values,
        InputRule rule,
        @Nullable String out,
        @Nullable String plot,
        boolean json,
        boolean overwrite,
        View view)
        implements Cluster.Task<DatasetTask.Outcome> {

    /** @param finished the whole file of each output that was written, even if another failed */
    record Outcome(Map<String, String> finished, String printed, Failures.@Nullable Relayed failure)
            implements Serializable {}

    /** An executor's tasks share its memory limit. One that lacks memory is tried again alone. */
    private static final ReadWriteLock MEMORY = new ReentrantReadWriteLock(true);

    @Override
    public Outcome run(Engine engine) {
        Map<String, String> finished = new HashMap<>();
        try {
            try {
                return new Outcome(finished, compute(engine, MEMORY.readLock(), finished), null);
            } catch (MemoryException _) {
                return new Outcome(finished, compute(engine, MEMORY.writeLock(), finished), null);
            }
        } catch (DeviceFailureException | CancellationException forSpark) {
            finished.values().forEach(whole -> new File(whole).delete());
            throw forSpark;
        } catch (RuntimeException | OutOfMemoryError failure) {
            return new Outcome(finished, "", new Failures.Relayed(failure));
        }
    }

    /** Gives what the results print as. */
    private String compute(Engine engine, Lock turn, Map<String, String> finished) {
        Delivery delivery = new Delivery(
                out == null ? null : Path.of(out), plot == null ? null : Path.of(plot), json, overwrite, view);
        turn.lock();
        try (Sources sources = engine.options().memoryLimit().isPresent() ? new Sources(0) : new Sources()) {
            Program program = Program.compile(formula, formulaName);
            Map<String, Object> bindings = Job.bindEach(values, sources::value, rule);
            try (ResultFiles files = new DatasetFiles(delivery.out(), delivery.plot(), overwrite, view)
                            .create(program, sources.guard(() -> ResultFiles.describe(engine, program, bindings)));
                    Results results =
                            sources.guard(() -> engine.run(program, bindings, json ? Map.of() : files.targets()))) {
                StringWriter printed = new StringWriter();
                delivery.print(results, new PrintWriter(printed));
                files.finish(results, (output, whole) -> finished.put(output.toString(), whole.toString()));
                return printed.toString();
            }
        } finally {
            turn.unlock();
        }
    }
}
