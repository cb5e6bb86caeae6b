package org.tailfold.cli;

import java.io.PrintWriter;
import java.util.Arrays;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** {@code {"A1": {"dtype": "f32", "shape": [3], "values": [...]}}}, a chunk at a time. A complex value is {@code [re, im]}. */
public final class Json {
    private static final int CHUNK = 4096;
    private static final Pattern ESCAPED = Pattern.compile("[\\p{Cntrl}\"\\\\]");

    private Json() {}

    static void print(Results results, PrintWriter out) {
        String separator = "";
        out.print('{');
        for (String name : results.names()) {
            Tensor tensor = results.get(name);
            // A name holds nothing that JSON escapes.
            out.print(separator + '"' + name + "\": {\"dtype\": \"" + tensor.type() + "\", \"shape\": "
                    + Arrays.toString(tensor.shape()) + ", \"values\": [");
            printValues(tensor.reshape(tensor.size()), out);
            out.print("]}");
            separator = ",\n ";
        }
        out.println('}');
    }

    public static String quote(String text) {
        return '"'
                + ESCAPED.matcher(text)
                        .replaceAll(match ->
                                "\\\\u%04x".formatted((int) match.group().charAt(0)))
                + '"';
    }

    private static void printValues(Tensor flat, PrintWriter out) {
        for (long from = 0; from < flat.size() && !out.checkError(); from += CHUNK) {
            Interruption.check();
            StringJoiner chunk = new StringJoiner(", ", from == 0 ? "" : ", ", "");
            Tensor values = flat.slice(0, from, Math.min(flat.size(), from + CHUNK));
            if (values.type().isComplex()) {
                NumberText.pairs(values, (real, imag) -> "[" + value(real) + ", " + value(imag) + "]")
                        .forEach(chunk::add);
            } else {
                NumberText.of(values).forEach(text -> chunk.add(value(text)));
            }
            out.print(chunk);
        }
    }

    private static String value(String text) {
        return text.equals("NaN") || text.endsWith("Infinity") ? '"' + text + '"' : text;
    }
}
