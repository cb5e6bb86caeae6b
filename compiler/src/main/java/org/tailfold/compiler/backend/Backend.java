package org.tailfold.compiler.backend;

import java.util.Optional;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Search;

/** One open device. Safe to share between threads. Failures are {@code Problem}s. */
public interface Backend extends AutoCloseable {
    DeviceFacts facts();

    /** Plans a formula. Kernels are compiled when they first run, so this is cheap enough for {@code explain}. */
    Executable prepare(Formula formula, Settings settings);

    /** Plans a {@code find}, as cheaply. The settings have no outputs. */
    Searcher prepare(Search search, Settings settings);

    /** The device's part in running tasks; empty if it does not work in tasks. */
    default Optional<WorkerPool.Member> asMember() {
        return Optional.empty();
    }

    /** The device's own memory; empty if it works in the host's. */
    Optional<DeviceHeap> heap();

    @Override
    void close();
}
