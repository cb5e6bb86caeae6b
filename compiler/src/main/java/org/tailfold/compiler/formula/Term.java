package org.tailfold.compiler.formula;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Span;

/** A typed expression. Promotion is over: every change of type is a {@link Convert}. */
public sealed interface Term extends Serializable {
    Type type();

    Span span();

    /** A number in the text, or a named constant. */
    record Literal(Value value, Span span) implements Term {
        @Override
        public Type type() {
            return value.type();
        }
    }

    /**
     * A value that is fixed for a run and may differ in the next: a scalar binding, a param or a length. Kernels take
     * it as an argument.
     */
    record Scalar(String name, Value value, Span span) implements Term {
        @Override
        public Type type() {
            return value.type();
        }
    }

    record IndexValue(Index index, Span span) implements Term {
        @Override
        public Type type() {
            return Type.INT;
        }
    }

    /**
     * An element; an error outside the array. A definition is subscripted by its index values. The type is the
     * array's own, except that a uint64 input directly inside {@code f64()} is read as F64; as INT, a value past i64
     * is an error, unless an equality or a remainder takes it.
     */
    record Read(Array array, List<Term> subscripts, Type type, Span span) implements Term {
        public Read {
            subscripts = List.copyOf(subscripts);
        }

        /** Whether it reads a uint64 input as an integer. */
        public boolean isUnsigned() {
            return type == Type.INT
                    && array instanceof Input input
                    && input.layout().element() == Element.U64;
        }
    }

    /** Whether the read lies inside its array. */
    record Has(Read read, Span span) implements Term {
        @Override
        public Type type() {
            return Type.BOOL;
        }
    }

    /** {@code read ?? fallback}: the read, converted to the fallback's type, where it lies inside its array. */
    record OrElse(Read read, Term fallback, Span span) implements Term {
        @Override
        public Type type() {
            return fallback.type();
        }
    }

    /** A real becomes an integer by truncation, an error if i64 cannot hold it. Any number but 0 becomes true. */
    record Convert(Term operand, Type type, Span span) implements Term {}

    /** An operator or function; see {@link Typing} for the operands' types. */
    record Apply(Builtin builtin, List<Term> operands, Type type, Span span) implements Term {
        public Apply {
            operands = List.copyOf(operands);
        }

        /** Whether it is an f32 sine, cosine or tangent of an f64 angle. */
        public boolean takesPhase() {
            return type == Type.F32 && operands.getFirst().type() == Type.F64;
        }
    }

    /** {@code where}, {@code and} and {@code or}: no error comes from the side that is not chosen. */
    record Where(Term test, Term ifTrue, Term ifFalse, Span span) implements Term {
        @Override
        public Type type() {
            return ifTrue.type();
        }
    }

    /** A reducer; see {@link Reduction.Rule} for the bodies' types. Without an {@code if}, the filter is a true literal. */
    record Reduce(Reduction reduction, List<Index> indices, Term filter, List<Term> bodies, Type type, Span span)
            implements Term {
        public Reduce {
            indices = List.copyOf(indices);
            bodies = List.copyOf(bodies);
        }

        /** The bodies that are worked out for each term. */
        public List<Term> terms() {
            return bodies.subList(0, reduction.takesRank() ? 1 : bodies.size());
        }

        /** The rank or the quantile's share, if it takes one. That uses none of its indices, and is worked out first. */
        public List<Term> wanted() {
            return bodies.subList(terms().size(), bodies.size());
        }

        /** Whether its last body is a weight. */
        public boolean isWeighted() {
            return bodies.size() > reduction.bodyCount();
        }
    }

    /**
     * What a {@code grad} comes to. It fails where a source does, and nowhere else, so the value's own reads need no
     * checks.
     *
     * @param sources the term that was differentiated, and the variable
     */
    record Derivative(Term value, List<Term> sources, Span span) implements Term {
        public Derivative {
            sources = List.copyOf(sources);
        }

        @Override
        public Type type() {
            return value.type();
        }
    }

    /** The whole body of a definition that is a component of a recurrence. */
    record Recurrent(Recurrence recurrence, int component, Span span) implements Term {
        @Override
        public Type type() {
            return recurrence.steps().get(component).type();
        }
    }

    /**
     * A term that stands in several places, where it has the same value. Equal only to itself: a walk visits it once,
     * or a chain of them would take exponential time.
     */
    final class Shared implements Term {
        private static final long serialVersionUID = 1;

        private final Term term;
        private final Type type;
        private final Span span;

        @SuppressWarnings("serial") // An immutable copy can be serialised.
        private final List<Index> indices;

        private final @Nullable Term smooth;
        private final @Nullable String name;

        private Shared(Term term, @Nullable Term smooth, @Nullable String name) {
            this.smooth = smooth;
            this.name = name;
            this.term = term;
            this.type = term.type();
            this.span = term.span();
            this.indices = List.copyOf(Terms.freeIndices(term));
        }

        /** A recurrence, or a term with nothing inside it, is left as it is. Shared, an integer is an error past i64 even in an equality. */
        public static Term of(Term term) {
            return term instanceof Shared
                            || term instanceof Recurrent
                            || Terms.parts(term).isEmpty()
                    ? term
                    : new Shared(term, null, null);
        }

        /** With a {@linkplain #smooth smooth form} or a {@linkplain #name name}. */
        public static Term of(Term term, @Nullable Term smooth, @Nullable String name) {
            return smooth == null && (name == null || Terms.parts(term).isEmpty())
                    ? of(term)
                    : new Shared(term, smooth, name);
        }

        /** The same, with both of its forms changed. */
        public Term map(UnaryOperator<Term> change) {
            return of(change.apply(term), smooth == null ? null : change.apply(smooth), name);
        }

        /** The same function without its special cases, whose derivative is right at those too. It is never worked out. */
        public Optional<Term> smooth() {
            return Optional.ofNullable(smooth);
        }

        /** For people: that of the {@code let} which it was written out from. */
        public Optional<String> name() {
            return Optional.ofNullable(name);
        }

        public Term term() {
            return term;
        }

        /** The indices from outside it that it uses. */
        public List<Index> indices() {
            return indices;
        }

        @Override
        public Type type() {
            return type;
        }

        @Override
        public Span span() {
            return span;
        }
    }
}
