package org.tailfold;

/** The arrays do not fit in the engine's memory limit, or in the device. The engine stays usable. */
public final class MemoryException extends TailfoldException {
    private static final long serialVersionUID = 1;

    MemoryException(Diagnosis diagnosis) {
        super(diagnosis);
    }
}
