package org.tailfold.cli;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.tailfold.Engine;
import org.tailfold.Program;
import org.tailfold.cli.batch.Batch;
import org.tailfold.cli.batch.Dataset;
import org.tailfold.cli.batch.Pipeline;
import org.tailfold.cli.batch.SpareResults;
import org.tailfold.cli.batch.Template;
import org.tailfold.cli.plot.View;
import org.tailfold.files.Sources;

/** Runs a job once for each dataset that its {@code {name}} matches, on one engine or on a cluster. */
final class BatchRun {
    /** Changes with the values of {@code rand} and {@code randn}, so that no batch keeps outputs of other ones. */
    private static final String RANDOM_NUMBERS = "random numbers 2";

    /** What the datasets have in common. */
    record Shared(
            Batch batch,
            Engine engine,
            Program program,
            InputRule rule,
            Sources sources,
            Map<String, Object> bindings,
            Delivery delivery,
            BatchReport report,
            SpareResults spare) {}

    private BatchRun() {}

    /** @param master Spark's, if its executors are to run the datasets */
    static void perform(
            Job job,
            EngineOptions options,
            @Nullable String master,
            Delivery delivery,
            PrintWriter out,
            PrintWriter err) {
        Batch batch = new Batch(job.patterns(), templates(delivery));
        Job common = job.withoutPatterns();
        try (Sources sources = options.openSources();
                Cluster cluster = master == null ? null : options.connect(master);
                Engine engine = cluster == null ? options.openEngine() : cluster.engine()) {
            Map<String, Object> bindings = common.bind(sources);
            List<Dataset> datasets =
                    batch.datasets(settings(common, engine, delivery.view()), sources.files(), job.formulaFiles());
            batch.removeLeftovers(datasets);
            // JSON holds every dataset's values, so none can be left out.
            List<Dataset> toDo = datasets.stream()
                    .filter(dataset -> delivery.json() || !batch.isDone(dataset))
                    .toList();
            new DatasetFiles(delivery, datasets.getFirst().name()).checkFormats(job.program());
            try (BatchReport report = new BatchReport(datasets.size(), toDo.size(), delivery, out, err);
                    SpareResults spare = new SpareResults()) {
                Shared shared = new Shared(
                        batch, engine, job.program(), job.rule(), sources, bindings, delivery, report, spare);
                if (cluster == null) {
                    long memory = engine.options()
                            .memoryLimit()
                            .orElse(Runtime.getRuntime().maxMemory());
                    Pipeline.run(
                            toDo,
                            Pipeline.width(memory, batch.mostInputBytes()),
                            dataset -> new DatasetRun(dataset, shared),
                            report::ended);
                } else {
                    new ClusterBatch(common, shared).run(toDo, cluster);
                }
                report.requireNoFailures();
            }
        }
    }

    private static List<Template> templates(Delivery delivery) {
        for (Path file : delivery.files()) {
            if (!Template.isIn(file.toString())) {
                throw new BadArgument("every dataset of the batch would write " + file + "; put {name} in that path");
            }
        }
        return delivery.files().stream().map(Path::toString).map(Template::new).toList();
    }

    /** Not the device, the threads or the memory: any choice of those keeps the promises of the math mode. */
    private static List<String> settings(Job common, Engine engine, View view) {
        List<String> settings = new ArrayList<>(
                List.of(common.program().text(), engine.options().math().name()));
        if (common.program().isRandom()) {
            settings.add(RANDOM_NUMBERS);
        }
        new TreeMap<>(common.values()).forEach((name, value) -> settings.add(name + "=" + value));
        settings.addAll(view.settings());
        return settings;
    }
}
