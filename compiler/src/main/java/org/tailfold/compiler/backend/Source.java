package org.tailfold.compiler.backend;

import org.tailfold.compiler.data.Box;
import org.tailfold.compiler.data.HostArray;

/** An array that can be read a box at a time, and so need not fit in memory. */
public interface Source {
    /** Fills {@code into}, which is dense and has the box's shape. */
    void read(Box box, HostArray into);
}
