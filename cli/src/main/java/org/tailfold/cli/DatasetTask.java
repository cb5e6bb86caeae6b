package org.tailfold.cli;

import java.io.PrintWriter;
import java.io.Serializable;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.tailfold.DeviceFailureException;
import org.tailfold.Engine;
import org.tailfold.Program;
import org.tailfold.Results;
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
        @Nullable String out,
        @Nullable String plot,
        boolean json)
        implements Cluster.Task<DatasetTask.Outcome> {

    /** @param finished the whole file of each output that was written, even if another failed */
    record Outcome(Map<String, String> finished, String printed, Failures.@Nullable Relayed failure)
            implements Serializable {}

    @Override
    public Outcome run(Engine engine) {
        Map<String, String> finished = new HashMap<>();
        StringWriter printed = new StringWriter();
        Delivery delivery = new Delivery(out == null ? null : Path.of(out), plot == null ? null : Path.of(plot), json);
        try (Sources sources = engine.options().memoryLimit().isPresent() ? new Sources(0) : new Sources()) {
            Program program = Program.compile(formula, formulaName);
            Map<String, Object> bindings = Job.bindEach(values, sources::value);
            try (ResultFiles files = new DatasetFiles(delivery.out(), delivery.plot())
                            .create(program, ResultFiles.describe(engine, program, bindings));
                    Results results = engine.run(program, bindings, json ? Map.of() : files.targets())) {
                delivery.print(results, new PrintWriter(printed));
                files.finish(results, (output, whole) -> finished.put(output.toString(), whole.toString()));
            }
            return new Outcome(finished, printed.toString(), null);
        } catch (DeviceFailureException | CancellationException forSpark) {
            throw forSpark;
        } catch (RuntimeException | OutOfMemoryError failure) {
            return new Outcome(finished, "", new Failures.Relayed(failure));
        }
    }
}
