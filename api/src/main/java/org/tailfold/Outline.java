package org.tailfold;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.tailfold.compiler.check.RangeSources;
import org.tailfold.compiler.syntax.Script;

/** What a program's text tells of its arrays, for a caller that knows its inputs' shapes before their values. */
public final class Outline {
    private final Set<String> read;
    private final Set<String> deciding;
    private final Map<String, List<Source>> axes;

    /** An axis of an input. */
    public static final class Source {
        private final RangeSources.OfInput source;

        private Source(RangeSources.OfInput source) {
            this.source = source;
        }

        public String input() {
            return source.name();
        }

        public int axis() {
            return source.position();
        }

        /** How many the input is read with. */
        public int subscripts() {
            return source.subscripts();
        }
    }

    private Outline(Set<String> read, Set<String> deciding, Map<String, List<Source>> axes) {
        this.read = Set.copyOf(read);
        this.deciding = Set.copyOf(deciding);
        this.axes = Map.copyOf(axes);
    }

    /** The inputs, params and constants whose values it reads, unlike those that only {@code len} takes. */
    public Set<String> read() {
        return read;
    }

    /** Those of them whose values a statement's range or a {@code find} may depend on. */
    public Set<String> deciding() {
        return deciding;
    }

    /** For each output whose ranges all come from inputs, the source of each. */
    public Map<String, List<Source>> axes() {
        return axes;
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
                if (source instanceof RangeSources.OfInput input) {
                    ofInputs.add(new Source(input));
                }
            }
            if (ofInputs.size() == all.size()) {
                axes.put(output, List.copyOf(ofInputs));
            }
        }
        return new Outline(read, deciding, axes);
    }
}
