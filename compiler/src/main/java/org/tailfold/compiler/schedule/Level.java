package org.tailfold.compiler.schedule;

/** What runs the values of one part of an axis. */
public enum Level {
    /** The groups of a launch: a GPU's blocks, or the tasks that CPU threads take. */
    GRID,
    /** The threads of a GPU's block. */
    THREADS,
    /** A CPU's lane loop, which becomes vectors. */
    LANES,
    /** Written out in one thread, so that all values are live at once and share their loads. */
    REGISTERS,
    /** A loop. */
    SERIAL,
    /** A loop over the terms whose operands are in shared memory together. */
    STAGED,
    /** A loop that is written out. */
    UNROLLED,
    /** The terms that a warp's tensor cores take at once. */
    TENSOR_CORES;

    public Part of(long size) {
        return new Part(this, size);
    }

    /** As many values as it takes to cover the axis. */
    public Part rest() {
        return new Part(this, 0);
    }
}
