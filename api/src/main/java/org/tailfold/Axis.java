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
        this.name = axis.index().name();
        this.start = axis.start();
        this.step = axis.step();
        this.length = axis.count();
    }

    /** The index's name in the formula. */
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
