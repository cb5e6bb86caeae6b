package org.tailfold.compiler.check;

import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.interpret.Operations;

/** A term, with what promotion needs to know about it. */
record Typed(Term term, Sort sort) implements Operand {
    static Typed weak(Term term) {
        return new Typed(term, Sort.weak(term.type()));
    }

    static Typed literal(Value value, Span span) {
        return weak(new Term.Literal(value, span));
    }

    @Override
    public Span span() {
        return term.span();
    }

    Term as(Type type) {
        if (term.type() == type) {
            return term;
        }
        if (term instanceof Term.Literal literal && type.isReal()) {
            Value converted = Operations.convert(literal.value(), type, term.span());
            // A phase needs the digits that f32 would drop.
            if (type == Type.F64 || converted.asDouble() == literal.value().asDouble()) {
                return new Term.Literal(converted, term.span());
            }
        }
        return new Term.Convert(term, type, term.span());
    }

    Typed to(Sort wanted) {
        return new Typed(as(wanted.type()), wanted);
    }

    /** As in NumPy, any number but 0 is true. */
    Typed asTest() {
        return to(sort.giving(Type.BOOL));
    }
}
