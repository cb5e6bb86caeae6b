package org.tailfold.compiler.gradient;

import java.util.List;
import java.util.function.UnaryOperator;
import org.tailfold.compiler.formula.Term;

/** The derivative of a term by one of its operands: at each point of some clauses, a factor. */
record Partial(Term operand, List<Clause> clauses, UnaryOperator<Product> factor) {
    Partial(Term operand, List<Clause> clauses, Rules factor) {
        this(operand, clauses, factor::scale);
    }

    /** With the factor 1. */
    Partial(Term operand, List<Clause> clauses) {
        this(operand, clauses, UnaryOperator.identity());
    }
}
