package org.tailfold.cli;

import java.io.PrintWriter;
import java.io.StringWriter;

/** What a command printed, and its exit status. */
record Outcome(int status, String out, String err) {
    /** Runs a command line in this JVM. */
    static Outcome of(String... args) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.run(new PrintWriter(out), new PrintWriter(err), args);
        return new Outcome(status, out.toString(), err.toString());
    }

    static Outcome success(String out) {
        return new Outcome(0, out, "");
    }
}
