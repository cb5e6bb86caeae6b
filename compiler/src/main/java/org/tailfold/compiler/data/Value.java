package org.tailfold.compiler.data;

import java.io.Serializable;

/** One scalar. The bits are an integer itself, 0 or 1 for a bool, and those of the equal double for a real. */
public record Value(Type type, long bits) implements Serializable {
    public static Value of(boolean value) {
        return new Value(Type.BOOL, value ? 1 : 0);
    }

    public static Value of(long value) {
        return new Value(Type.INT, value);
    }

    /** Rounds to the type, which is F32 or F64. */
    public static Value real(Type type, double value) {
        return new Value(type, Double.doubleToLongBits(type == Type.F32 ? (float) value : value));
    }

    public boolean isTrue() {
        return bits != 0;
    }

    public double asDouble() {
        return type.isReal() ? Double.longBitsToDouble(bits) : (double) bits;
    }

    @Override
    public String toString() {
        return switch (type) {
            case BOOL -> Boolean.toString(isTrue());
            case INT -> Long.toString(bits);
            case F32 -> Float.toString((float) asDouble());
            case F64 -> Double.toString(asDouble());
        };
    }
}
