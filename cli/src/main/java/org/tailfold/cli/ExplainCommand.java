package org.tailfold.cli;

import java.io.PrintWriter;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.tailfold.Engine;
import org.tailfold.Plan;
import org.tailfold.files.Sources;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "explain",
        description = "Prints how a formula would be computed, and why, without running it.",
        customSynopsis = "tailfold explain (FILE.fold | -e TEXT) NAME=VALUE... [OPTION...]",
        footer = "  tailfold explain examples/columns.fold M=matrix.npy --device cuda --source")
final class ExplainCommand implements Runnable {
    @Spec
    private CommandSpec command = CommandSpec.create();

    @Mixin
    private FormulaArguments formula = new FormulaArguments();

    @Option(names = "--passes", description = "Print the program after each of the compiler's passes too.")
    private boolean passes;

    @Option(names = "--source", description = "Print the kernels too.")
    private boolean source;

    @Mixin
    private EngineOptions options = new EngineOptions();

    @SuppressWarnings("UnusedVariable") // Lets "explain" replace "run" in a command line.
    @Option(names = "--out", paramLabel = "PATH", description = "Accepted as in run; nothing is written.")
    private @Nullable Path path;

    @SuppressWarnings("UnusedVariable")
    @Option(names = "--overwrite", description = "Accepted as in run.")
    private boolean overwrite;

    @SuppressWarnings("UnusedVariable")
    @Option(names = "--plot", paramLabel = "PATH.png", description = "Accepted as in run; nothing is drawn.")
    private @Nullable Path plot;

    @SuppressWarnings("UnusedVariable")
    @Option(names = "--log", description = "Accepted as in run.")
    private boolean isLog;

    @SuppressWarnings("UnusedVariable")
    @Option(names = "--checkpoint", paramLabel = "FILE", description = "Accepted as in run; the file is not touched.")
    private @Nullable Path checkpoint;

    @SuppressWarnings("UnusedVariable")
    @Option(names = "--spark", paramLabel = "MASTER", description = "Accepted as in run; the plan is this machine's.")
    private @Nullable String master;

    @Override
    public void run() {
        Job job = formula.job().first();
        try (Sources sources = options.openSources();
                Engine engine = options.openEngine()) {
            Plan plan = sources.guard(() -> engine.plan(job.program(), job.bind(sources)));
            PrintWriter out = command.commandLine().getOut();
            out.println(plan.explain().stripTrailing());
            if (passes) {
                out.println();
                out.println(plan.passes().stripTrailing());
            }
            if (source) {
                out.println();
                out.println(plan.source().stripTrailing());
            }
        }
    }
}
