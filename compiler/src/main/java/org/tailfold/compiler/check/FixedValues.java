package org.tailfold.compiler.check;

import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Excerpt;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Input;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Terms;
import org.tailfold.compiler.interpret.Evaluator;
import org.tailfold.compiler.syntax.Script;

/** Tells which terms have one value for a whole run, and works that value out before the run. */
final class FixedValues {
    private final Script script;
    private final Supplier<List<Input>> inputs;
    private final Resolver resolver;
    private final Evaluator evaluator;
    private final IdentityHashMap<Term, Needs> needs = new IdentityHashMap<>();
    private final Map<Written, Value> resolved = new HashMap<>();
    private final IdentityHashMap<Term, Value> resolvedInCalls = new IdentityHashMap<>();

    /** The most that a term's value depends on, indices aside. */
    private enum Source {
        LITERALS,
        SCALARS,
        DEFINITIONS,
        /** An input's elements, or a reducer, which may be too long for the interpreter. */
        A_RUN;

        Source or(Source other) {
            return compareTo(other) >= 0 ? this : other;
        }
    }

    private record Needs(Set<Index> indices, Set<String> scalars, Source source) {}

    /** Text that uses no outer index means the same wherever it stands, but in a function. */
    private record Written(String text, Type type) {}

    FixedValues(Script script, Supplier<List<Input>> inputs, Resolver resolver) {
        this.script = script;
        this.inputs = inputs;
        this.resolver = resolver;
        this.evaluator = Evaluator.withoutInputs(resolver.monitor());
    }

    boolean isFixed(Term term) {
        return needs(term).indices().isEmpty();
    }

    /** Whether the term is fixed, and its value takes no run to find. */
    boolean isAtHand(Term term) {
        return isFixed(term) && needs(term).source() != Source.A_RUN;
    }

    Value valueOf(Term fixed) {
        needs(fixed).scalars().forEach(resolver::pin);
        if (isAtHand(fixed)) {
            return evaluator.evaluate(fixed);
        }
        Supplier<Value> run = () -> byRun(fixed);
        return script.isInFunction(fixed.span())
                ? resolvedInCalls.computeIfAbsent(fixed, _ -> run.get())
                : resolved.computeIfAbsent(new Written(textOf(fixed), fixed.type()), _ -> run.get());
    }

    /** Afresh, as a term needs that has no text of its own. */
    Value byRun(Term fixed) {
        needs(fixed).scalars().forEach(resolver::pin);
        return resolver.evaluate(Excerpt.of("(range)", List.of(), fixed, inputs.get()));
    }

    /** The same value, in a term that holds only literals, scalars and functions of them. */
    Term withoutReads(Term fixed) {
        boolean isPlain = needs(fixed).source().compareTo(Source.SCALARS) <= 0;
        return isPlain ? fixed : new Term.Scalar(textOf(fixed), valueOf(fixed), fixed.span());
    }

    /** A term for the integer that a fixed real equals. */
    Term asInteger(Term fixed, long value) {
        return needs(fixed).source() == Source.LITERALS
                ? new Term.Literal(Value.of(value), fixed.span())
                : new Term.Scalar("int(" + textOf(fixed) + ")", Value.of(value), fixed.span());
    }

    String textOf(Term term) {
        return textOf(term.span());
    }

    String textOf(Span span) {
        return script.text().substring(span.start(), span.end());
    }

    private Needs needs(Term term) {
        Needs known = needs.get(term);
        if (known != null) {
            return known;
        }
        Set<Index> indices = new HashSet<>();
        Set<String> scalars = new HashSet<>(ownScalars(term));
        Source source = ownSource(term);
        for (Term part : Terms.parts(term)) {
            scalars.addAll(needs(part).scalars());
            indices.addAll(needs(part).indices());
            source = source.or(needs(part).source());
        }
        if (term instanceof Term.IndexValue value) {
            indices.add(value.index());
        } else if (term instanceof Term.Reduce reduce) {
            reduce.indices().forEach(indices::remove);
        }
        Needs found = new Needs(Set.copyOf(indices), Set.copyOf(scalars), source);
        needs.put(term, found);
        return found;
    }

    private Set<String> ownScalars(Term term) {
        if (term instanceof Term.Read read && read.array() instanceof Definition definition) {
            return needs(definition.body()).scalars();
        }
        return term instanceof Term.Scalar scalar && scalar.type().isReal() ? Set.of(scalar.name()) : Set.of();
    }

    private Source ownSource(Term term) {
        if (term instanceof Term.Read read && read.array() instanceof Definition definition) {
            return Source.DEFINITIONS.or(needs(definition.body()).source());
        }
        if (term instanceof Term.Read || term instanceof Term.Reduce) {
            return Source.A_RUN;
        }
        return term instanceof Term.Scalar ? Source.SCALARS : Source.LITERALS;
    }
}
