package org.tailfold.compiler.formula;

import java.io.Serializable;
import org.tailfold.compiler.error.Span;

/**
 * An index and its range, written or inferred. Equal only to itself. The bounds and the step are integer terms; those
 * of a definition's axis hold only literals, scalars and functions of them.
 */
public final class Index implements Serializable {
    private static final long serialVersionUID = 1;

    private final String name;
    private final Term first;
    private final Term bound;
    private final boolean includesBound;
    private final Term step;
    private final Span span;

    public Index(String name, Term first, Term bound, boolean includesBound, Term step, Span span) {
        this.name = name;
        this.first = first;
        this.bound = bound;
        this.includesBound = includesBound;
        this.step = step;
        this.span = span;
    }

    public String name() {
        return name;
    }

    public Term first() {
        return first;
    }

    public Term bound() {
        return bound;
    }

    public boolean includesBound() {
        return includesBound;
    }

    /** A step below 1 is an error. */
    public Term step() {
        return step;
    }

    public Span span() {
        return span;
    }
}
