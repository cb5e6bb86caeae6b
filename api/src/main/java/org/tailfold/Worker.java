package org.tailfold;

import java.time.Duration;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One task on a thread of its own, with a stack that is large enough for the compiler's recursion. */
final class Worker<T> {
    /** Only the pages that are touched cost memory. */
    private static final long STACK_BYTES = 512L << 20;

    private final Thread thread;
    private @Nullable T value;
    private @Nullable Throwable failure;

    private Worker(Supplier<T> task) {
        this.thread = new Thread(null, () -> perform(task), "tailfold-run", STACK_BYTES);
        thread.setDaemon(true);
    }

    static <T> Worker<T> start(Supplier<T> task) {
        Worker<T> worker = new Worker<>(task);
        worker.thread.start();
        return worker;
    }

    /** Runs the task to its end. */
    static <T> T call(Supplier<T> task, Runnable onInterrupt) {
        Worker<T> worker = start(task);
        worker.awaitEnd(onInterrupt);
        return worker.value();
    }

    private void perform(Supplier<T> task) {
        try {
            value = task.get();
        } catch (RuntimeException | Error e) {
            failure = e;
        }
    }

    boolean isDone() {
        return !thread.isAlive();
    }

    boolean await(Duration timeout) throws InterruptedException {
        return thread.join(timeout);
    }

    /** Returns only once the task has ended, since it uses the caller's memory. An interrupt stays set. */
    void awaitEnd(Runnable onInterrupt) {
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
                onInterrupt.run();
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    boolean succeeded() {
        return failure == null;
    }

    /** What the task, which has ended, gave or threw. */
    T value() {
        return switch (failure) {
            case null -> Objects.requireNonNull(value);
            case Error error -> throw error;
            default -> throw (RuntimeException) failure;
        };
    }
}
