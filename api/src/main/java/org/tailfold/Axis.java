package org.tailfold;

import java.util.Objects;
import org.tailfold.compiler.formula.Definition;

/** One axis of an output: position {@code p} holds the index value {@code start + p * step}. */
public final class Axis {
    private final String name;
    private final long start;
    private final long step;
    private final long length;

    Axis(Definition.Axis axis) {
        this(axis.index().name(), axis.start(), axis.step(), axis.count());
    }

    Axis(String name, long start, long step, long length) {
        this.name = name;
        this.start = start;
        this.step = step;
        this.length = length;
    }

    /** The index's name in the formula; for a {@code find}, {@code row} or {@code column}. */
    public String name() {
        return name;
    }

    public long start() {
        return start;
    }

    public long step() {
        return step;
    }

    public long length() {
        return length;
    }

    /** The index value at a position. */
    public long valueAt(long position) {
        return start + Objects.checkIndex(position, length) * step;
    }

    @Override
    public String toString() {
        return name + " in " + start + "..<" + (start + length * step) + (step == 1 ? "" : " by " + step);
    }
}
