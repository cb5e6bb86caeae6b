package org.tailfold.compiler.formula;

/** The typing rules of operators and functions. The checker converts the operands, so that all have the same type. */
public enum Typing {
    /** Integers or reals, giving the same type. */
    ARITHMETIC,
    /** As ARITHMETIC, but a negative literal exponent makes integers f64. */
    EXPONENTIATION,
    /** As ARITHMETIC, but a bool is left as it is. */
    MAGNITUDE,
    /** As ARITHMETIC, two at a time, and bools give a bool. */
    EXTREME,
    /** Reals, giving the same type; integers become f64. */
    DIVISION,
    /** Reals, giving the same type; integers become the smallest real that holds them. */
    REAL,
    /** As REAL, giving a bool. */
    REAL_TEST,
    /** A whole number, which stays an integer, and then as REAL. */
    OF_ORDER,
    /** A real, giving the same type; anything else is left as it is. */
    ROUNDING,
    /** Integers only, giving an integer. */
    INTEGER,
    /** As INTEGER, giving a bool. */
    INTEGER_TEST,
    /** Integers or reals, giving a bool. */
    COMPARISON,
    /** As COMPARISON, but a uint64 past i64 may be compared with a real. */
    EQUALITY,
    /** Bools, giving a bool. */
    LOGICAL,
    /** Whole numbers, giving an f32. */
    RANDOM,
    /** Makes a complex number or takes one apart. The checker writes it out in reals, as it does a SPECIAL_FORM. */
    COMPLEX,
    /** Becomes a {@link Term.Convert} or a {@link Term.Where}, and so has neither a value nor an expansion. */
    SPECIAL_FORM
}
