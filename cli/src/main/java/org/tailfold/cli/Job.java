package org.tailfold.cli;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.tailfold.Program;
import org.tailfold.cli.batch.Batch;
import org.tailfold.cli.batch.Template;
import org.tailfold.files.FileException;
import org.tailfold.files.Sources;

/** A program, its bindings as the user typed them, and the file that it came from, if any. */
record Job(Program program, Map<String, String> values, List<Path> formulaFiles, InputRule rule) {
    Job(Program program, Map<String, String> values, List<Path> formulaFiles) {
        this(program, values, formulaFiles, InputRule.NONE);
    }

    Map<String, Object> bind(Sources sources) {
        return bindEach(values, sources::value, rule);
    }

    static Map<String, Object> bindEach(Map<String, String> values, Function<String, Object> reader, InputRule rule) {
        Map<String, Object> bindings = new LinkedHashMap<>();
        values.forEach((name, value) -> {
            try {
                bindings.put(name, rule.fit(name, value, reader.apply(value)));
            } catch (FileException fault) {
                throw new BadArgument(
                        rule.label(name) + ": " + fault.getMessage() + Template.remarkOnBraces(value), fault);
            }
        });
        return bindings;
    }

    /** The values with {@code {name}} in them, which make the job a batch. */
    Map<String, String> patterns() {
        Map<String, String> patterns = new LinkedHashMap<>(values);
        patterns.values().removeIf(value -> !Template.isIn(value));
        return patterns;
    }

    Job withoutPatterns() {
        Map<String, String> others = new LinkedHashMap<>(values);
        others.values().removeIf(Template::isIn);
        return new Job(program, others, formulaFiles, rule);
    }

    /** This job, or if it is a batch, its first dataset. */
    Job first() {
        if (patterns().isEmpty()) {
            return this;
        }
        Map<String, String> first = new LinkedHashMap<>(values);
        first.putAll(new Batch(patterns(), List.of()).firstSources());
        return new Job(program, first, formulaFiles, rule);
    }
}
