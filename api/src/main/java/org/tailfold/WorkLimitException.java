package org.tailfold;

/** A call would pass the engine's {@linkplain Options#withWorkLimit work limit}. The engine stays usable. */
public final class WorkLimitException extends TailfoldException {
    private static final long serialVersionUID = 1;

    WorkLimitException(Diagnosis diagnosis) {
        super(diagnosis);
    }
}
