package org.tailfold.compiler.expr;

/** The primitive operations. Integers are 64-bit and wrap; a back end uses 32 bits where the ranges allow. */
public enum Op implements Head {
    ADD(1),
    SUBTRACT(1),
    MULTIPLY(1),
    /** Reals only. */
    DIVIDE(8),
    /** {@code a * b + c}, rounded once. */
    FMA(1),
    /** Reals only. */
    NEGATE(0),
    ABS(0),
    /** Of reals, NaN if either is; as is MAX. */
    MIN(1),
    MAX(1),
    /** Truncating. The divisor is never 0, and never -1 under the least integer. */
    QUOTIENT(20),
    /** With the dividend's sign; for reals too. */
    REMAINDER(20),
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
    LESS(1),
    /** Reals only. */
    LESS_OR_EQUAL(1),
    EQUAL(1),
    SELECT(1),
    /** A SELECT whose test is almost always true, and whose second arm is too slow to work out in vain. */
    SPECULATE(0),
    /** Between INT, F32 and F64. A real becomes an integer by truncation, and must fit. */
    CONVERT(2),
    /** A real's bits, as a signed integer of its width. */
    BITS(0),
    FROM_BITS(0),
    FLOOR(1),
    CEIL(1),
    ROUND(1),
    SQRT(8),
    EXP(10),
    EXPM1(30),
    LOG(16),
    LOG1P(30),
    LOG2(30),
    LOG10(30),
    SIN(14),
    COS(14),
    TAN(40),
    ASIN(30),
    ACOS(30),
    ATAN(30),
    ATAN2(50),
    SINH(30),
    COSH(30),
    TANH(30),
    ERF(30),
    HYPOT(30),
    /** For integers, the exponent is not negative, and the result wraps. */
    POWER(60),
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
    /** Of the operands' absolute values, taken as unsigned. */
    GCD(200);

    private final int cost;

    Op(int cost) {
        this.cost = cost;
    }

    /** Roughly, in instructions. */
    public int cost() {
        return cost;
    }
}
