package org.tailfold.compiler.interpret;

import java.util.Arrays;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.formula.Faults;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.math.Integers;
import org.tailfold.compiler.math.Reals;

/** Conversions and operations on values, and the parts of their reference values that are longer than a line. */
public final class Operations {
    private Operations() {}

    public static Value convert(Value value, Type type, Span span) {
        boolean isReal = value.type().isReal();
        return switch (type) {
            case BOOL -> Value.of(value.asDouble() != 0);
            case INT -> {
                if (isReal && !Integers.holds(value.asDouble())) {
                    throw Faults.notAnInteger(value.asDouble(), span);
                }
                yield Value.of(isReal ? (long) value.asDouble() : value.bits());
            }
            // Going through f64 would round a large integer twice.
            case F32 -> Value.real(type, isReal ? value.asDouble() : (double) (float) value.bits());
            case F64 -> Value.real(type, value.asDouble());
        };
    }

    static Value apply(Term.Apply apply, Value[] operands) {
        try {
            Value value = apply.builtin().value(operands, apply.span());
            return apply.takesPhase() ? Value.real(Type.F32, value.asDouble()) : value;
        } catch (ArithmeticException _) {
            throw Faults.overflow(apply.span());
        }
    }

    /** False if either is NaN. */
    public static boolean isLess(Value a, Value b) {
        return a.type().isReal() ? a.asDouble() < b.asDouble() : a.bits() < b.bits();
    }

    public static boolean isEqual(Value a, Value b) {
        return a.type().isReal() ? a.asDouble() == b.asDouble() : a.bits() == b.bits();
    }

    public static Value floorDivide(Type type, double x, double y) {
        return Value.real(type, type == Type.F32 ? Reals.floorDivide((float) x, (float) y) : Reals.floorDivide(x, y));
    }

    public static long divisor(long value, Span span) {
        if (value == 0) {
            throw Faults.divisionByZero(span);
        }
        return value;
    }

    /** A unit, 1 or -1, has the same powers every two steps, and so takes a negative exponent. */
    public static long exponent(long value, boolean ofUnit, Span span) {
        if (value < 0 && !ofUnit) {
            throw Faults.negativePower(span);
        }
        return value < 0 ? value & 1 : value;
    }

    public static long[] counters(Value[] operands) {
        return Arrays.stream(operands).skip(1).mapToLong(Value::bits).toArray();
    }
}
