package org.tailfold.spark;

import java.io.Serializable;
import java.lang.foreign.Arena;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.files.Sources;

/** How an array that tasks read gets to an executor. */
interface Delivery extends Serializable {
    /** On the executor. The storage lives as long as both arguments. */
    Storage open(Sources sources, Arena arena);

    /** On the driver, once no task needs it. */
    default void withdraw() {}
}
