package org.tailfold.compiler.formula;

import java.io.Serializable;
import java.util.List;
import org.tailfold.compiler.error.Span;

/** One statement: an output or a {@code let}. Equal only to itself, so that hashing never walks a chain of them. */
public final class Definition implements Array {
    private static final long serialVersionUID = 1;

    private final String name;

    @SuppressWarnings("serial") // An immutable copy can be serialised.
    private final List<Axis> axes;

    private final Term body;
    private final boolean isOutput;
    private final Span span;

    public Definition(String name, List<Axis> axes, Term body, boolean isOutput, Span span) {
        this.name = name;
        this.axes = List.copyOf(axes);
        this.body = body;
        this.isOutput = isOutput;
        this.span = span;
    }

    /** An index with its range worked out: position p holds the index value {@code start + p * step}. */
    public record Axis(Index index, long start, long step, long count) implements Serializable {}

    @Override
    public String name() {
        return name;
    }

    public List<Axis> axes() {
        return axes;
    }

    public List<Long> shape() {
        return axes.stream().map(Axis::count).toList();
    }

    public Term body() {
        return body;
    }

    public boolean isOutput() {
        return isOutput;
    }

    public Span span() {
        return span;
    }
}
