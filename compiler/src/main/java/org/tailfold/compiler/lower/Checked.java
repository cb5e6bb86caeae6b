package org.tailfold.compiler.lower;

import org.tailfold.compiler.expr.Expr;

/** A value, and when it is an error instead. Where it is, the value is meaningless but harmless. */
record Checked(Expr value, Faults faults) {
    static Checked safe(Expr value) {
        return new Checked(value, Faults.NONE);
    }

    Checked after(Faults earlier) {
        return new Checked(value, earlier.and(faults));
    }
}
