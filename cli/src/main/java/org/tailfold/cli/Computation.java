package org.tailfold.cli;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.Engine;
import org.tailfold.Output;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Run;
import org.tailfold.Tensor;
import org.tailfold.cli.batch.Template;
import org.tailfold.cli.plot.View;
import org.tailfold.files.Sources;
import org.tailfold.files.format.PartialFile;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Runs a job and delivers its results, by the options that every command that computes takes. */
final class Computation {
    /** Set by the launcher, since Java cannot tell whether standard error is a terminal. */
    private static final boolean ON_TERMINAL = Boolean.getBoolean("tailfold.terminal");

    @Spec
    private CommandSpec command = CommandSpec.create();

    @Option(
            names = "--out",
            paramLabel = "PATH",
            description = "Write the results, whole or not at all: .npy (one output), .npz, .mat, .h5 or .csv."
                    + " In a batch, the path holds {name}.")
    private @Nullable Path path;

    @Option(
            names = "--overwrite",
            description = "Let --out replace another program's .mat, .npz or .h5 file, though it holds arrays that"
                    + " this run does not write.")
    private boolean overwrite;

    @Option(
            names = "--plot",
            paramLabel = "PATH.png",
            description = "Draw the results: lines for vectors, and heat maps for two or three axes.")
    private @Nullable Path plot;

    @Option(names = "--log", description = "Draw the values on a logarithmic scale, without those at or below 0.")
    private boolean isLog;

    @Option(names = "--json", description = "Print every value as JSON, in place of the short table.")
    private boolean json;

    @Option(
            names = "--checkpoint",
            paramLabel = "FILE",
            description = "Record finished tiles in this file, and resume from it. It stays after the run.")
    private @Nullable Path checkpoint;

    @Option(
            names = "--spark",
            paramLabel = "MASTER",
            description = "Run on Apache Spark, such as spark://host:7077. The device is then each executor's.")
    private @Nullable String master;

    @Mixin
    private EngineOptions options = new EngineOptions();

    void perform(Job job) {
        perform(job, View.PLAIN);
    }

    void perform(Job job, View view) {
        if (isLog && plot == null) {
            throw new BadArgument("--log sets the scale of a picture, so it needs --plot");
        }
        Delivery delivery = new Delivery(path, plot, json, overwrite, view.withLog(isLog));
        if (!job.patterns().isEmpty()) {
            if (checkpoint != null) {
                throw new BadArgument("a batch takes no --checkpoint: run it again, and it skips what is done");
            }

            BatchRun.perform(
                    job,
                    options,
                    master,
                    delivery,
                    command.commandLine().getOut(),
                    command.commandLine().getErr());
            return;
        }
        for (Path file : delivery.files()) {
            if (Template.isIn(file.toString())) {
                throw new BadArgument(file + " holds {name}, but no source does, so there is no batch");
            }
        }
        try (Sources sources = options.openSources()) {
            if (master == null) {
                try (Engine engine = options.openEngine()) {
                    performOnce(job, delivery, engine, job.bind(sources), sources);
                }
            } else {
                try (Cluster cluster = options.connect(master)) {
                    performOnce(
                            job,
                            delivery,
                            cluster.engine(),
                            Job.bindEach(job.values(), text -> cluster.value(sources, text), job.rule()),
                            sources);
                }
            }
        }
    }

    private void performOnce(Job job, Delivery delivery, Engine engine, Map<String, Object> bindings, Sources sources) {
        List<Path> inputs = Stream.concat(job.formulaFiles().stream(), sources.files().stream())
                .toList();
        if (checkpoint != null) {
            delivery.requireFitForCheckpoint(checkpoint, inputs);
        }
        List<Output> outputs = delivery.files().isEmpty()
                ? null
                : sources.guard(() -> ResultFiles.describe(engine, job.program(), bindings));
        PartialFile.removeAbandoned(delivery.files());
        // The commit unmaps the file's own tensors, so results that are printed too must be in memory.
        try (ResultFiles files =
                        ResultFiles.create(path, plot, overwrite, delivery.view(), job.program(), outputs, inputs);
                Results results = sources.guard(
                        () -> compute(engine, job.program(), bindings, json ? Map.of() : files.targets()))) {
            files.commit(results);
            delivery.print(results, command.commandLine().getOut());
        }
    }

    private Results compute(Engine engine, Program program, Map<String, Object> bindings, Map<String, Tensor> targets) {
        if (!ON_TERMINAL) {
            return checkpoint == null
                    ? engine.run(program, bindings, targets)
                    : engine.run(program, bindings, targets, checkpoint);
        }
        try (Run run = checkpoint == null
                ? engine.start(program, bindings, targets)
                : engine.start(program, bindings, targets, checkpoint)) {
            return ProgressLine.follow(run, command.commandLine().getErr());
        }
    }
}
