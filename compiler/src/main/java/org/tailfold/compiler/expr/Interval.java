package org.tailfold.compiler.expr;

import java.util.function.LongBinaryOperator;
import org.tailfold.compiler.data.Element;

/** The least and greatest value that an integer can take. Arithmetic that may wrap gives {@link #ANY}. */
public record Interval(long low, long high) {
    public static final Interval ANY = new Interval(Long.MIN_VALUE, Long.MAX_VALUE);
    public static final Interval INT32 = new Interval(Integer.MIN_VALUE, Integer.MAX_VALUE);

    public static Interval of(long value) {
        return new Interval(value, value);
    }

    /** The positions below a count. There is always one, so that an empty loop's body still has a meaning. */
    public static Interval below(long count) {
        return new Interval(0, Math.max(count, 1) - 1);
    }

    /** What a load of this element can give. A uint64 is loaded as its bits, and an f16 as an unsigned 16. */
    public static Interval of(Element element) {
        return switch (element) {
            case I8 -> new Interval(Byte.MIN_VALUE, Byte.MAX_VALUE);
            case U8, BOOL -> new Interval(0, 0xff);
            case I16 -> new Interval(Short.MIN_VALUE, Short.MAX_VALUE);
            case U16, F16 -> new Interval(0, 0xffff);
            case I32 -> INT32;
            case U32 -> new Interval(0, 0xffff_ffffL);
            case I64, U64, F32, F64 -> ANY;
        };
    }

    public boolean isAny() {
        return equals(ANY);
    }

    public boolean contains(long value) {
        return low <= value && value <= high;
    }

    public boolean isWithin(Interval outer) {
        return outer.low <= low && high <= outer.high;
    }

    /** The greatest absolute value, held at {@code Long.MAX_VALUE}. */
    public long magnitude() {
        return low == Long.MIN_VALUE ? Long.MAX_VALUE : Math.max(Math.abs(low), Math.abs(high));
    }

    /** The number of values, held at {@code Long.MAX_VALUE}. */
    public long size() {
        long size = high - low + 1;
        return size > 0 ? size : Long.MAX_VALUE;
    }

    public Interval union(Interval other) {
        return new Interval(Math.min(low, other.low), Math.max(high, other.high));
    }

    public Interval plus(Interval other) {
        return corners(other, Math::addExact);
    }

    public Interval minus(Interval other) {
        return corners(other, Math::subtractExact);
    }

    public Interval times(Interval other) {
        return corners(other, Math::multiplyExact);
    }

    /** The hull of a function that is monotonic in each operand, and throws where it overflows. */
    Interval corners(Interval other, LongBinaryOperator exact) {
        try {
            return of(exact.applyAsLong(low, other.low))
                    .union(of(exact.applyAsLong(low, other.high)))
                    .union(of(exact.applyAsLong(high, other.low)))
                    .union(of(exact.applyAsLong(high, other.high)));
        } catch (ArithmeticException overflow) {
            return ANY;
        }
    }
}
