package org.tailfold.agreement;

import java.util.Map;
import java.util.Optional;
import org.tailfold.DataException;
import org.tailfold.Engine;
import org.tailfold.Program;

/** Compares the error that ends a device's run with the reference's. */
final class Failures {
    private Failures() {}

    static Optional<DataException> of(Engine engine, Program program, Map<String, ?> bindings) {
        try {
            engine.run(program, bindings).close();
            return Optional.empty();
        } catch (DataException failure) {
            return Optional.of(failure);
        }
    }

    /** Both must fail, with one cause at one place in the formula. */
    static Optional<String> difference(Optional<DataException> expected, Optional<DataException> actual) {
        if (expected.isEmpty() || actual.isEmpty()) {
            return Optional.of(expected.isEmpty() ? "the reference raises no error" : "the device raises no error");
        }
        String wanted = summary(expected.get());
        String raised = summary(actual.get());
        return raised.equals(wanted) ? Optional.empty() : Optional.of("raises " + raised + ", not " + wanted);
    }

    /** Without the offending value, since any of the elements that fail may be the one reported. */
    private static String summary(DataException failure) {
        return "\"%s\" at %d:%d"
                .formatted(
                        failure.reason().replaceFirst("(?<=^index | is |overflow: )(-?\\d[\\d.E]*|this value)", "#"),
                        failure.line().orElse(0),
                        failure.column().orElse(0));
    }
}
