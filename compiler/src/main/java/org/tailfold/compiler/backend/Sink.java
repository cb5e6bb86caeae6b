package org.tailfold.compiler.backend;

import org.tailfold.compiler.data.Box;
import org.tailfold.compiler.data.HostArray;

/** An array that is written a box at a time, each element once. */
public interface Sink {
    /** Takes {@code values}, which is dense, has the box's shape, and is valid only during the call. */
    void write(Box box, HostArray values);
}
