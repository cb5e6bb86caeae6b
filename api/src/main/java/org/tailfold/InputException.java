package org.tailfold;

/** A binding or an output tensor is missing, unused, or of the wrong shape, type or place. */
public final class InputException extends TailfoldException {
    private static final long serialVersionUID = 1;

    InputException(Diagnosis diagnosis) {
        super(diagnosis);
    }
}
