package org.tailfold.compiler.lower;

import java.util.List;
import org.tailfold.compiler.expr.Expr;

/** A value, and when it is an error instead. Where it is, the value is meaningless but harmless. */
public record Checked(Expr value, FaultTests faults) {
    public static Checked safe(Expr value) {
        return new Checked(value, FaultTests.NONE);
    }

    Checked after(FaultTests earlier) {
        return new Checked(value, earlier.and(faults));
    }

    static List<Expr> values(List<Checked> all) {
        return all.stream().map(Checked::value).toList();
    }

    static FaultTests faults(List<Checked> all) {
        return all.stream().map(each -> each.faults).reduce(FaultTests.NONE, FaultTests::and);
    }
}
