package org.tailfold.compiler.expr;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.math.Bessel;
import org.tailfold.compiler.math.Erf;
import org.tailfold.compiler.math.Gamma;
import org.tailfold.compiler.math.Polygamma;
import org.tailfold.compiler.math.Reals;

/**
 * The primitive operations. Integers are 64-bit and wrap; a back end uses 32 bits where the ranges allow. A function
 * of reals that the platforms supply needs only a constant that names it in C and on the JVM, and a case in
 * {@link #ofReals}.
 */
public enum Op implements Head {
    ADD(1),
    SUBTRACT(1),
    MULTIPLY(1),
    /** Reals only. */
    DIVIDE(8),
    /** {@code a * b + c}, rounded once. */
    FMA(1, "fma", Math.class, "fma"),
    /** Reals only. */
    NEGATE(0),
    ABS(0, "fabs", Math.class, "abs"),
    /** Of reals, NaN if either is; as is MAX. */
    MIN(1, "least", Math.class, "min"),
    MAX(1, "greatest", Math.class, "max"),
    /** Truncating. The divisor is never 0, and never -1 under the least integer. */
    QUOTIENT(20),
    /** With the dividend's sign; for reals too. */
    REMAINDER(20, "fmod", null, null),
    /** Of bools, or bitwise; as are OR and XOR. */
    AND(1),
    OR(1),
    XOR(1),
    NOT(0),
    SHIFT_LEFT(1),
    /** Keeps the sign. */
    SHIFT_RIGHT(1),
    /** Wraps at 32 bits, as do the next two. */
    ADD32(1),
    SUBTRACT32(1),
    SHIFT_LEFT32(1),
    /** The ones among the 32 bits of a narrow integer. */
    BIT_COUNT(1),
    LESS(1),
    /** Reals only. */
    LESS_OR_EQUAL(1),
    EQUAL(1),
    SELECT(1),
    /** A SELECT whose test is almost always true, and whose second arm is too slow to work out in vain. */
    SPECULATE(0),
    /** A count, and the known value that choosers should take it to have. Loop code holds the count alone. */
    EXPECT(0),
    /** Between INT, F32 and F64. A real becomes an integer by truncation, and must fit. */
    CONVERT(2),
    /** A real's bits, as a signed integer of its width. */
    BITS(0),
    FROM_BITS(0),
    FLOOR(1, "floor", Math.class, "floor"),
    CEIL(1, "ceil", Math.class, "ceil"),
    ROUND(1, "rint", Math.class, "rint"),
    SQRT(8, "sqrt", Math.class, "sqrt"),
    /** Within 2 ulp; a subnormal operand may count as 0. Only a GPU's kernels hold it. */
    RECIPROCAL_ROOT(2, "rsqrt", null, null),
    EXP(10, "exp", StrictMath.class, "exp"),
    EXPM1(30, "expm1", StrictMath.class, "expm1"),
    LOG(16, "log", StrictMath.class, "log"),
    LOG1P(30, "log1p", StrictMath.class, "log1p"),
    LOG2(30, "log2", Reals.class, "log2"),
    /** The hardware's approximation, for an f32 that is not subnormal. Only a GPU's kernels hold it. */
    NORMAL_LOG2(2, "normal_log2", null, null),
    LOG10(30, "log10", StrictMath.class, "log10"),
    SIN(14, "sin", StrictMath.class, "sin"),
    COS(14, "cos", StrictMath.class, "cos"),
    TAN(40, "tan", StrictMath.class, "tan"),
    ASIN(30, "asin", StrictMath.class, "asin"),
    ACOS(30, "acos", StrictMath.class, "acos"),
    ATAN(30, "atan", StrictMath.class, "atan"),
    ATAN2(50, "atan2", StrictMath.class, "atan2"),
    SINH(30, "sinh", StrictMath.class, "sinh"),
    COSH(30, "cosh", StrictMath.class, "cosh"),
    TANH(30, "tanh", StrictMath.class, "tanh"),
    ERF(30, "erf", Erf.class, "erf"),
    ERFC(50, "erfc", Erf.class, "erfc"),
    GAMMA(80, "tgamma", Gamma.class, "gamma"),
    LOG_GAMMA(80, "lgamma", Gamma.class, "lgamma"),
    CBRT(20, "cbrt", StrictMath.class, "cbrt"),
    /** Of f64s: an order that {@link Bessel} takes, and x. */
    BESSEL_J(1000, "bessel_j", Bessel.class, "j"),
    /** Of f64s: an order that {@link Polygamma} takes, and x. */
    POLYGAMMA(400, "polygamma", Polygamma.class, "of"),
    HYPOT(30, "hypot", StrictMath.class, "hypot"),
    /** For integers, the exponent is not negative, and the result wraps. */
    POWER(60, "pow", Reals.class, "power"),
    /** Base, exponent, and a modulus below 2^31 that exceeds the base's magnitude. The result may have either sign. */
    POWER_MODULO(600),
    /**
     * Some integer that differs from the true sum of two operands by a multiple of a third, which is neither 0 nor -1.
     * It is the sum itself where that is well within 64 bits, which costs no division. The next two are alike.
     */
    CONGRUENT_SUM(4),
    CONGRUENT_PRODUCT(8),
    /** The exponent is not negative. */
    CONGRUENT_POWER(200),
    /** Euler's, of the operand's magnitude; 1 for 0. It factors its operand, which is 1 unless the result is needed. */
    TOTIENT(20),
    /** 1 or 0. */
    IS_PRIME(400),
    /** Of the operands' absolute values, taken as unsigned. */
    GCD(200);

    /** What it gives for reals, in f64. An operation of one operand ignores the second. */
    double ofReals(double a, double b) {
        return switch (this) {
            case ADD -> a + b;
            case SUBTRACT -> a - b;
            case MULTIPLY -> a * b;
            case DIVIDE -> a / b;
            case REMAINDER -> a % b;
            case NEGATE -> -a;
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case ABS -> Math.abs(a);
            case FLOOR -> Math.floor(a);
            case CEIL -> Math.ceil(a);
            case ROUND -> Math.rint(a);
            case SQRT -> Math.sqrt(a);
            case RECIPROCAL_ROOT -> 1 / Math.sqrt(a);
            case EXP -> StrictMath.exp(a);
            case EXPM1 -> StrictMath.expm1(a);
            case LOG -> StrictMath.log(a);
            case LOG1P -> StrictMath.log1p(a);
            case LOG2, NORMAL_LOG2 -> Reals.log2(a);
            case LOG10 -> StrictMath.log10(a);
            case SIN -> StrictMath.sin(a);
            case COS -> StrictMath.cos(a);
            case TAN -> StrictMath.tan(a);
            case ASIN -> StrictMath.asin(a);
            case ACOS -> StrictMath.acos(a);
            case ATAN -> StrictMath.atan(a);
            case ATAN2 -> StrictMath.atan2(a, b);
            case SINH -> StrictMath.sinh(a);
            case COSH -> StrictMath.cosh(a);
            case TANH -> StrictMath.tanh(a);
            case ERF -> Erf.erf(a);
            case ERFC -> Erf.erfc(a);
            case GAMMA -> Gamma.gamma(a);
            case LOG_GAMMA -> Gamma.lgamma(a);
            case CBRT -> StrictMath.cbrt(a);
            case BESSEL_J -> Bessel.j(a, b);
            case POLYGAMMA -> Polygamma.of(a, b);
            case HYPOT -> StrictMath.hypot(a, b);
            case POWER -> Reals.power(a, b);
            default -> throw new IllegalArgumentException(this + " takes no reals");
        };
    }

    private final int cost;
    private final @Nullable String cName;
    private final @Nullable Class<?> jvmClass;
    private final @Nullable String jvmMethod;

    Op(int cost) {
        this(cost, null, null, null);
    }

    Op(int cost, @Nullable String cName, @Nullable Class<?> jvmClass, @Nullable String jvmMethod) {
        this.cost = cost;
        this.cName = cName;
        this.jvmClass = jvmClass;
        this.jvmMethod = jvmMethod;
    }

    /** Roughly, in instructions. */
    public int cost() {
        return cost;
    }

    /** The name of its function of f64 in C's library, or in a dialect's prelude. */
    public String cName() {
        return Objects.requireNonNull(cName, name());
    }

    public Class<?> jvmClass() {
        return Objects.requireNonNull(jvmClass, name());
    }

    /** The static method of {@link #jvmClass} that the CPU's scalar code calls. */
    public String jvmMethod() {
        return Objects.requireNonNull(jvmMethod, name());
    }
}
