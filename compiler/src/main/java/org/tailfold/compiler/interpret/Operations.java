package org.tailfold.compiler.interpret;

import java.util.Arrays;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Faults;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.math.Erf;
import org.tailfold.compiler.math.Integers;
import org.tailfold.compiler.math.Philox;
import org.tailfold.compiler.math.Reals;

/**
 * What each operator, function and conversion gives. An f32 operation is done in f64 and then rounded, which for
 * {@code + - * /} and {@code sqrt} gives the same bits as doing it in f32.
 */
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
            Value value = compute(apply.builtin(), operands, apply.span());
            return apply.takesPhase() ? Value.real(Type.F32, value.asDouble()) : value;
        } catch (ArithmeticException _) {
            throw Faults.overflow(apply.span());
        }
    }

    /** False if either is NaN. */
    static boolean isLess(Value a, Value b) {
        return a.type().isReal() ? a.asDouble() < b.asDouble() : a.bits() < b.bits();
    }

    private static boolean isEqual(Value a, Value b) {
        return a.type().isReal() ? a.asDouble() == b.asDouble() : a.bits() == b.bits();
    }

    private static Value compute(Builtin builtin, Value[] operands, Span span) {
        Value a = operands[0];
        Value b = operands[operands.length - 1];
        Type type = a.type();
        boolean isReal = type.isReal();
        double x = a.asDouble();
        double y = b.asDouble();
        long m = a.bits();
        long n = b.bits();
        return switch (builtin) {
            case ADD -> isReal ? Value.real(type, x + y) : Value.of(Math.addExact(m, n));
            case SUBTRACT -> isReal ? Value.real(type, x - y) : Value.of(Math.subtractExact(m, n));
            case MULTIPLY -> isReal ? Value.real(type, x * y) : Value.of(Math.multiplyExact(m, n));
            case FLOOR_DIVIDE -> isReal ? floorDivide(type, x, y) : Value.of(Math.floorDivExact(m, divisor(n, span)));
            case MODULO -> Value.real(type, Reals.modulo(x, y));
            case POWER ->
                isReal
                        ? Value.real(type, Reals.power(x, y))
                        : Value.of(Integers.power(m, exponent(n, m == 1 || m == -1, span)));
            case NEGATE -> isReal ? Value.real(type, -x) : Value.of(Math.negateExact(m));
            case ABS -> isReal ? Value.real(type, Math.abs(x)) : Value.of(Math.absExact(m));
            case SIGN -> isReal ? Value.real(type, Reals.sign(x)) : Value.of(Long.signum(m));
            case MIN -> isReal ? Value.real(type, Math.min(x, y)) : Value.of(Math.min(m, n));
            case MAX -> isReal ? Value.real(type, Math.max(x, y)) : Value.of(Math.max(m, n));
            case EQUAL -> Value.of(isEqual(a, b));
            case NOT_EQUAL -> Value.of(!isEqual(a, b));
            case LESS -> Value.of(isLess(a, b));
            case LESS_OR_EQUAL -> Value.of(isLess(a, b) || isEqual(a, b));
            case GREATER -> Value.of(isLess(b, a));
            case GREATER_OR_EQUAL -> Value.of(isLess(b, a) || isEqual(a, b));
            case DIVIDE -> Value.real(type, x / y);
            case FLOOR -> Value.real(type, Math.floor(x));
            case CEIL -> Value.real(type, Math.ceil(x));
            case ROUND -> Value.real(type, Math.rint(x));
            case SQRT -> Value.real(type, Math.sqrt(x));
            case EXP -> Value.real(type, StrictMath.exp(x));
            case EXPM1 -> Value.real(type, StrictMath.expm1(x));
            case LOG -> Value.real(type, StrictMath.log(x));
            case LOG1P -> Value.real(type, StrictMath.log1p(x));
            case LOG2 -> Value.real(type, Reals.log2(x));
            case LOG10 -> Value.real(type, StrictMath.log10(x));
            case SIN -> Value.real(type, StrictMath.sin(x));
            case COS -> Value.real(type, StrictMath.cos(x));
            case TAN -> Value.real(type, StrictMath.tan(x));
            case ASIN -> Value.real(type, StrictMath.asin(x));
            case ACOS -> Value.real(type, StrictMath.acos(x));
            case ATAN -> Value.real(type, StrictMath.atan(x));
            case ATAN2 -> Value.real(type, StrictMath.atan2(x, y));
            case SINH -> Value.real(type, StrictMath.sinh(x));
            case COSH -> Value.real(type, StrictMath.cosh(x));
            case TANH -> Value.real(type, StrictMath.tanh(x));
            case ERF -> Value.real(type, Erf.erf(x));
            case HYPOT -> Value.real(type, StrictMath.hypot(x, y));
            case IS_NAN -> Value.of(Double.isNaN(x));
            case IS_FINITE -> Value.of(Double.isFinite(x));
            case NOT -> Value.of(!a.isTrue());
            case GCD -> Value.of(Integers.gcd(m, n));
            case RAND -> Value.real(Type.F32, Philox.rand(m, counters(operands)));
            case RANDN -> Value.real(Type.F32, Philox.randn(m, counters(operands)));
        };
    }

    private static Value floorDivide(Type type, double x, double y) {
        return Value.real(type, type == Type.F32 ? Reals.floorDivide((float) x, (float) y) : Reals.floorDivide(x, y));
    }

    private static long divisor(long value, Span span) {
        if (value == 0) {
            throw Faults.divisionByZero(span);
        }
        return value;
    }

    /** A unit, 1 or -1, has the same powers every two steps, and so takes a negative exponent. */
    private static long exponent(long value, boolean ofUnit, Span span) {
        if (value < 0 && !ofUnit) {
            throw Faults.negativePower(span);
        }
        return value < 0 ? value & 1 : value;
    }

    private static long[] counters(Value[] operands) {
        return Arrays.stream(operands).skip(1).mapToLong(Value::bits).toArray();
    }
}
