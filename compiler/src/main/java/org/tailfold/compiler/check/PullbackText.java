package org.tailfold.compiler.check;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.syntax.IndexDeclaration;
import org.tailfold.compiler.syntax.Script;
import org.tailfold.compiler.syntax.Statement;

/**
 * Writes the formula that takes cotangents of a script's outputs to gradients by its inputs. The script's lines keep their
 * numbers, with every output made a {@code let}, so that an error still points to the user's text.
 */
public final class PullbackText {
    private static final String LETTER = "[\\p{L}\\p{N}\\p{M}_]";
    private static final Pattern WORD = Pattern.compile(LETTER + "+");

    /** The built-in functions that the new lines call. None is a reducer too. */
    private static final List<String> CALLED = List.of("grad", "real", "conj", "int", "round");

    private final Script script;
    private final Set<String> taken;
    private final List<String> indices = new ArrayList<>();

    /** The names of the script's functions that hide one of {@link #CALLED}, and their new ones. */
    private final Map<String, String> renamed = new HashMap<>();

    private final List<String> cotangents = new ArrayList<>();
    private final StringBuilder text = new StringBuilder();

    public PullbackText(Script script, List<String> outputs, List<String> inputs) {
        this.script = script;
        this.taken = WORD.matcher(script.text())
                .results()
                .map(MatchResult::group)
                .collect(Collectors.toCollection(HashSet::new));
        CALLED.stream().filter(script::definesFunction).forEach(name -> renamed.put(name, fresh(name)));
        writeScript();
        RangeSources sources = new RangeSources(script);
        String total = fresh("weighted");
        text.append("\nlet " + total + " = "
                + outputs.stream()
                        .map(output -> weighted(output, sources.of(output)))
                        .collect(Collectors.joining(" + ")));
        for (String input : inputs) {
            String at = subscripts(indices(rankOf(input)));
            text.append("\n" + fresh("d_" + input) + at + " = grad(" + total + ", " + input + at + ")");
        }
    }

    public String text() {
        return text.toString();
    }

    /** The new inputs, one for each output. */
    public List<String> cotangents() {
        return List.copyOf(cotangents);
    }

    private void writeScript() {
        int done = 0;
        for (Statement statement : script.statements()) {
            if (statement instanceof Statement.Assignment assignment && assignment.isOutput()) {
                int start = assignment.name().span().start();
                text.append(copied(new Span(done, start))).append("let ");
                done = start;
            }
        }
        text.append(copied(new Span(done, script.text().length())));
    }

    /** A cotangent is an input, and counts from 0 where its output may not. */
    private String weighted(String output, List<RangeSources.Source> axes) {
        String cotangent = fresh("d_" + output);
        cotangents.add(cotangent);
        List<String> places = indices(axes.size());
        List<String> values = new ArrayList<>();
        for (int axis = 0; axis < axes.size(); axis++) {
            values.add(
                    axes.get(axis) instanceof RangeSources.Written(IndexDeclaration.Range range)
                            ? valueAt(range, places.get(axis))
                            : places.get(axis));
        }
        String term = "real(conj(" + cotangent + subscripts(places) + ") * " + output + subscripts(values) + ")";
        return axes.isEmpty() ? term : "sum(" + String.join(", ", places) + ": " + term + ")";
    }

    private String valueAt(IndexDeclaration.Range range, String place) {
        String first = whole(range.firstText());
        return (first.equals("0") ? "" : first + " + ")
                + (range.step().isEmpty() ? "" : whole(range.stepText()) + " * ")
                + place;
    }

    /** A range takes whole reals that a subscript with an index would not. */
    private String whole(Span span) {
        String written = copied(span);
        return written.matches("-?\\d+") ? written : "int(round(" + written + "))";
    }

    /** A MATLAB vector may be read with one subscript and with two. */
    private int rankOf(String input) {
        return script.freeNames().stream()
                .filter(free -> free.name().equals(input))
                .flatMap(free -> free.subscriptCounts().stream())
                .reduce(0, Math::max);
    }

    private String copied(Span span) {
        return Pattern.compile("(" + LETTER + "++)(?=\\s*\\()")
                .matcher(script.text().substring(span.start(), span.end()))
                .replaceAll(call -> Matcher.quoteReplacement(renamed.getOrDefault(call.group(), call.group())));
    }

    private List<String> indices(int count) {
        while (indices.size() < count) {
            indices.add(fresh("i" + indices.size()));
        }
        return List.copyOf(indices.subList(0, count));
    }

    private static String subscripts(List<String> each) {
        return each.isEmpty() ? "" : "[" + String.join(", ", each) + "]";
    }

    private String fresh(String wish) {
        String name = wish;
        for (int number = 2; !taken.add(name); number++) {
            name = wish + "_" + number;
        }
        return name;
    }
}
