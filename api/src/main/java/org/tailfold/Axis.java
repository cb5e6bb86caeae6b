package org.tailfold;

import java.util.Objects;
import java.util.OptionalDouble;
import org.tailfold.compiler.formula.Definition;

/** One axis of an output: position {@code p} holds the index value {@code start + p * step}. */
public final class Axis {
    private final String name;
    private final long start;
    private final long step;
    private final long length;
    private final OptionalDouble rate;

    Axis(Definition.Axis axis) {
        this(axis.index().name(), axis.start(), axis.step(), axis.count());
    }

    Axis(String name, long start, long step, long length) {
        this(name, start, step, length, OptionalDouble.empty());
    }

    private Axis(String name, long start, long step, long length, OptionalDouble rate) {
        this.name = name;
        this.start = start;
        this.step = step;
        this.length = length;
        this.rate = rate;
    }

    Axis atRate(double perSecond) {
        return new Axis(name, start, step, length, OptionalDouble.of(perSecond));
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

    /** The index values in a second, if {@link Output#atRate} gave them. */
    public OptionalDouble rate() {
        return rate;
    }

    /** What a position stands for: a {@code Double} of seconds if there is a {@link #rate}, else its index value as a {@code Long}. */
    public Number coordinateAt(long position) {
        if (rate.isPresent()) {
            return (double) valueAt(position) / rate.getAsDouble();
        }
        return valueAt(position);
    }

    @Override
    public String toString() {
        return name + " in " + start + "..<" + (start + length * step) + (step == 1 ? "" : " by " + step);
    }
}
