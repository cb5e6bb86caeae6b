package org.tailfold.compiler.check;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.tailfold.compiler.formula.Array;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Input;
import org.tailfold.compiler.formula.Search;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.syntax.Expression.Name;

/** Takes a term out of its formula, to run alone. The definitions that it needs are copied as lets. */
final class Excerpt {
    private final List<Definition> definitions = new ArrayList<>();
    private final Map<Definition, Definition> copies = new HashMap<>();
    private final Map<Index, Index> indices = new HashMap<>();

    private Excerpt() {}

    /** A formula whose one output is the term. */
    static Formula of(Term term, List<Input> inputs) {
        Excerpt excerpt = new Excerpt();
        Term body = excerpt.copy(term);
        excerpt.definitions.add(new Definition("(range)", List.of(), body, true, term.span()));
        return new Formula(inputs, List.copyOf(excerpt.definitions));
    }

    /** The search for the points that a count with no filter counts. */
    static Search search(Name name, Term.Reduce count, List<Input> inputs) {
        Excerpt excerpt = new Excerpt();
        List<Index> own = count.indices().stream().map(excerpt::copyIndex).toList();
        Term test = excerpt.copy(count.bodies().getFirst());
        return new Search(name.text(), new Formula(inputs, List.copyOf(excerpt.definitions)), own, test, name.span());
    }

    private Term copy(Term term) {
        return switch (term) {
            case Term.Literal _, Term.Scalar _ -> term;
            case Term.IndexValue value ->
                new Term.IndexValue(indices.getOrDefault(value.index(), value.index()), term.span());
            case Term.Read read -> copyRead(read);
            case Term.Has has -> new Term.Has(copyRead(has.read()), term.span());
            case Term.OrElse orElse -> new Term.OrElse(copyRead(orElse.read()), copy(orElse.fallback()), term.span());
            case Term.Convert convert -> new Term.Convert(copy(convert.operand()), term.type(), term.span());
            case Term.Apply apply ->
                new Term.Apply(apply.builtin(), copyAll(apply.operands()), term.type(), term.span());
            case Term.Where where ->
                new Term.Where(copy(where.test()), copy(where.ifTrue()), copy(where.ifFalse()), term.span());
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

    private Index copyIndex(Index index) {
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
        Array array = read.array() instanceof Definition definition ? asLet(definition) : read.array();
        return new Term.Read(array, copyAll(read.subscripts()), read.type(), read.span());
    }

    /** The axes read no definition, and so are kept. */
    private Definition asLet(Definition definition) {
        Definition copy = copies.get(definition);
        if (copy == null) {
            copy = new Definition(
                    definition.name(), definition.axes(), copy(definition.body()), false, definition.span());
            copies.put(definition, copy);
            definitions.add(copy);
        }
        return copy;
    }
}
