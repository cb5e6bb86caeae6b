package org.tailfold.compiler.formula;

import java.io.Serializable;
import java.util.List;
import org.tailfold.compiler.error.Span;

/**
 * A {@code find} statement. Its indices' ranges may use earlier ones, as a reducer's do.
 *
 * @param formula the inputs and definitions that the ranges and the test may read; none of them is an output
 */
public record Search(String name, Formula formula, List<Index> indices, Term test, Span span) implements Serializable {
    public Search {
        indices = List.copyOf(indices);
    }
}
