package org.tailfold.cli;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.tailfold.Output;
import org.tailfold.Results;
import org.tailfold.Tensor;
import org.tailfold.cli.batch.Dataset;
import org.tailfold.cli.batch.Pipeline;
import org.tailfold.cli.batch.ReadAhead;
import org.tailfold.files.Sources;

/** One dataset's way through a batch. */
final class DatasetRun implements Pipeline.Steps {
    /** Smaller results get pages that the allocator has used before, and would not repay the plan for given outputs. */
    private static final long SMALLEST_REUSED = 16 << 20;

    private final Dataset dataset;
    private final BatchRun.Shared shared;
    private final Sources sources;
    private final Map<String, Object> bindings;
    private final List<Tensor> inputs = new ArrayList<>();

    /** The bytes that its inputs may hold in memory, and as many for its results. */
    private final long room;

    private Map<String, Tensor> targets = Map.of();
    private @Nullable ResultFiles files;
    private @Nullable Results results;

    /** The outputs, if their memory is worth passing from one dataset to the next. */
    private List<Output> reusable = List.of();

    /** The earlier results whose tensors it computes into. */
    private @Nullable Results reused;

    DatasetRun(Dataset dataset, BatchRun.Shared shared) {
        var limit = shared.engine().options().memoryLimit();
        this.dataset = dataset;
        this.shared = shared;
        this.room = limit.orElse(Runtime.getRuntime().maxMemory()) / (2L * Pipeline.MOST_IN_FLIGHT);
        // Under a limit, decoded inputs go to temporary files, as in a single run.
        this.sources = new Sources(limit.isPresent() ? 0 : room);
        this.bindings = new HashMap<>(shared.bindings());
    }

    @Override
    public void read() {
        if (dataset.refusal() != null) {
            throw dataset.refusal();
        }
        bindings.putAll(Job.bindEach(dataset.sources(), this::input, shared.rule()));
        List<Output> outputs = guard(() -> {
            ReadAhead.load(inputs, room);
            return ResultFiles.describe(shared.engine(), shared.program(), bindings);
        });
        files = new DatasetFiles(shared.delivery(), dataset.name()).create(shared.program(), outputs);
        if (outputs != null) {
            // A sum of longs could overflow.
            double bytes = outputs.stream().mapToDouble(Output::bytes).sum();
            // Results that fit are computed in memory, which leaves the cost of the file's pages to the writer.
            if (bytes <= room) {
                reusable = bytes < SMALLEST_REUSED ? List.of() : outputs;
            } else if (!shared.delivery().json()) {
                targets = files.targets();
            }
        }
    }

    private Tensor input(String source) {
        inputs.add(sources.array(source));
        return inputs.getLast();
    }

    @Override
    public void compute() {
        Results spare = shared.spare().take(reused == null ? reusable : List.of());
        if (spare != null) {
            reused = spare;
            targets = spare.names().stream().collect(Collectors.toMap(name -> name, spare::get));
        }
        results = guard(() -> shared.engine().run(shared.program(), bindings, targets));
    }

    private <T extends @Nullable Object> T guard(Supplier<T> use) {
        return shared.sources().guard(() -> sources.guard(use));
    }

    @Override
    public void write() {
        Results computed = Objects.requireNonNull(results);
        Objects.requireNonNull(files)
                .finish(computed, (output, whole) -> shared.batch().commit(dataset, output, whole));
    }

    @Override
    public void report() {
        shared.report().print(dataset, out -> shared.delivery().print(Objects.requireNonNull(results), out));
    }

    @Override
    public void close() {
        ResultFiles created = files;
        try (sources;
                created) {
            Results owner = reused != null ? reused : results;
            if (owner != null && reusable.isEmpty()) {
                owner.close();
            } else if (owner != null) {
                shared.spare().keep(owner);
            }
        }
    }
}
