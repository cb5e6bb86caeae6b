package org.tailfold.cli;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.tailfold.Program;
import org.tailfold.cli.batch.Dataset;
import org.tailfold.files.FileException;
import org.tailfold.files.Sources;

/**
 * A batch whose datasets are a cluster's tasks. The driver records each output and puts it in place as soon as it is
 * finished, and reports the datasets in their order.
 */
final class ClusterBatch {
    private final Job common;
    private final BatchRun.Shared shared;
    private final Map<String, Runnable> reports = new HashMap<>();
    private final Deque<Dataset> unreported = new ArrayDeque<>();

    ClusterBatch(Job common, BatchRun.Shared shared) {
        this.common = common;
        this.shared = shared;
    }

    void run(List<Dataset> datasets, Cluster cluster) {
        Map<String, Dataset> sent = new LinkedHashMap<>();
        for (Dataset dataset : datasets) {
            unreported.add(dataset);
            if (dataset.refusal() == null) {
                sent.put(dataset.name(), dataset);
            } else {
                end(dataset, "", dataset.refusal());
            }
        }
        try {
            cluster.forEach(
                    sent.values().stream().map(this::task).toList(),
                    (task, outcome) -> receive(Objects.requireNonNull(sent.get(task.name())), outcome));
        } finally {
            unreported.stream()
                    .map(dataset -> reports.get(dataset.name()))
                    .filter(Objects::nonNull)
                    .forEach(Runnable::run);
            // Tasks that were lost or cancelled leave files, and the last may run until Spark has stopped.
            cluster.close();
            shared.batch().removeLeftovers(datasets);
        }
    }

    private DatasetTask task(Dataset dataset) {
        Map<String, String> values = new LinkedHashMap<>(common.values());
        values.putAll(dataset.sources());
        values.replaceAll((_, value) -> Sources.absolute(value));
        DatasetFiles files = new DatasetFiles(shared.delivery(), dataset.name());
        Program program = common.program();
        return new DatasetTask(
                dataset.name(),
                program.text(),
                program.sourceName(),
                values,
                common.rule(),
                absolute(files.out()),
                absolute(files.plot()),
                shared.delivery().json(),
                shared.delivery().overwrite(),
                shared.delivery().view());
    }

    private static @Nullable String absolute(@Nullable Path path) {
        return path == null ? null : path.toAbsolutePath().toString();
    }

    private void receive(Dataset dataset, DatasetTask.Outcome outcome) {
        try {
            outcome.finished()
                    .forEach((output, whole) -> shared.batch().commit(dataset, Path.of(output), Path.of(whole)));
        } catch (FileException fault) {
            end(dataset, "", fault);
            return;
        }
        end(dataset, outcome.printed(), outcome.failure());
    }

    private void end(Dataset dataset, String printed, @Nullable Throwable failure) {
        reports.put(dataset.name(), () -> {
            if (failure == null) {
                shared.report().print(dataset, out -> out.print(printed));
            }
            shared.report().ended(dataset, Optional.ofNullable(failure));
        });
        while (!unreported.isEmpty()
                && reports.containsKey(unreported.getFirst().name())) {
            Objects.requireNonNull(reports.remove(unreported.removeFirst().name()))
                    .run();
        }
    }
}
