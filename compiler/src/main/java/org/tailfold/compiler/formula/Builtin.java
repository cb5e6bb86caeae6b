package org.tailfold.compiler.formula;

/** The operators and functions. All operands of one call have the same type. */
public enum Builtin {
    // INT, F32 or F64, giving the same type. MIN and MAX take two operands and give NaN if either is.
    ADD,
    SUBTRACT,
    MULTIPLY,
    FLOOR_DIVIDE,
    MODULO,
    POWER,
    NEGATE,
    ABS,
    SIGN,
    MIN,
    MAX,

    // INT, F32 or F64, giving BOOL.
    EQUAL,
    NOT_EQUAL,
    LESS,
    LESS_OR_EQUAL,
    GREATER,
    GREATER_OR_EQUAL,

    // F32 or F64, giving the same type.
    DIVIDE,
    FLOOR,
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
    ATAN2,
    SINH,
    COSH,
    TANH,
    ERF,
    HYPOT,

    // F32 or F64, giving BOOL.
    IS_NAN,
    IS_FINITE,

    // BOOL, giving BOOL.
    NOT,

    // INT, giving INT.
    GCD,

    // A seed and any number of counters, all INT, giving F32.
    RAND,
    RANDN
}
