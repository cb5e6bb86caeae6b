package org.tailfold.compiler.error;

import java.io.Serializable;

/** A stretch of a formula's text, as {@code char} offsets; the end is excluded. */
public record Span(int start, int end) implements Serializable {
    public Span to(Span last) {
        return new Span(start, last.end);
    }
}
