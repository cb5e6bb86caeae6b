package org.tailfold.compiler.gradient;

import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Extent;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Terms;

/** The gradients of one formula. Each is an ordinary term, which may read new {@code let}s, and be differentiated again. */
public final class Gradients {
    /** Up to so many elements of a variable, a recurrence carries their derivatives along, and need not be stored. */
    private static final int MOST_CARRIED = 4;

    private final Algebra algebra = new Algebra();
    private final Integers integers;
    private final Lets lets;
    private final Summation summation;

    private final IdentityHashMap<Term, ReverseMode> reverse = new IdentityHashMap<>();

    /** What the checker knows of the formula so far. */
    public interface Values {
        /** An integer that uses no index, if it takes no run to find. */
        Optional<Long> atHand(Term fixed);

        /** The same, whatever it takes. */
        long of(Term fixed);

        /** Whether the term holds a scalar by which something is differentiated. */
        boolean isVaried(Term term);

        /** The elements of the largest input or output. */
        long dataSize();

        boolean isTaken(String name);

        List<Definition> definitions();
    }

    public Gradients(Values values) {
        this.integers = new Integers(algebra, values);
        this.lets = new Lets(algebra, integers, values);
        this.summation = new Summation(algebra, integers, lets, values);
    }

    /**
     * The derivative of a term.
     *
     * @param variable a {@link Term.Scalar}, or a read of an input
     * @param taker is given the new definitions, in order
     */
    public Term of(Term term, Term variable, Type type, Span span, Consumer<Definition> taker) {
        algebra.pointAt(span);
        if (Lets.readsEarlier(term)) {
            throw new Problem(
                    Problem.Kind.FORMULA,
                    "grad cannot take a statement's own earlier values",
                    term.span(),
                    "take the gradient in a later statement");
        }
        int order = 1 + order(term, new HashMap<>());
        Term root = lets.lifted(term);
        Term by = algebra.of(variable);
        List<Term> subscripts = Terms.parts(by);
        List<Term> point = IntStream.range(0, subscripts.size())
                .mapToObj(axis -> subscriptOf((Term.Read) by, axis))
                .toList();
        List<Index> indices = point.stream()
                .flatMap(subscript -> algebra.indices(subscript).stream())
                .toList();
        String name = by instanceof Term.Read read ? read.array().name() : ((Term.Scalar) by).name();

        ChainRule chain = new ChainRule(algebra, integers, lets, summation, by, order);
        Term derivative = goesForward(chain, root, indices)
                ? new ForwardMode(algebra, integers, lets, summation, chain, name, point).derivative(root, type)
                : reverse.computeIfAbsent(root, _ -> new ReverseMode(algebra, integers, lets, summation, root))
                        .derivative(chain, point, type);

        boolean isPlain = subscripts.stream()
                .allMatch(subscript -> subscript instanceof Term.IndexValue || subscript instanceof Term.Literal);
        String of = term instanceof Term.Read read ? read.array().name() : "";
        Term whole = algebra.indices(root).isEmpty() && !isPlain
                ? lets.named("d" + of + "_d" + name, derivative)
                : derivative;
        List<Term> wanted = subscripts.stream()
                .filter(subscript -> !(subscript instanceof Term.Literal))
                .toList();
        Term result = new Substitution(algebra, integers, indices, wanted).apply(whole);
        Term exported = algebra.exported(result);
        lets.release(exported, taker);
        return new Term.Derivative(exported, List.of(Term.Shared.of(term), variable), span);
    }

    /** A literal stays; anything else becomes an index over the whole axis. */
    private Term subscriptOf(Term.Read read, int axis) {
        Term given = read.subscripts().get(axis);
        String name = given instanceof Term.IndexValue value ? value.index().name() : "n";
        String length = "len(" + read.array().name() + (axis == 0 ? "" : ", " + axis) + ")";
        return given instanceof Term.Literal
                ? given
                : algebra.value(algebra.index(
                        name,
                        algebra.of(new Term.Scalar(
                                length, Value.of(Extent.of(read.array(), axis).count()), given.span()))));
    }

    /** Forward, each element of the variable takes a pass; in reverse, each value of the term's own indices does. */
    private boolean goesForward(ChainRule chain, Term root, List<Index> indices) {
        double elements = size(indices);
        return algebra.indices(root).isEmpty()
                ? elements <= MOST_CARRIED
                        && chain.definitions(root).stream()
                                .anyMatch(definition -> definition.body() instanceof Term.Recurrent)
                : elements <= size(algebra.indices(root));
    }

    private double size(Collection<Index> indices) {
        return indices.stream().mapToDouble(integers::length).reduce(1, (a, b) -> a * b);
    }

    /** The most times that a part of a term has been differentiated. */
    private static int order(Term term, Map<Definition, Integer> known) {
        int order = 0;
        for (Term part : Terms.within(term)) {
            if (part instanceof Term.Derivative derivative) {
                order = Math.max(order, 1 + order(derivative.sources().getFirst(), known));
            } else if (part instanceof Term.Read read && read.array() instanceof Definition definition) {
                if (!known.containsKey(definition)) {
                    known.put(definition, order(definition.body(), known));
                }
                order = Math.max(order, Objects.requireNonNull(known.get(definition)));
            }
        }
        return order;
    }

    /** An integer counts as a real. */
    static Type realOf(Type type) {
        return type.isReal() ? type : Type.F64;
    }
}
