package org.tailfold.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import picocli.CommandLine;

/** The tailfold command's entry point. */
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        VectorModule.load();
        // Not System.out, which hides a failed write.
        PrintWriter out = new PrintWriter(new FileOutputStream(FileDescriptor.out), false, UTF_8);
        PrintWriter err = new PrintWriter(System.err, true, UTF_8);
        System.exit(Interruption.whileListening(() -> run(out, err, args)));
    }

    /** Runs one command line, and gives its exit status. */
    static int run(PrintWriter out, PrintWriter err, String... args) {
        try {
            int status = new CommandLine(new TailfoldCommand())
                    .setOut(out)
                    .setErr(err)
                    .setExpandAtFiles(false)
                    .setParameterExceptionHandler((misuse, _) -> Failures.report(misuse, err))
                    .setExecutionExceptionHandler((failure, _, _) -> Failures.report(failure, err))
                    .execute(args);
            if (out.checkError() && status == 0) {
                err.println("tailfold: cannot write to standard output");
                return Failures.OTHER;
            }
            return status;
        } catch (RuntimeException | Error failure) {
            return Failures.report(failure, err);
        } finally {
            err.flush();
        }
    }
}
