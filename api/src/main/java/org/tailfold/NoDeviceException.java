package org.tailfold;

/** The device, or a library that it needs, is missing or unfit. */
public final class NoDeviceException extends TailfoldException {
    private static final long serialVersionUID = 1;

    NoDeviceException(Diagnosis diagnosis) {
        super(diagnosis);
    }
}
