package org.tailfold;

/** A call to a device's driver or compiler failed. */
public final class DeviceFailureException extends TailfoldException {
    private static final long serialVersionUID = 1;

    DeviceFailureException(Diagnosis diagnosis) {
        super(diagnosis);
    }
}
