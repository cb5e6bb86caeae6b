package org.tailfold.cli;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;

/** Turns Ctrl-C and SIGTERM into an interrupt, so that a command stops its work and removes its partial output. */
final class Interruption {
    private static final int SECONDS_TO_CLEAN_UP = 10;

    private Interruption() {}

    /** Runs a command on this thread, and gives its exit status. */
    static int whileListening(IntSupplier command) {
        Thread commandThread = Thread.currentThread();
        CompletableFuture<Integer> status = new CompletableFuture<>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (!status.isDone()) {
                commandThread.interrupt();
                Runtime.getRuntime()
                        .halt(status.completeOnTimeout(Failures.OTHER, SECONDS_TO_CLEAN_UP, TimeUnit.SECONDS)
                                .join());
            }
        }));
        status.complete(command.getAsInt());
        return status.join();
    }

    /** For long loops that never wait. */
    static void check() {
        if (Thread.currentThread().isInterrupted()) {
            throw new CancellationException();
        }
    }
}
