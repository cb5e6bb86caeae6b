package org.tailfold.compiler.gradient;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Earlier;
import org.tailfold.compiler.formula.Extent;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Recurrence;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Terms;
import org.tailfold.compiler.formula.Typing;
import org.tailfold.compiler.syntax.Constant;

/**
 * The definitions that a gradient reads. A reducer gets one of its own, so that its value and its derivative are
 * worked out once. But no array is made that is far larger than the data, as one of all pairs is: such a {@code let}
 * is written out where it is read.
 */
final class Lets {
    private static final int LARGER_THAN_DATA = 2;

    private final Algebra algebra;
    private final Integers integers;
    private final Gradients.Values values;
    private final Set<Definition> derived = new LinkedHashSet<>();
    private final Set<Definition> released = new HashSet<>();
    private final Set<String> names = new HashSet<>();
    private final Map<Definition, Term> bodies = new HashMap<>();
    private final IdentityHashMap<Term, Term> lifted = new IdentityHashMap<>();

    Lets(Algebra algebra, Integers integers, Gradients.Values values) {
        this.algebra = algebra;
        this.integers = integers;
        this.values = values;
    }

    static List<Index> indices(List<Definition.Axis> axes) {
        return axes.stream().map(Definition.Axis::index).toList();
    }

    /** A definition's body or a recurrence's step, {@linkplain #lifted lifted} below its top. */
    Term body(Definition definition) {
        Term body = bodies.get(definition);
        if (body == null) {
            if (definition.body() instanceof Term.Recurrent recurrent) {
                body = lifted(recurrent.recurrence().steps().get(recurrent.component()));
            } else if (algebra.of(definition.body()) instanceof Term.Reduce reduce) {
                body = algebra.map(reduce, this::lifted);
                if (algebra.indices(body).size() == definition.axes().size()) {
                    lifted.put(body, read(definition, algebra.values(indices(definition.axes()))));
                }
            } else {
                body = lifted(definition.body());
            }
            bodies.put(definition, body);
        }
        return body;
    }

    Term.Read read(Definition definition, List<Term> subscripts) {
        return algebra.read(definition, subscripts, definition.body().type());
    }

    /** The same value, with its reducers in {@code let}s, and the {@code let}s of pairs written out. */
    Term lifted(Term root) {
        return Algebra.rewrite(algebra.of(root), lifted, (term, part) -> {
            Term mapped = algebra.map(term, part);
            Term result = switch (mapped) {
                case Term.Read read
                when read.array() instanceof Definition definition && isWrittenOut(definition) ->
                    algebra.named(
                            new Substitution(algebra, integers, indices(definition.axes()), read.subscripts())
                                    .apply(lifted(definition.body())),
                            definition.name());
                case Term.Reduce _ when lifted.containsKey(mapped) -> lifted.get(mapped);
                case Term.Reduce reduce ->
                    named(algebra.nameOf(reduce).orElse(reduce.reduction().spelling() + "_"), reduce);
                default -> mapped;
            };
            lifted.putIfAbsent(mapped, result);
            lifted.putIfAbsent(result, result);
            return result;
        });
    }

    private boolean isWrittenOut(Definition definition) {
        return !derived.contains(definition)
                && !(definition.body() instanceof Term.Recurrent)
                && isOfPairs(definition.shape())
                && !sharesWork(algebra.of(definition.body()));
    }

    /** Whether some indices have far more values than the data has elements. */
    boolean isOfPairs(Set<Index> indices) {
        return isOfPairs(indices.stream()
                .map(index -> axis(index).map(Definition.Axis::count).orElse(Long.MAX_VALUE))
                .toList());
    }

    private boolean isOfPairs(List<Long> shape) {
        return shape.stream().filter(length -> length > 1).count() > 1
                && shape.stream().reduce(1L, Layout::saturatedProduct) / LARGER_THAN_DATA > values.dataSize();
    }

    /** A window or a group is cheap only as a whole array. */
    private boolean sharesWork(Term term) {
        return term instanceof Term.Reduce reduce
                && (slides(reduce) || links(reduce).findAny().isPresent());
    }

    /** Whether it may be a window or a running total. */
    boolean slides(Term.Reduce reduce) {
        return reduce.indices().stream()
                        .anyMatch(index -> algebra.uses(index.first(), algebra.indices(reduce))
                                || algebra.uses(index.bound(), algebra.indices(reduce)))
                || links(reduce).anyMatch(link -> link.builtin().typing() != Typing.EQUALITY);
    }

    /** The operations that join its own indices with outer ones, as {@code t + k} and {@code g[i] == b} do. */
    private Stream<Term.Apply> links(Term.Reduce reduce) {
        return Stream.concat(Stream.of(reduce.filter()), reduce.terms().stream())
                .flatMap(part -> Terms.within(part).stream())
                .flatMap(part -> part instanceof Term.Apply apply ? Stream.of(apply) : Stream.empty())
                .filter(apply -> apply.operands().getFirst().type() == Type.INT || apply.builtin() == Builtin.EQUAL)
                .filter(apply -> algebra.uses(apply, reduce.indices()) && algebra.uses(apply, algebra.indices(reduce)));
    }

    /** A read of a new {@code let} that holds the term, over the indices that it uses; or the term, if none can or should. */
    Term named(String name, Term term) {
        return named(name, term, List.of());
    }

    /** With these indices first, so that it lies in memory as another array does. */
    Term named(String name, Term term, List<Index> first) {
        List<Index> indices = Stream.concat(first.stream(), algebra.indices(term).stream())
                .distinct()
                .filter(algebra.indices(term)::contains)
                .toList();
        if (term instanceof Term.Read || Terms.parts(term).isEmpty() || readsEarlier(term)) {
            return term;
        }
        return axes(indices)
                .filter(axes ->
                        !isOfPairs(axes.stream().map(Definition.Axis::count).toList()) || sharesWork(term))
                .<Term>map(axes -> {
                    Term body = new Substitution(algebra, integers, indices, algebra.values(indices(axes))).apply(term);
                    return read(define(fresh(name), axes, algebra.exported(body)), algebra.values(indices));
                })
                .orElse(term);
    }

    static boolean readsEarlier(Term term) {
        return Terms.within(term).stream()
                .anyMatch(part -> part instanceof Term.Read read && read.array() instanceof Earlier);
    }

    /** Those of its recurrence, in order; or itself. */
    List<Definition> components(Definition definition) {
        return !(definition.body() instanceof Term.Recurrent own)
                ? List.of(definition)
                : Stream.concat(values.definitions().stream(), derived.stream())
                        .filter(other ->
                                other.body() instanceof Term.Recurrent part && part.recurrence() == own.recurrence())
                        .distinct()
                        .sorted(Comparator.comparingInt(other -> ((Term.Recurrent) other.body()).component()))
                        .toList();
    }

    /** Those of a recurrence that goes with another: new indices for its axes, and then for some outer indices. */
    Optional<List<Definition.Axis>> axes(Recurrence recurrence, List<Index> outer) {
        return axes(Stream.concat(indices(recurrence.axes()).stream(), outer.stream())
                .toList());
    }

    /** The components of a new recurrence. Its steps use {@code indices} for the axes, and read {@link Earlier}s of these names. */
    List<Definition> recurrence(
            List<String> names,
            List<Definition.Axis> axes,
            Recurrence.Order order,
            List<Index> indices,
            List<Term> steps) {
        Substitution own = new Substitution(algebra, integers, indices, algebra.values(indices(axes)));
        UnaryOperator<Term.Read> inOwnSeries = read -> {
            // Solving an equation may have put what an index equals in its place.
            List<Term> subscripts = new ArrayList<>(algebra.values(indices(axes)));
            subscripts.set(order.axis(), read.subscripts().get(order.axis()));
            return algebra.read(read.array(), subscripts, read.type());
        };
        Recurrence recurrence = new Recurrence(
                axes,
                order,
                steps.stream()
                        .map(own)
                        .map(step -> withReads(
                                step, read -> read.array() instanceof Earlier ? inOwnSeries.apply(read) : read))
                        .map(algebra::exported)
                        .toList());
        return IntStream.range(0, steps.size())
                .mapToObj(at -> define(names.get(at), axes, new Term.Recurrent(recurrence, at, algebra.span())))
                .toList();
    }

    /** A term with other reads in place of some. */
    Term withReads(Term root, UnaryOperator<Term.Read> replacement) {
        return Algebra.rewrite(root, new IdentityHashMap<>(), (term, part) -> switch (algebra.map(term, part)) {
            case Term.Read read -> replacement.apply(read);
            case Term.Has has -> algebra.of(new Term.Has(replacement.apply(has.read()), has.span()));
            case Term other -> other;
        });
    }

    private Definition define(String name, List<Definition.Axis> axes, Term body) {
        Definition definition = new Definition(name, axes, body, false, algebra.span());
        derived.add(definition);
        return definition;
    }

    String fresh(String name) {
        String unused = name.endsWith("_") ? name + 1 : name;
        for (int number = 2;
                values.isTaken(unused) || Constant.named(unused).isPresent() || !names.add(unused);
                number++) {
            unused = name + number;
        }
        return unused;
    }

    /** New indices whose ranges hold all the values of these. */
    private Optional<List<Definition.Axis>> axes(List<Index> indices) {
        List<Definition.Axis> axes =
                indices.stream().flatMap(index -> axis(index).stream()).toList();
        return Optional.of(axes).filter(_ -> axes.size() == indices.size());
    }

    private Optional<Definition.Axis> axis(Index index) {
        boolean isFixed = algebra.around(index).isEmpty();
        Function<Affine, Optional<Long>> byRun =
                end -> isFixed ? Optional.of(values.of(algebra.exported(integers.term(end)))) : Optional.empty();
        Long first = integers.least(integers.first(index))
                .or(() -> byRun.apply(integers.first(index)))
                .orElse(null);
        Long last = integers.greatest(integers.last(index))
                .or(() -> byRun.apply(integers.last(index)))
                .orElse(null);
        if (first == null || last == null || Math.abs((double) last - (double) first) > 0x1p62) {
            return Optional.empty();
        }
        Extent extent =
                Extent.between(first, last, true, isFixed ? integers.step(index).orElse(1L) : 1);
        boolean isPlain = isFixed
                && Stream.of(index.first(), index.bound(), index.step())
                        .flatMap(end -> Terms.within(end).stream())
                        .noneMatch(part -> part instanceof Term.Read || part instanceof Term.Reduce);
        Index own = isPlain
                ? new Index(
                        index.name(), index.first(), index.bound(), index.includesBound(), index.step(), index.span())
                : new Index(
                        index.name(),
                        algebra.integer(first),
                        scalar(index.name() + "_last", last),
                        true,
                        algebra.integer(extent.step()),
                        index.span());
        return Optional.of(new Definition.Axis(own, extent.start(), extent.step(), extent.count()));
    }

    /** Kernels take it as an argument, so another value needs no new ones. */
    Term scalar(String name, long value) {
        return algebra.of(new Term.Scalar(fresh("(" + name + ")"), Value.of(value), algebra.span()));
    }

    /** Hands over the new definitions that a term reads, each after those that it reads itself. */
    void release(Term term, Consumer<Definition> taker) {
        for (Term part : Terms.within(term)) {
            if (part instanceof Term.Read read && read.array() instanceof Definition definition) {
                release(definition, taker);
            } else if (part instanceof Term.Shared shared) {
                shared.smooth().ifPresent(smooth -> release(smooth, taker));
            }
        }
    }

    private void release(Definition definition, Consumer<Definition> taker) {
        if (derived.contains(definition) && released.addAll(components(definition))) {
            release(definition.body(), taker);
            // For people, a component comes after those that it reads, if they do not read each other.
            components(definition).stream()
                    .sorted(Comparator.comparingInt(this::componentsRead))
                    .forEach(taker);
        }
    }

    /** Itself included, and through others too. */
    private int componentsRead(Definition component) {
        if (!(component.body() instanceof Term.Recurrent own)) {
            return 1;
        }
        List<Integer> read = new ArrayList<>(List.of(own.component()));
        for (int at = 0; at < read.size(); at++) {
            for (Term part : Terms.within(own.recurrence().steps().get(read.get(at)))) {
                if (part instanceof Term.Read each
                        && each.array() instanceof Earlier other
                        && !read.contains(other.component())) {
                    read.add(other.component());
                }
            }
        }
        return read.size();
    }
}
