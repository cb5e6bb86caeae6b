package org.tailfold.compiler.formula;

/** The reducers of the language. */
public enum Reduction {
    // One body of INT, F32 or F64, giving the same type.
    SUM,
    PROD,
    MIN,
    MAX,

    // One index and one body of INT, F32 or F64, giving INT.
    ARGMIN,
    ARGMAX,

    // One body of the result's type, F32 or F64.
    MEAN,
    LOGSUMEXP,

    // Bodies of INT or of the result's type, F32 or F64; COV and CORR have two.
    VAR,
    STD,
    COV,
    CORR,

    // One BOOL body, giving INT, BOOL and BOOL.
    COUNT,
    ANY,
    ALL
}
