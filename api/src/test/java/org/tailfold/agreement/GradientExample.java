package org.tailfold.agreement;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.tailfold.Program;

/**
 * A term and a derivative of it, in parts, so that it can be written with {@code grad} and without.
 *
 * @param statements those that the term reads
 * @param axes the term's own indices, with their ranges
 * @param variables one, or two for a second derivative
 */
record GradientExample(
        Precision precision,
        GradientInputs.Data data,
        Map<String, Object> bindings,
        List<String> statements,
        List<String> axes,
        String term,
        List<Variable> variables,
        Spelling spelling) {
    static final String TERM = "term";
    static final String GRADIENT = "gradient";
    static final String VARIABLE = "variable";
    static final String OTHER = "other";
    static final String RATE = "rate";

    /** @param axes the indices that it adds to the gradient, with their ranges */
    record Variable(String read, List<String> axes) {}

    enum Spelling {
        INLINE,
        THROUGH_A_LET,
        /** The term is an output too. */
        WITH_ITS_VALUE,
        /** For a second derivative: the first is summed with weights, as in a Hessian times a vector. */
        ALONG_A_VECTOR
    }

    /** The relative error that is allowed for one operation: that of a sum. */
    double unit() {
        return precision.sum;
    }

    /** Besides the term, it defines each variable at each point of the gradient. */
    String plain() {
        List<String> lines = new ArrayList<>(statements);
        lines.add("let " + head(TERM, axes) + term);
        lines.add(head(VARIABLE, gradientAxes()) + variables.getLast().read());
        Variable first = variables.getFirst();
        if (spelling == Spelling.ALONG_A_VECTOR) {
            lines.add("let " + head(RATE, first.axes()) + rate());
            lines.add("let " + head(OTHER, first.axes()) + first.read());
        } else if (variables.size() > 1) {
            lines.add("let " + head(OTHER, gradientAxes()) + first.read());
        }
        return String.join("\n", lines);
    }

    /** All of the formula but the statement that holds {@code grad}. */
    String preamble() {
        List<String> lines = new ArrayList<>(statements);
        if (isNamed()) {
            lines.add((spelling == Spelling.WITH_ITS_VALUE ? "" : "let ") + head(TERM, axes) + term);
        }
        return lines.stream().map(line -> line + "\n").collect(Collectors.joining());
    }

    String text() {
        String body = isNamed() ? TERM + (axes.isEmpty() ? "" : names(axes).toString()) : term;
        body = "grad(" + body + ", " + variables.getFirst().read() + ")";
        if (spelling == Spelling.ALONG_A_VECTOR) {
            body = "sum(" + String.join(", ", variables.getFirst().axes()) + ": " + body + " * " + rate() + ")";
        }
        // The variable's subscripts give the ranges that span its axes.
        List<String> inferred = gradientAxes().stream()
                .map(axis -> axis.replaceFirst(" in 0..<len.*", ""))
                .toList();
        return preamble()
                + head(GRADIENT, inferred)
                + (variables.size() > 1
                        ? "grad(" + body + ", " + variables.getLast().read() + ")"
                        : body);
    }

    /** Those that a formula uses. */
    Map<String, Object> bindingsOf(String text) {
        Map<String, Object> used = new LinkedHashMap<>(bindings);
        used.keySet().retainAll(Program.compile(text).inputs());
        return used;
    }

    /** With other statements and, on the last line, another term. */
    GradientExample with(List<String> lines) {
        return new GradientExample(
                precision,
                data,
                bindings,
                lines.subList(0, lines.size() - 1),
                axes,
                lines.getLast(),
                variables,
                spelling);
    }

    private boolean isNamed() {
        return spelling == Spelling.THROUGH_A_LET || spelling == Spelling.WITH_ITS_VALUE;
    }

    private String rate() {
        return "(((" + String.join(" + ", names(variables.getFirst().axes())) + ") % 5 - 1.5) / 2)";
    }

    private List<String> gradientAxes() {
        return Stream.concat(
                        axes.stream(),
                        variables.stream()
                                .skip(spelling == Spelling.ALONG_A_VECTOR ? 1 : 0)
                                .flatMap(variable -> variable.axes().stream()))
                .toList();
    }

    private static List<String> names(List<String> axes) {
        return axes.stream().map(axis -> axis.split(" ", 2)[0]).toList();
    }

    static String head(String name, List<String> axes) {
        return name + (axes.isEmpty() ? "" : axes.toString()) + " = ";
    }

    @Override
    public String toString() {
        return new Example(text() + "\n# " + precision + " " + data, bindingsOf(text()), Map.of()).toString();
    }
}
