package org.tailfold.compiler.lower;

import java.util.List;
import org.tailfold.compiler.backend.Guard;
import org.tailfold.compiler.backend.MathMode;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.reduce.BoundedSum;
import org.tailfold.compiler.reduce.DigitSum;
import org.tailfold.compiler.reduce.RealSum;

/** Correctly rounded sums: the fast way, whose guard fails where it is in doubt, and the way that a run then takes. */
record ExactSums(Context context, Loops loops, Expr filter, Span span) {
    Checked of(Expr term, Type result) {
        return context.math() == MathMode.EXACT ? bounded(term, result) : Checked.safe(byDigits(term, result));
    }

    private Checked bounded(Expr term, Type result) {
        List<Expr> results = loops.fold(new BoundedSum(term.type(), result), filter, List.of(term));
        return new Checked(results.getFirst(), context.sites().unless(Guard.SUMS_ARE_CERTAIN, results.getLast(), span));
    }

    private Expr byDigits(Expr term, Type result) {
        Graph graph = term.graph();
        DigitSum carrying = DigitSum.of(term.type(), result, loops.mostPoints());
        Expr count = graph.integer(carrying.digits());
        Expr number = graph.index("digit", count);
        Expr digitSum = loops.fold(carrying.ofDigit(), filter, List.of(carrying.digit(term, number)))
                .getFirst();
        Expr finite = graph.fold(carrying, number.asVariable(), count, graph.bool(true), List.of(digitSum, number))
                .getFirst();
        Expr special = loops.fold(
                        new RealSum(term.type()),
                        filter,
                        List.of(term.isFinite().select(term.constant(0), term)))
                .getFirst();
        return DigitSum.unlessSpecial(special, finite);
    }
}
