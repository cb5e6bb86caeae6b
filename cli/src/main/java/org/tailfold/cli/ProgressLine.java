package org.tailfold.cli;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CancellationException;
import org.tailfold.Results;
import org.tailfold.Run;

/** One line of a terminal that shows how far a long run is, and then where it ran. */
final class ProgressLine {
    private static final Duration QUIET_START = Duration.ofSeconds(1);
    private static final Duration REFRESH = Duration.ofMillis(200);
    private static final String CLEAR_LINE = "\r\033[K";
    private static final int WIDTH = 30;

    private ProgressLine() {}

    static Results follow(Run run, PrintWriter terminal) {
        long start = System.nanoTime();
        try {
            for (Duration wait = QUIET_START; !run.await(wait); wait = REFRESH) {
                terminal.print(CLEAR_LINE + render(run.progress(), secondsSince(start)));
                terminal.flush();
            }
        } catch (InterruptedException interrupt) {
            throw new CancellationException();
        } finally {
            terminal.print(CLEAR_LINE);
        }
        Results results = run.results();
        terminal.printf(Locale.ROOT, "Computed on %s in %.2f s.%n", results.device(), secondsSince(start));
        return results;
    }

    static String render(double share, double seconds) {
        int filled = (int) (share * WIDTH);
        String left = share > 0 ? ", " + clock(seconds * (1 - share) / share) + " left" : "";
        return "[" + "#".repeat(filled) + " ".repeat(WIDTH - filled) + "] " + (int) (share * 100) + "%  "
                + clock(seconds) + left;
    }

    private static String clock(double seconds) {
        long whole = Math.round(seconds);
        return String.format(Locale.ROOT, "%d:%02d:%02d", whole / 3600, whole / 60 % 60, whole % 60);
    }

    private static double secondsSince(long start) {
        return (System.nanoTime() - start) / 1e9;
    }
}
