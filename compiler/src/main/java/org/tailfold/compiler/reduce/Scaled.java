package org.tailfold.compiler.reduce;

import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;

/** A real as {@code mantissa * 2^exponent}, which cannot overflow or underflow. The mantissa is an f64. */
public record Scaled(Expr mantissa, Expr exponent) {
    private static final int FRACTION_BITS = Double.PRECISION - 1;
    private static final long FIELD = 0x7ff;
    /** Scaling by two to this power makes any f64 normal. */
    private static final int LIFT = 64;

    /** The mantissa's magnitude is from 1 to below 2, unless the value is 0, infinite or NaN. */
    public static Scaled of(Expr value) {
        Expr wide = value.to(Type.F64);
        if (value.type() == Type.F32) {
            return ofNormal(wide);
        }
        Expr isTiny = wide.abs().less(wide.constant(Double.MIN_NORMAL));
        Scaled lifted = ofNormal(isTiny.select(wide.times(wide.constant(Math.scalb(1.0, LIFT))), wide));
        return new Scaled(lifted.mantissa, isTiny.select(lifted.exponent.minus(LIFT), lifted.exponent));
    }

    private static Scaled ofNormal(Expr value) {
        Expr bits = value.bits();
        Expr field = bits.shiftRight(FRACTION_BITS).and(FIELD);
        Expr mantissa =
                bits.and(~(FIELD << FRACTION_BITS)).or(value.constant(1).bits()).fromBits(Type.F64);
        return new Scaled(
                value.isFinite().and(value.equalTo(0).not()).select(mantissa, value), field.minus(Double.MAX_EXPONENT));
    }

    /** Mantissas stay in range through about a thousand of these; {@link #normalised} starts that count again. */
    public Scaled times(Scaled other) {
        return new Scaled(mantissa.times(other.mantissa), exponent.plus(other.exponent));
    }

    public Scaled over(Scaled other) {
        return new Scaled(mantissa.over(other.mantissa), exponent.minus(other.exponent));
    }

    public Scaled normalised() {
        Scaled own = ofNormal(mantissa);
        return new Scaled(own.mantissa, exponent.plus(own.exponent));
    }

    /** As an f64, rounded once. */
    public Expr value() {
        Scaled normal = normalised();
        Expr first = clamped(normal.exponent);
        return normal.mantissa.times(powerOfTwo(first)).times(powerOfTwo(clamped(normal.exponent.minus(first))));
    }

    /** To the exponents of normal f64s. */
    static Expr clamped(Expr exponent) {
        return exponent.max(Double.MIN_EXPONENT).min(Double.MAX_EXPONENT);
    }

    /** The exponent must be that of a normal f64. */
    static Expr powerOfTwo(Expr exponent) {
        return exponent.plus(Double.MAX_EXPONENT).shiftLeft(FRACTION_BITS).fromBits(Type.F64);
    }
}
