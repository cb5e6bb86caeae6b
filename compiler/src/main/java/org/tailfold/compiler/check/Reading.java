package org.tailfold.compiler.check;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Input;
import org.tailfold.compiler.formula.Term;

/** A read of an array or a definition. If that is complex, the term reads the real part. */
record Reading(Term.Read term, Term.@Nullable Read imaginary, Complex.Parts parts, Sort sort) {
    static Reading of(Definitions.Named named, List<Term> subscripts, Span span) {
        Type type = named.sort().type();
        Definition imaginary = named.imaginary();
        return new Reading(
                new Term.Read(named.definition(), subscripts, type, span),
                imaginary == null ? null : new Term.Read(imaginary, subscripts, type, span),
                named.parts(),
                named.sort());
    }

    /** A complex input has its parts along one more axis. */
    static Reading of(Input input, boolean isComplex, List<Term> subscripts, Span span) {
        Sort sort = Sort.of(input.layout().element());
        return isComplex
                ? new Reading(
                        part(input, subscripts, 0, span), part(input, subscripts, 1, span), Complex.Parts.BOTH, sort)
                : new Reading(new Term.Read(input, subscripts, sort.type(), span), null, Complex.Parts.REAL, sort);
    }

    private static Term.Read part(Input input, List<Term> subscripts, int part, Span span) {
        List<Term> all = new ArrayList<>(subscripts);
        all.add(new Term.Literal(Value.of(part), span));
        return new Term.Read(input, all, input.layout().element().type(), span);
    }

    Operand value() {
        return imaginary == null
                ? new Typed(term, sort)
                : new Complex(new Real(term), new Real(imaginary), parts, sort, term.span());
    }
}
