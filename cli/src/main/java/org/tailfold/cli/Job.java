package org.tailfold.cli;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.tailfold.Program;
import org.tailfold.files.FileException;
import org.tailfold.files.Sources;

/** A program, its bindings as the user typed them, and the file that it came from, if any. */
record Job(Program program, Map<String, String> values, List<Path> formulaFiles) {
    Map<String, Object> bind(Sources sources) {
        Map<String, Object> bindings = new LinkedHashMap<>();
        values.forEach((name, value) -> {
            try {
                bindings.put(name, sources.value(value));
            } catch (FileException fault) {
                throw new BadArgument("binding " + name + ": " + fault.getMessage(), fault);
            }
        });
        return bindings;
    }
}
