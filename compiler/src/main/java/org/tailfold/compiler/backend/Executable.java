package org.tailfold.compiler.backend;

import java.util.List;

/** A planned formula. It may run many times, and on several threads at once. */
public interface Executable {
    /** Returns when the outputs are complete. After an exception, nothing touches the arguments any more. */
    void run(Arguments arguments, Monitor monitor);

    /**
     * The median seconds that one run takes on the device, over runs that cycle through the arguments. On a GPU all
     * arguments must be resident, and the host's share of a launch is left out.
     */
    double time(List<Arguments> rotation);

    /** The plan and its reasons, for people. */
    String explain();

    /** The kernels' text. */
    String source();

    Work work();

    /** Inputs by {@link Input#number}, and outputs in the formula's order. */
    record Arguments(List<Storage> inputs, List<Storage> outputs) {}

    /** An estimate of the bytes read and written, and of the instructions, counted per lane. */
    record Work(double bytes, double operations) {}
}
