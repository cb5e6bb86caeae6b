package org.tailfold.compiler.syntax;

import java.util.Locale;

/** The functions that take values. {@code has} and {@code len} take arrays, and have nodes of their own. */
public enum Function {
    ABS,
    SIGN,
    MIN(2, Integer.MAX_VALUE),
    MAX(2, Integer.MAX_VALUE),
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
    ATAN2(2, 2),
    SINH,
    COSH,
    TANH,
    ERF,
    HYPOT(2, 2),
    ISNAN,
    ISFINITE,
    GCD(2, 2),
    F32,
    F64,
    INT,
    WHERE(3, 3),
    RAND(2, Integer.MAX_VALUE),
    RANDN(2, Integer.MAX_VALUE);

    private final int fewestArguments;
    private final int mostArguments;

    Function() {
        this(1, 1);
    }

    Function(int fewestArguments, int mostArguments) {
        this.fewestArguments = fewestArguments;
        this.mostArguments = mostArguments;
    }

    public String spelling() {
        return name().toLowerCase(Locale.ROOT);
    }

    public boolean isRandom() {
        return this == RAND || this == RANDN;
    }

    int fewestArguments() {
        return fewestArguments;
    }

    int mostArguments() {
        return mostArguments;
    }
}
