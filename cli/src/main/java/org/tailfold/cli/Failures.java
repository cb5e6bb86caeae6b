package org.tailfold.cli;

import java.io.PrintWriter;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.tailfold.DeviceFailureException;
import org.tailfold.TailfoldException;
import org.tailfold.files.FileException;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The message and the exit status of each failure. */
final class Failures {
    /** The formula, an option or an input is at fault, or a result is too large. */
    static final int FAULT = 2;

    static final int OTHER = 1;

    private static final String DEBUG = "TAILFOLD_DEBUG";

    private Failures() {}

    static int report(Throwable failure, PrintWriter err) {
        if (System.getenv(DEBUG) != null) {
            failure.printStackTrace(err);
        }
        // An interrupt also surfaces as a closed channel.
        if (failure instanceof CancellationException || Thread.currentThread().isInterrupted()) {
            return say(err, "cancelled", OTHER);
        }
        return switch (failure) {
            case ParameterException misuse -> reportMisuse(misuse, err);
            case DeviceFailureException _ -> say(err, failure.getMessage(), OTHER);
            case TailfoldException located
            when located.line().isPresent() -> {
                err.println(located.getMessage());
                yield FAULT;
            }
            case TailfoldException _, FileException _, BadArgument _ -> say(err, failure.getMessage(), FAULT);
            case OutOfMemoryError _ -> say(err, "out of memory: " + failure.getMessage(), FAULT);
            default -> say(err, "internal error: " + failure + " (set " + DEBUG + "=1 to see where)", OTHER);
        };
    }

    private static int reportMisuse(ParameterException misuse, PrintWriter err) {
        say(err, misuse.getMessage(), FAULT);
        UnmatchedArgumentException.printSuggestions(misuse, err);
        Set<String> commands = misuse.getCommandLine().getSubcommands().keySet();
        if (!commands.isEmpty()) {
            err.println("The commands are " + String.join(", ", commands) + ".");
        }
        err.println("See '" + misuse.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
        return FAULT;
    }

    private static int say(PrintWriter err, @Nullable String message, int status) {
        err.println("tailfold: " + message);
        return status;
    }
}
