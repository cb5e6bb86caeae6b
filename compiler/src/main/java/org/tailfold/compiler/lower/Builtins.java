package org.tailfold.compiler.lower;

import java.util.List;
import org.tailfold.compiler.backend.MathMode;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Faults;

/** The language's operators and functions, from the graph's operations. */
final class Builtins {
    /** Repeated squaring stays within 4 ulp up to here. */
    private static final int LONGEST_WRITTEN_POWER = 4;

    private final FaultSites sites;
    private final MathMode math;

    Builtins(FaultSites sites, MathMode math) {
        this.sites = sites;
        this.math = math;
    }

    Checked apply(Builtin builtin, List<Expr> operands, Span span) {
        Expr a = operands.getFirst();
        Expr b = operands.getLast();
        if (a.type() != Type.INT) {
            return Checked.safe(unchecked(builtin, operands));
        }
        IntegerArithmetic integers = new IntegerArithmetic(sites, span);
        return switch (builtin) {
            case ADD -> integers.add(a, b);
            case SUBTRACT -> integers.subtract(a, b);
            case MULTIPLY -> integers.multiply(a, b);
            case FLOOR_DIVIDE -> integers.floorDivide(a, b);
            case POWER -> integers.power(a, b);
            case NEGATE -> integers.subtract(a.constant(0), a);
            case ABS -> integers.abs(a);
            case GCD -> integers.gcd(a, b);
            default -> Checked.safe(unchecked(builtin, operands));
        };
    }

    Checked convert(Expr value, Type type, Span span) {
        if (type != Type.INT || !value.type().isReal()) {
            return Checked.safe(value.to(type));
        }
        Expr fits = value.constant(-0x1p63).atMost(value).and(value.less(value.constant(0x1p63)));
        return new Checked(
                fits.select(value, value.constant(0)).to(type),
                sites.when(
                        fits.not(),
                        value.isNan().to(Type.INT),
                        isNan -> isNan == 1 ? Faults.notAnInteger(Double.NaN, span) : Faults.overflow(span)));
    }

    private Expr unchecked(Builtin builtin, List<Expr> operands) {
        Expr a = operands.getFirst();
        Expr b = operands.getLast();
        return switch (builtin) {
            case ADD -> add(a, b);
            case SUBTRACT -> a.minus(b);
            case MULTIPLY -> a.times(b);
            case DIVIDE -> a.over(b);
            case FLOOR_DIVIDE -> floorDivide(a, b);
            case MODULO -> modulo(a, b);
            case POWER -> power(a, b);
            case NEGATE -> a.negate();
            case ABS -> a.abs();
            case SIGN ->
                a.less(0)
                        .select(a.constant(-1), a.constant(0).less(a).select(a.constant(1), a.abs()))
                        .min(1);
            case MIN -> a.min(b);
            case MAX -> a.max(b);
            case EQUAL -> a.equalTo(b);
            case NOT_EQUAL -> a.equalTo(b).not();
            case LESS -> a.less(b);
            case LESS_OR_EQUAL -> a.atMost(b);
            case GREATER -> b.less(a);
            case GREATER_OR_EQUAL -> b.atMost(a);
            case IS_NAN -> a.isNan();
            case IS_FINITE -> a.isFinite();
            case NOT -> a.not();
            case RAND -> RandomNumbers.uniform(operands);
            case RANDN -> RandomNumbers.normal(operands);
            case ATAN2, HYPOT, GCD -> a.apply(Op.valueOf(builtin.name()), b);
            case FLOOR,
                    CEIL,
                    ROUND,
                    SQRT,
                    EXP,
                    EXPM1,
                    LOG,
                    LOG1P,
                    LOG2,
                    LOG10,
                    SIN,
                    COS,
                    TAN,
                    ASIN,
                    ACOS,
                    ATAN,
                    SINH,
                    COSH,
                    TANH,
                    ERF -> a.apply(Op.valueOf(builtin.name()));
        };
    }

    /** Differences are not contracted: users expect {@code a * b - a * b} to be 0. */
    private Expr add(Expr a, Expr b) {
        Expr product = contracts(b) ? b : a;
        return contracts(product) ? product.operand(0).fma(product.operand(1), product == b ? a : b) : a.plus(b);
    }

    private boolean contracts(Expr addend) {
        return !math.isExact() && addend.is(Op.MULTIPLY) && !addend.isKnown();
    }

    private static Expr power(Expr base, Expr exponent) {
        if (exponent.isKnown() && !base.isKnown()) {
            double power = exponent.value().asDouble();
            if (power == -1) {
                return base.constant(1).over(base);
            }
            if (power >= 0 && power <= LONGEST_WRITTEN_POWER && power == Math.rint(power)) {
                return IntegerArithmetic.writtenPower(base, (long) power);
            }
        }
        return base.apply(Op.POWER, exponent);
    }

    private static Expr modulo(Expr a, Expr b) {
        Expr remainder = a.remainder(b);
        return remainder
                .equalTo(0)
                .select(zeroWithSignOf(b), signsDiffer(remainder, b).select(remainder.plus(b), remainder));
    }

    /** The quotient that goes with the remainder, as NumPy has it. */
    private static Expr floorDivide(Expr a, Expr b) {
        Expr remainder = a.remainder(b);
        Expr truncated = a.minus(remainder).over(b);
        Expr quotient = remainder.to(Type.BOOL).and(signsDiffer(remainder, b)).select(truncated.minus(1), truncated);
        Expr floor = quotient.apply(Op.FLOOR);
        Expr nearest = floor.constant(0.5).less(quotient.minus(floor)).select(floor.plus(1), floor);
        return b.equalTo(0).select(a.over(b), quotient.equalTo(0).select(zeroWithSignOf(a.over(b)), nearest));
    }

    private static Expr signsDiffer(Expr a, Expr b) {
        return a.less(0).xor(b.less(0));
    }

    private static Expr zeroWithSignOf(Expr value) {
        return value.bits().less(0).select(value.constant(-0.0), value.constant(0.0));
    }
}
