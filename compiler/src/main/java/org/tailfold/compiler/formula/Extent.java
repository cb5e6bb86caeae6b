package org.tailfold.compiler.formula;

/** The values that may subscript one axis of an array: position p holds {@code start + p * step}. */
public record Extent(long start, long step, long count) {
    public static Extent of(Array array, int axis) {
        return switch (array) {
            case Input input -> new Extent(0, 1, input.layout().shape().get(axis));
            case Definition definition -> of(definition.axes().get(axis));
            case Earlier earlier -> of(earlier.axes().get(axis));
        };
    }

    private static Extent of(Definition.Axis axis) {
        return new Extent(axis.start(), axis.step(), axis.count());
    }

    /** Throws {@link ArithmeticException} if i64 cannot count the values. The step is at least 1. */
    public static Extent between(long first, long bound, boolean includesBound, long step) {
        if (bound < first || (bound == first && !includesBound)) {
            return new Extent(first, step, 0);
        }
        long steps = Long.divideUnsigned(bound - first - (includesBound ? 0 : 1), step);
        if (steps < 0) {
            throw new ArithmeticException("long overflow");
        }
        return new Extent(first, step, Math.incrementExact(steps));
    }

    /** Meaningless if the extent is empty. */
    public long last() {
        return start + (count - 1) * step;
    }

    public boolean contains(long value) {
        return count > 0 && value >= start && value <= last() && Long.remainderUnsigned(value - start, step) == 0;
    }

    public boolean hasSameValuesAs(Extent other) {
        return count == other.count && (count == 0 || (start == other.start && last() == other.last()));
    }

    /** As a formula writes it. */
    @Override
    public String toString() {
        return count == 0 ? "empty" : start + ".." + last() + (step == 1 ? "" : " by " + step);
    }
}
