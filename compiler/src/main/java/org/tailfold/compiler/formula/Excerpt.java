package org.tailfold.compiler.formula;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.tailfold.compiler.error.Span;

/** Takes a term out of its formula, to run alone or to be replaced. The definitions that it needs are copied as lets. */
public final class Excerpt {
    private final List<Definition> definitions = new ArrayList<>();
    private final Map<Definition, Definition> copies = new HashMap<>();
    private final Map<Index, Index> indices = new HashMap<>();

    private final Map<Term.Shared, Term> sharedCopies = new HashMap<>();
    private final Map<Recurrence, Recurrence> recurrences = new HashMap<>();
    private final IdentityHashMap<Term, Term> replacements;

    private Excerpt(IdentityHashMap<Term, Term> replacements) {
        this.replacements = replacements;
    }

    /** A formula whose one output is the term, at each point of the axes. */
    public static Formula of(String name, List<Definition.Axis> axes, Term term, List<Input> inputs) {
        Excerpt excerpt = new Excerpt(new IdentityHashMap<>());
        Term body = excerpt.copy(term);
        excerpt.definitions.add(new Definition(name, axes, body, true, term.span()));
        return new Formula(inputs, List.copyOf(excerpt.definitions));
    }

    public static Search search(String name, List<Index> indices, Term test, Span span, List<Input> inputs) {
        Excerpt excerpt = new Excerpt(new IdentityHashMap<>());
        List<Index> own = indices.stream().map(excerpt::copyIndex).toList();
        Term copy = excerpt.copy(test);
        return new Search(name, new Formula(inputs, List.copyOf(excerpt.definitions)), own, copy, span);
    }

    /** The whole formula, with other terms in place of some reducers. */
    public static Formula replacing(Formula formula, IdentityHashMap<Term, Term> replacements, List<Input> inputs) {
        Excerpt excerpt = new Excerpt(replacements);
        formula.definitions().forEach(definition -> excerpt.copy(definition, definition.isOutput()));
        return new Formula(inputs, List.copyOf(excerpt.definitions));
    }

    private Term copy(Term term) {
        return switch (term) {
            case Term.Literal _, Term.Scalar _ -> term;
            case Term.IndexValue value ->
                new Term.IndexValue(indices.getOrDefault(value.index(), value.index()), term.span());
            case Term.Read read -> copyRead(read);
            case Term.Shared shared -> copyShared(shared);
            case Term.Derivative derivative ->
                new Term.Derivative(copy(derivative.value()), copyAll(derivative.sources()), term.span());
            case Term.Recurrent recurrent ->
                new Term.Recurrent(copy(recurrent.recurrence()), recurrent.component(), term.span());
            case Term.Has has -> new Term.Has(copyRead(has.read()), term.span());
            case Term.OrElse orElse -> new Term.OrElse(copyRead(orElse.read()), copy(orElse.fallback()), term.span());
            case Term.Convert convert -> new Term.Convert(copy(convert.operand()), term.type(), term.span());
            case Term.Apply apply ->
                new Term.Apply(apply.builtin(), copyAll(apply.operands()), term.type(), term.span());
            case Term.Where where ->
                new Term.Where(copy(where.test()), copy(where.ifTrue()), copy(where.ifFalse()), term.span());
            case Term.Reduce _ when replacements.containsKey(term) -> Objects.requireNonNull(replacements.get(term));
            case Term.Reduce reduce -> {
                List<Index> own = reduce.indices().stream().map(this::copyIndex).toList();
                yield new Term.Reduce(
                        reduce.reduction(),
                        own,
                        copy(reduce.filter()),
                        copyAll(reduce.bodies()),
                        term.type(),
                        term.span());
            }
        };
    }

    private List<Term> copyAll(List<Term> terms) {
        List<Term> copied = new ArrayList<>();
        for (Term term : terms) {
            copied.add(copy(term));
        }
        return List.copyOf(copied);
    }

    private Recurrence copy(Recurrence recurrence) {
        Recurrence copy = recurrences.get(recurrence);
        if (copy == null) {
            copy = new Recurrence(recurrence.axes(), recurrence.order(), copyAll(recurrence.steps()));
            recurrences.put(recurrence, copy);
        }
        return copy;
    }

    private Term copyShared(Term.Shared shared) {
        Term copy = sharedCopies.get(shared);
        if (copy == null) {
            copy = Term.Shared.of(copy(shared.term()));
            sharedCopies.put(shared, copy);
        }
        return copy;
    }

    /** Reducers that share an index still do, since a shared term may lie in both. */
    private Index copyIndex(Index index) {
        Index earlier = indices.get(index);
        if (earlier != null) {
            return earlier;
        }
        Index copy = new Index(
                index.name(),
                copy(index.first()),
                copy(index.bound()),
                index.includesBound(),
                copy(index.step()),
                index.span());
        indices.put(index, copy);
        return copy;
    }

    private Term.Read copyRead(Term.Read read) {
        Array array = read.array() instanceof Definition definition ? copy(definition, false) : read.array();
        return new Term.Read(array, copyAll(read.subscripts()), read.type(), read.span());
    }

    /** The axes read no definition, and so are kept. */
    private Definition copy(Definition definition, boolean isOutput) {
        Definition copy = copies.get(definition);
        if (copy == null) {
            copy = new Definition(
                    definition.name(), definition.axes(), copy(definition.body()), isOutput, definition.span());
            copies.put(definition, copy);
            definitions.add(copy);
        }
        return copy;
    }
}
