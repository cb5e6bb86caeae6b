package org.tailfold.cli.plot;

import java.io.Serializable;
import java.util.List;
import org.tailfold.Axis;
import org.tailfold.Output;
import org.tailfold.Results;

/**
 * How a command wants its results shown.
 *
 * @param timed the indices that count samples, and the outputs that hold seconds
 * @param rate the samples in a second
 * @param undrawn the outputs to leave out of a picture
 * @param isLog whether values are drawn on a logarithmic scale
 */
public record View(List<String> timed, double rate, List<String> undrawn, boolean isLog) implements Serializable {
    public static final View PLAIN = new View(List.of(), 1, List.of(), false);

    private static final String SECONDS = " (s)";

    public View withLog(boolean log) {
        return new View(timed, rate, undrawn, log);
    }

    /** All that a batch must find the same to keep an output. The formula decides what is undrawn. */
    public List<String> settings() {
        return timed.isEmpty() && !isLog
                ? List.of()
                : List.of("rate " + (timed.isEmpty() ? "none" : rate), "log " + isLog);
    }

    public Results inSeconds(Results results) {
        return results.atRate(timed, rate);
    }

    public List<Output> inSeconds(List<Output> outputs) {
        return outputs.stream().map(output -> output.atRate(timed, rate)).toList();
    }

    boolean isTimed(Axis index) {
        return timed.contains(index.name());
    }

    String label(Axis index) {
        return index.name() + (isTimed(index) ? SECONDS : "");
    }

    String label(Output output) {
        return (output.type().isComplex() ? "|" + output.name() + "|" : output.name())
                + (timed.contains(output.name()) ? SECONDS : "");
    }
}
