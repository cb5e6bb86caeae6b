package org.tailfold.cli.batch;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.tailfold.Output;
import org.tailfold.Results;
import org.tailfold.Tensor;

/**
 * The results of a dataset that has ended, for the next to overwrite: fresh pages can cost more than computing their
 * values. It keeps one set, which every dataset takes or frees, so it crowds none out of the memory.
 */
public final class SpareResults implements AutoCloseable {
    private final AtomicReference<@Nullable Results> spare = new AtomicReference<>();

    /** Takes over results that own their tensors. */
    public void keep(Results results) {
        free(spare.getAndSet(results));
    }

    /** Results with the types and shapes of these outputs, which the caller then owns. Any others are freed. */
    public @Nullable Results take(List<Output> outputs) {
        Results results = spare.getAndSet(null);
        if (results != null && !outputs.isEmpty() && outputs.stream().allMatch(output -> fits(results, output))) {
            return results;
        }
        free(results);
        return null;
    }

    @Override
    public void close() {
        free(spare.getAndSet(null));
    }

    private static boolean fits(Results results, Output output) {
        Tensor tensor = results.get(output.name());
        return tensor.type() == output.type() && Arrays.equals(tensor.shape(), output.shape());
    }

    private static void free(@Nullable Results results) {
        if (results != null) {
            results.close();
        }
    }
}
