package org.tailfold;

import java.util.Objects;
import org.tailfold.compiler.error.Place;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.error.Report;

/** Turns the compiler's problems into the public exceptions. */
record Diagnosis(String message, String reason, int line, int column) {
    static final int NOWHERE = 0;

    /** For a problem that no formula caused. */
    static TailfoldException exceptionFor(Problem problem) {
        return exceptionFor(problem, "", "");
    }

    static TailfoldException exceptionFor(Problem problem, String sourceName, String text) {
        Place place = problem.span().map(span -> Place.of(text, span.start())).orElse(null);
        Diagnosis diagnosis = new Diagnosis(
                Report.render(problem, sourceName, text),
                Objects.requireNonNull(problem.getMessage()),
                place == null ? NOWHERE : place.line(),
                place == null ? NOWHERE : place.column());
        TailfoldException exception = switch (problem.kind()) {
            case FORMULA -> new FormulaException(diagnosis);
            case INPUT -> new InputException(diagnosis);
            case DATA -> new DataException(diagnosis);
            case GUARD -> throw new IllegalStateException("a fast plan had no plain one to fall back on", problem);
            case NO_DEVICE -> new NoDeviceException(diagnosis);
            case DEVICE_FAILURE -> new DeviceFailureException(diagnosis);
            case MEMORY -> new MemoryException(diagnosis);
            case WORK -> new WorkLimitException(diagnosis);
        };
        exception.initCause(problem);
        return exception;
    }
}
