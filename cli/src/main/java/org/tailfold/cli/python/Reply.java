package org.tailfold.cli.python;

import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.tailfold.Outline;
import org.tailfold.Output;
import org.tailfold.Program;
import org.tailfold.Pullback;
import org.tailfold.cli.Failures;
import org.tailfold.cli.Json;

/** What Python is told, as JSON objects. A list's own text is an array of JSON. */
final class Reply {
    /** The request has to go another way. */
    static final String LATER = "{}";

    static final String OVERLAP = "{\"overlap\": true}";
    static final String OUT_OF_MEMORY = "{\"error\": \"out of memory\", \"is_input\": true}";

    private Reply() {}

    static String failure(Throwable failure) {
        Failures.printTraceIfAsked(failure, new PrintWriter(System.err, true, StandardCharsets.UTF_8));
        return failure instanceof InternalError
                        && String.valueOf(failure.getMessage()).contains("unsafe memory access")
                ? error("an array's memory cannot be reached, as when a mapped file has shrunk", true)
                : error(Failures.message(failure), Failures.status(failure) == Failures.FAULT);
    }

    private static String error(String message, boolean isInput) {
        return "{\"error\": " + Json.quote(message) + ", \"is_input\": " + isInput + "}";
    }

    static String names(Program program) {
        return "{\"inputs\": " + quoted(Stream.concat(program.inputs().stream(), program.params().stream()))
                + ", \"outputs\": " + quoted(program.outputs().stream()) + "}";
    }

    static String outline(Outline outline) {
        List<List<Object>> axes = outline.axes().entrySet().stream()
                .map(output -> List.<Object>of(
                        Json.quote(output.getKey()),
                        output.getValue().stream()
                                .map(source -> List.of(Json.quote(source.input()), source.axis(), source.subscripts()))
                                .toList()))
                .toList();
        return "{\"read\": " + quoted(outline.read().stream()) + ", \"deciding\": "
                + quoted(outline.deciding().stream()) + ", \"axes\": " + axes + "}";
    }

    static String pullback(Pullback pullback) {
        return "{\"text\": " + Json.quote(pullback.program().text()) + ", \"source\": "
                + Json.quote(pullback.program().sourceName()) + ", \"cotangents\": "
                + quoted(pullback.cotangents().stream()) + "}";
    }

    static String outputs(List<Output> outputs) {
        return "{\"outputs\": " + outputs.stream().map(Reply::of).toList() + "}";
    }

    /** Its name, type and shape, and the name, start and step of each axis. A find's axes only count. */
    private static List<Object> of(Output output) {
        return List.of(
                Json.quote(output.name()),
                Json.quote(output.type().name()),
                Arrays.toString(output.shape()),
                output.axes().stream()
                        .filter(_ -> output.columns().isEmpty())
                        .map(axis -> List.of(Json.quote(axis.name()), axis.start(), axis.step()))
                        .toList());
    }

    static String progress(String line) {
        return "{\"progress\": " + Json.quote(line) + "}";
    }

    static String text(String text) {
        return "{\"text\": " + Json.quote(text) + "}";
    }

    static String pointer(long address) {
        return "{\"pointer\": " + address + "}";
    }

    private static List<String> quoted(Stream<String> names) {
        return names.map(Json::quote).toList();
    }
}
