package org.tailfold.simulator;

/** Something that a kernel must not do, though a card might let it pass. */
public final class KernelFault extends IllegalStateException {
    private static final long serialVersionUID = 1;

    KernelFault(String message) {
        super(message);
    }

    KernelFault(int thread, String deed) {
        this("thread " + thread + " " + deed);
    }

    KernelFault(String place, KernelFault cause) {
        super(place + ": " + cause.getMessage(), cause);
    }
}
