package org.tailfold;

/** A value is at fault: a read outside an array, an integer overflow, a division by zero. */
public final class DataException extends TailfoldException {
    private static final long serialVersionUID = 1;

    DataException(Diagnosis diagnosis) {
        super(diagnosis);
    }
}
