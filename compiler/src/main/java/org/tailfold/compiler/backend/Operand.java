package org.tailfold.compiler.backend;

import org.tailfold.compiler.data.HostArray;
import org.tailfold.compiler.data.Layout;

/** One of a job's arrays, in the leader's host memory. */
public record Operand(Storage storage, Layout layout, Use use) {
    /** Each task writes a box of its own. */
    public enum Use {
        NONE,
        READ,
        WRITTEN
    }

    public HostArray array() {
        return new HostArray(((Storage.Host) storage).memory(), layout);
    }
}
