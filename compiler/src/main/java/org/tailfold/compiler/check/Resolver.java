package org.tailfold.compiler.check;

import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.formula.Formula;

/** Computes a value that the checker needs: a range's bound that reads an array or holds a reducer. */
@FunctionalInterface
public interface Resolver {
    /** The formula has one output, a scalar. Its inputs are those of the formula that is being checked. */
    Value evaluate(Formula formula);
}
