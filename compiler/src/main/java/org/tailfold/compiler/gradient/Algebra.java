package org.tailfold.compiler.gradient;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.formula.Array;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Terms;

/**
 * Builds terms so that equal ones are the same object, and folds the constants in them. A term is then a graph, which
 * is walked by identity.
 */
final class Algebra {
    private static final Set<Builtin> WHOLE = Set.of(
            Builtin.ADD, Builtin.SUBTRACT, Builtin.MULTIPLY, Builtin.NEGATE, Builtin.MIN, Builtin.MAX, Builtin.EQUAL);

    private record Key(Object head, Type type, List<Integer> parts) {}

    private final Map<Key, Term> byKey = new HashMap<>();
    private final List<Term> terms = new ArrayList<>();
    private final IdentityHashMap<Term, Integer> numbers = new IdentityHashMap<>();
    private final IdentityHashMap<Term, Term> imported = new IdentityHashMap<>();
    private final IdentityHashMap<Term, Set<Index>> free = new IdentityHashMap<>();
    private final IdentityHashMap<Term, String> names = new IdentityHashMap<>();
    private Span span = new Span(0, 0);

    /** The test of a {@code where} that stands for a {@linkplain Term.Shared#smooth term and its smooth form}. */
    private final Term smoothMark = intern(new Term.Scalar("(smooth)", Value.of(true), span));

    /** New terms point here. */
    void pointAt(Span place) {
        span = place;
    }

    Span span() {
        return span;
    }

    /** Any term as one of this algebra. A {@code ??} becomes a {@code where}. */
    Term of(Term term) {
        Term known = numbers.containsKey(term) ? term : imported.get(term);
        if (known == null) {
            known = switch (term) {
                case Term.Shared shared -> ofShared(shared);
                case Term.Derivative derivative -> of(derivative.value());
                case Term.OrElse orElse ->
                    where(
                            of(new Term.Has(orElse.read(), term.span())),
                            convert(of(orElse.read()), term.type()),
                            of(orElse.fallback()));
                default -> map(term, this::of);
            };
            imported.put(term, known);
        }
        return known;
    }

    private Term ofShared(Term.Shared shared) {
        Term value = of(shared.term());
        Term marked =
                shared.smooth().map(smooth -> withSmoothForm(value, of(smooth))).orElse(value);
        return shared.name().map(name -> named(marked, name)).orElse(marked);
    }

    /** The same term with other parts. Of a {@code has}, the parts are the subscripts; a reducer keeps its ranges. */
    Term map(Term term, UnaryOperator<Term> part) {
        Term mapped = switch (term) {
            case Term.Literal _, Term.Scalar _, Term.IndexValue _ -> intern(term);
            case Term.Read read ->
                intern(new Term.Read(read.array(), all(read.subscripts(), part), read.type(), read.span()));
            case Term.Has has -> intern(new Term.Has((Term.Read) map(has.read(), part), has.span()));
            case Term.Convert convert -> convert(part.apply(convert.operand()), term.type(), term.span());
            case Term.Apply apply -> apply(apply.builtin(), all(apply.operands(), part), term.type(), term.span());
            case Term.Where where ->
                where(part.apply(where.test()), part.apply(where.ifTrue()), part.apply(where.ifFalse()));
            case Term.Reduce reduce -> over(reduce, reduce.indices(), part);
            case Term.OrElse _, Term.Shared _, Term.Derivative _, Term.Recurrent _ ->
                throw new IllegalArgumentException("not of this algebra");
        };
        return nameOf(term).map(name -> named(mapped, name)).orElse(mapped);
    }

    Term over(Term.Reduce reduce, List<Index> indices, UnaryOperator<Term> part) {
        return intern(new Term.Reduce(
                reduce.reduction(),
                indices,
                part.apply(reduce.filter()),
                all(reduce.bodies(), part),
                reduce.type(),
                reduce.span()));
    }

    static List<Term> all(List<Term> terms, UnaryOperator<Term> part) {
        List<Term> mapped = new ArrayList<>();
        for (Term term : terms) {
            mapped.add(part.apply(term));
        }
        return mapped;
    }

    /** Rewrites each part of a term once. The rule is given a part, and the way to rewrite what lies inside it. */
    static Term rewrite(Term root, IdentityHashMap<Term, Term> done, BiFunction<Term, UnaryOperator<Term>, Term> rule) {
        Term known = done.get(root);
        if (known == null) {
            known = rule.apply(root, part -> rewrite(part, done, rule));
            done.put(root, known);
        }
        return known;
    }

    Term withSmoothForm(Term term, Term smooth) {
        return where(smoothMark, term, smooth);
    }

    Optional<Term> smoothForm(Term term) {
        return term instanceof Term.Where where && same(where.test(), smoothMark)
                ? Optional.of(where.ifFalse())
                : Optional.empty();
    }

    /** For people: the name of the {@code let} that the term was written out from. */
    Term named(Term term, String name) {
        if (!Terms.parts(term).isEmpty()) {
            names.putIfAbsent(term, name);
        }
        return term;
    }

    Optional<String> nameOf(Term term) {
        return Optional.ofNullable(names.get(term));
    }

    int number(Term term) {
        return Objects.requireNonNull(numbers.get(of(term)));
    }

    Term term(int number) {
        return terms.get(number);
    }

    Set<Index> indices(Term term) {
        Term own = of(term);
        Set<Index> found = free.get(own);
        if (found == null) {
            found = new LinkedHashSet<>();
            for (Term part : Terms.parts(own)) {
                found.addAll(indices(part));
            }
            if (own instanceof Term.IndexValue value) {
                found.add(value.index());
            } else if (own instanceof Term.Reduce reduce) {
                reduce.indices().forEach(found::remove);
            }
            free.put(own, found);
        }
        return found;
    }

    boolean uses(Term term, Collection<Index> some) {
        return !Collections.disjoint(indices(term), some);
    }

    /** Those that an index's range uses. */
    Set<Index> around(Index index) {
        Set<Index> found = new LinkedHashSet<>();
        Stream.of(index.first(), index.bound(), index.step()).forEach(part -> found.addAll(indices(part)));
        return found;
    }

    Term integer(long value) {
        return literal(Value.of(value));
    }

    Term real(Type type, double value) {
        return literal(Value.real(type, value));
    }

    Term bool(boolean value) {
        return literal(Value.of(value));
    }

    Term literal(Value value) {
        return intern(new Term.Literal(value, span));
    }

    /** A record's {@code equals} would walk a graph as a tree. */
    @SuppressWarnings("ReferenceEquality")
    static boolean same(Term first, Term second) {
        return first == second;
    }

    static boolean is(Term term, double value) {
        return term instanceof Term.Literal literal && literal.value().asDouble() == value;
    }

    static boolean is(Term term, Builtin builtin) {
        return term instanceof Term.Apply apply && apply.builtin() == builtin;
    }

    Term value(Index index) {
        return intern(new Term.IndexValue(index, span));
    }

    List<Term> values(List<Index> indices) {
        return indices.stream().map(this::value).toList();
    }

    /** From 0, in steps of 1. */
    Index index(String name, Term count) {
        return new Index(name, integer(0), count, false, integer(1), span);
    }

    Term.Read read(Array array, List<Term> subscripts, Type type) {
        return (Term.Read) intern(new Term.Read(array, subscripts, type, span));
    }

    Term reduce(Reduction reduction, List<Index> indices, Term filter, List<Term> bodies) {
        Type type = switch (reduction.rule()) {
            case PLACE, TALLY -> Type.INT;
            default -> bodies.getFirst().type();
        };
        return intern(new Term.Reduce(reduction, indices, filter, bodies, type, span));
    }

    Term convert(Term operand, Type type) {
        return convert(operand, type, span);
    }

    private Term convert(Term operand, Type type, Span place) {
        if (operand.type() == type) {
            return operand;
        }
        if (operand instanceof Term.Literal literal && type.isReal()) {
            return real(type, literal.value().asDouble());
        }
        boolean undoes = operand instanceof Term.Convert wide
                && wide.type() == Type.F64
                && type == Type.F32
                && wide.operand().type() == type;
        return undoes ? Terms.parts(operand).getFirst() : intern(new Term.Convert(operand, type, place));
    }

    /** Of operands that have one type. */
    Term apply(Builtin builtin, Term... operands) {
        Type type = switch (builtin.typing()) {
            case COMPARISON, EQUALITY, REAL_TEST -> Type.BOOL;
            default -> operands[operands.length - 1].type();
        };
        return apply(builtin, List.of(operands), type, span);
    }

    Term apply(Builtin builtin, List<Term> operands, Type type, Span place) {
        Term first = operands.getFirst();
        boolean cannotFail = first.type().isReal()
                || builtin == Builtin.NOT
                || (WHOLE.contains(builtin)
                        && operands.stream()
                                .allMatch(each -> each instanceof Term.Literal literal
                                        && Math.abs(literal.value().asDouble()) < 1 << 30));
        if (cannotFail && operands.stream().allMatch(Term.Literal.class::isInstance)) {
            Value value = builtin.value(
                    operands.stream().map(each -> ((Term.Literal) each).value()).toArray(Value[]::new), place);
            return convert(literal(value), type);
        }
        if (builtin == Builtin.EQUAL && first instanceof Term.IndexValue && same(first, operands.getLast())) {
            return bool(true);
        }
        if (builtin == Builtin.POWER && is(operands.getLast(), 1)) {
            return first;
        }
        boolean undoes = is(first, builtin) && (builtin == Builtin.NOT || (builtin == Builtin.NEGATE && type.isReal()));
        return undoes ? Terms.parts(first).getFirst() : intern(new Term.Apply(builtin, operands, type, place));
    }

    Term where(Term test, Term ifTrue, Term ifFalse) {
        if (test instanceof Term.Literal literal) {
            return literal.value().isTrue() ? ifTrue : ifFalse;
        }
        boolean isTest = ifTrue.type() == Type.BOOL && is(ifTrue, 1) && is(ifFalse, 0);
        return isTest ? test : intern(new Term.Where(test, ifTrue, ifFalse, span));
    }

    Term not(Term test) {
        return apply(Builtin.NOT, test);
    }

    /** A later test raises no error where an earlier one fails. */
    Term and(List<Term> tests) {
        return tests.stream().reduce(bool(true), (all, test) -> where(all, test, bool(false)));
    }

    Term or(Term first, Term second) {
        if (is(second, 0)) {
            return first;
        }
        if (same(first, second) || is(second, 1)) {
            return second;
        }
        return same(second, not(first)) ? bool(true) : where(first, bool(true), second);
    }

    private Term intern(Term term) {
        Object head = switch (term) {
            case Term.Literal literal -> literal.value();
            case Term.Scalar scalar -> List.of(scalar.name(), scalar.value());
            case Term.IndexValue value -> value.index();
            case Term.Read read -> read.array();
            case Term.Apply apply -> apply.builtin();
            case Term.Reduce reduce -> List.of(reduce.reduction(), reduce.indices());
            default -> term.getClass();
        };
        Key key = new Key(
                head, term.type(), Terms.parts(term).stream().map(this::number).toList());
        return byKey.computeIfAbsent(key, _ -> {
            numbers.put(term, terms.size());
            terms.add(term);
            return term;
        });
    }

    /** The term as later steps want it: a tree, but for its {@link Term.Shared} parts. */
    Term exported(Term root) {
        IdentityHashMap<Term, Integer> uses = new IdentityHashMap<>();
        Terms.within(root).forEach(term -> Terms.parts(term).forEach(part -> uses.merge(part, 1, Integer::sum)));
        Term tree = rewrite(root, new IdentityHashMap<>(), (term, part) -> {
            if (term instanceof Term.Where where && same(where.test(), smoothMark)) {
                return Term.Shared.of(part.apply(where.ifTrue()), part.apply(where.ifFalse()), names.get(term));
            }
            Term plain = exported(term, part);
            // Shared, an integer would lose its exactness past i64.
            boolean mayShare = term instanceof Term.Reduce || (term.type() != Type.INT && !(term instanceof Term.Read));
            boolean isShared = uses.getOrDefault(term, 0) > 1 || names.containsKey(term);
            return mayShare && isShared ? Term.Shared.of(plain, null, names.get(term)) : plain;
        });
        imported.put(tree, root);
        return tree;
    }

    private static Term exported(Term term, UnaryOperator<Term> part) {
        Span at = term.span();
        return switch (term) {
            case Term.Read read -> new Term.Read(read.array(), all(read.subscripts(), part), read.type(), at);
            case Term.Has has -> new Term.Has((Term.Read) part.apply(has.read()), at);
            case Term.Convert convert -> new Term.Convert(part.apply(convert.operand()), term.type(), at);
            case Term.Apply apply -> new Term.Apply(apply.builtin(), all(apply.operands(), part), term.type(), at);
            case Term.Where where
            when where.test() instanceof Term.Has has && same(has.read(), unconverted(where.ifTrue())) ->
                new Term.OrElse((Term.Read) part.apply(has.read()), part.apply(where.ifFalse()), at);
            case Term.Where where ->
                new Term.Where(part.apply(where.test()), part.apply(where.ifTrue()), part.apply(where.ifFalse()), at);
            case Term.Reduce reduce ->
                new Term.Reduce(
                        reduce.reduction(),
                        reduce.indices(),
                        part.apply(reduce.filter()),
                        all(reduce.bodies(), part),
                        term.type(),
                        at);
            default -> term;
        };
    }

    static Term unconverted(Term term) {
        return term instanceof Term.Convert convert ? convert.operand() : term;
    }
}
