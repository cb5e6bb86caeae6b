package org.tailfold;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.tailfold.compiler.check.RangeSources;
import org.tailfold.compiler.syntax.Script;

/**
 * What a program's text tells of its arrays, for a caller that knows its inputs' shapes before their values.
 *
 * @param read the inputs, params and constants whose values it reads, unlike those that only {@code len} takes
 * @param deciding those of them whose values a statement's range or a {@code find} may depend on
 * @param axes for each output whose ranges all come from inputs, the source of each
 */
public record Outline(Set<String> read, Set<String> deciding, Map<String, List<Source>> axes) {
    /** An axis of an input, which is read with so many subscripts. */
    public record Source(String input, int axis, int subscripts) {}

    public Outline {
        read = Set.copyOf(read);
        deciding = Set.copyOf(deciding);
        axes = Map.copyOf(axes);
    }

    static Outline of(Script script) {
        Set<String> read = new HashSet<>(script.paramNames());
        script.freeNames().stream()
                .filter(free -> !free.subscriptCounts().isEmpty())
                .forEach(free -> read.add(free.name()));
        RangeSources ranges = new RangeSources(script);
        Set<String> deciding = new HashSet<>(ranges.deciding());
        deciding.retainAll(read);
        Map<String, List<Source>> axes = new HashMap<>();
        for (String output : script.outputNames()) {
            List<RangeSources.Source> all = ranges.of(output);
            List<Source> ofInputs = new ArrayList<>();
            for (RangeSources.Source source : all) {
                if (source instanceof RangeSources.OfInput(String name, int position, int subscripts)) {
                    ofInputs.add(new Source(name, position, subscripts));
                }
            }
            if (ofInputs.size() == all.size()) {
                axes.put(output, List.copyOf(ofInputs));
            }
        }
        return new Outline(read, deciding, axes);
    }
}
