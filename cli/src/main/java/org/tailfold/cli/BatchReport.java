package org.tailfold.cli;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.tailfold.cli.ProgressLine.Sample;
import org.tailfold.cli.batch.Dataset;

/** What a batch prints: results on stdout, and its progress and failures on stderr. */
final class BatchReport implements AutoCloseable {
    private static final Duration BETWEEN_LINES = Duration.ofSeconds(2);

    /** Some datasets failed, and have been listed. */
    static final class Failed extends RuntimeException {
        private static final long serialVersionUID = 1;

        final int status;

        Failed(int status) {
            this.status = status;
        }
    }

    private final int skipped;
    private final int toDo;
    private final Delivery delivery;
    private final PrintWriter out;
    private final PrintWriter err;
    private final long start = System.nanoTime();

    /** A fault of the formula would otherwise be listed for every dataset. */
    private final Map<String, List<String>> failedByCause = new LinkedHashMap<>();

    private Duration lastLine = Duration.ZERO;
    private int computed;
    private int failed;
    private int status = Failures.FAULT;
    private boolean hasPrinted;

    BatchReport(int datasets, int toDo, Delivery delivery, PrintWriter out, PrintWriter err) {
        this.skipped = datasets - toDo;
        this.toDo = toDo;
        this.delivery = delivery;
        this.out = out;
        this.err = err;
        err.println("Datasets: " + datasets + " found, " + toDo + " to do.");
    }

    /** @param results prints them as {@link Delivery#print} does */
    void print(Dataset dataset, Consumer<PrintWriter> results) {
        if (delivery.json()) {
            out.print((hasPrinted ? "," : "{") + Json.quote(dataset.name()) + ":\n");
        } else if (delivery.printsTable()) {
            out.println((hasPrinted ? "\n" : "") + "==> " + dataset.name() + " <==");
        }
        results.accept(out);
        out.flush();
        hasPrinted = true;
    }

    void ended(Dataset dataset, Optional<Throwable> failure) {
        if (failure.isEmpty()) {
            computed++;
        } else {
            failed++;
            Failures.printTraceIfAsked(failure.get(), err);
            status = Failures.status(failure.get()) == Failures.FAULT ? status : Failures.OTHER;
            failedByCause
                    .computeIfAbsent(Failures.message(failure.get()), _ -> new ArrayList<>())
                    .add(dataset.name());
        }
        int ended = computed + failed;
        Duration now = Duration.ofNanos(System.nanoTime() - start);
        if (ended < toDo && now.minus(lastLine).compareTo(BETWEEN_LINES) >= 0) {
            lastLine = now;
            Sample latest = new Sample(now.toMillis() / 1e3, (double) ended / toDo, 0, 0);
            err.println(ProgressLine.render(new Sample(0, 0, 0, 0), latest, latest.seconds()) + "; " + ended + " of "
                    + toDo + (failed > 0 ? ", " + failed + " failed" : ""));
        }
    }

    void requireNoFailures() {
        if (failed > 0) {
            throw new Failed(status);
        }
    }

    /** Sums up a batch that was cancelled too. */
    @Override
    public void close() {
        if (delivery.json()) {
            out.println(hasPrinted ? "}" : "{}");
        }
        err.println("Datasets: " + computed + " computed, " + skipped + " already done, " + failed + " failed"
                + (failed > 0 ? ":" : "."));
        failedByCause.forEach((cause, names) -> err.print((String.join(", ", names) + ": " + cause).indent(2)));
    }
}
