package org.tailfold.compiler.gradient;

import java.util.Collection;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Typing;

/** Integer terms as {@link Affine} forms, and what the ranges of their indices prove. */
final class Integers {
    /** Sums and products of a few smaller constants cannot overflow. A larger one is an atom. */
    private static final long LARGEST = 1L << 40;

    private final Algebra algebra;
    private final Gradients.Values values;
    private final IdentityHashMap<Term, Affine> forms = new IdentityHashMap<>();

    Integers(Algebra algebra, Gradients.Values values) {
        this.algebra = algebra;
        this.values = values;
    }

    Affine of(Term term) {
        Term own = algebra.of(term);
        Affine form = forms.get(own);
        if (form == null) {
            form = parsed(own)
                    .filter(Integers::isSmall)
                    .orElseGet(() -> new Affine(0, Map.of(algebra.number(own), 1L)));
            forms.put(own, form);
        }
        return form;
    }

    Affine of(Index index) {
        return of(algebra.value(index));
    }

    private static boolean isSmall(Affine form) {
        return isSmall(form.constant())
                && form.factors().values().stream().allMatch(factor -> isSmall(factor) && Math.abs(factor) < 1 << 30);
    }

    private static boolean isSmall(long value) {
        return -LARGEST < value && value < LARGEST;
    }

    private Optional<Affine> parsed(Term term) {
        if (term instanceof Term.Literal literal) {
            return Optional.of(Affine.of(literal.value().bits()));
        }
        if (!(term instanceof Term.Apply apply)) {
            return Optional.empty();
        }
        Term left = apply.operands().getFirst();
        Term right = apply.operands().getLast();
        return switch (apply.builtin()) {
            case ADD -> Optional.of(of(left).plus(of(right)));
            case SUBTRACT -> Optional.of(of(left).minus(of(right)));
            case NEGATE -> Optional.of(of(left).times(-1));
            case MULTIPLY -> scaled(left, right).or(() -> scaled(right, left));
            default -> Optional.empty();
        };
    }

    /** A length or a scalar that multiplies no index stays as it is, so that another value needs no new kernel. */
    private Optional<Affine> scaled(Term term, Term scale) {
        boolean isPlain =
                scale instanceof Term.Literal || !algebra.indices(term).isEmpty();
        return (isPlain ? value(of(scale)) : Optional.<Long>empty())
                .filter(factor -> Math.abs(factor) < 1 << 22 && !values.isVaried(scale))
                .map(of(term)::times);
    }

    Term term(Affine form) {
        Term sum = null;
        for (long sign : new long[] {1, -1}) {
            for (Map.Entry<Integer, Long> each : form.factors().entrySet()) {
                long size = sign * each.getValue();
                if (size > 0) {
                    Term atom = algebra.term(each.getKey());
                    sum = plus(
                            sum, sign, size == 1 ? atom : algebra.apply(Builtin.MULTIPLY, algebra.integer(size), atom));
                }
            }
            if (sum == null && form.constant() != 0) {
                sum = algebra.integer(form.constant());
                form = new Affine(0, form.factors());
            }
        }
        if (sum == null) {
            return algebra.integer(0);
        }
        return form.constant() == 0 ? sum : plus(sum, form.constant(), algebra.integer(Math.abs(form.constant())));
    }

    private Term plus(@Nullable Term sum, long sign, Term more) {
        if (sum == null) {
            return sign > 0 ? more : algebra.apply(Builtin.NEGATE, more);
        }
        return algebra.apply(sign > 0 ? Builtin.ADD : Builtin.SUBTRACT, sum, more);
    }

    /** Rounded down. */
    Affine quotient(Affine form, long divisor) {
        return divisor == 1 || form.equals(Affine.of(0))
                ? form
                : of(algebra.apply(Builtin.FLOOR_DIVIDE, term(form), algebra.integer(divisor)));
    }

    Term divides(long divisor, Affine form) {
        Affine rest = form;
        for (Index index : indices(form)) {
            // Whole steps of an index may leave the remainder as it is.
            if (factor(rest, index) * step(index).orElse(1L) % divisor == 0) {
                rest = without(rest, index).plus(first(index).times(factor(rest, index)));
            }
        }
        boolean isSure = rest.constant() % divisor == 0
                && rest.factors().values().stream().allMatch(factor -> factor % divisor == 0);
        return isSure
                ? algebra.bool(true)
                : algebra.apply(
                        Builtin.EQUAL,
                        algebra.apply(Builtin.MODULO, term(form), algebra.integer(divisor)),
                        algebra.integer(0));
    }

    long factor(Affine form, Index index) {
        return form.factors().getOrDefault(algebra.number(algebra.value(index)), 0L);
    }

    Affine without(Affine form, Index index) {
        return form.without(algebra.number(algebra.value(index)));
    }

    Set<Index> indices(Affine form) {
        return algebra.indices(term(form));
    }

    /** Whether it is linear in each of these indices. */
    boolean isLinear(Affine form, Collection<Index> indices) {
        return form.factors().keySet().stream()
                .map(algebra::term)
                .allMatch(atom -> atom instanceof Term.IndexValue || !algebra.uses(atom, indices));
    }

    Affine first(Index index) {
        return of(index.first());
    }

    /** No value lies past it. */
    Affine last(Index index) {
        return of(index.bound()).plus(index.includesBound() ? 0 : -1);
    }

    Optional<Long> step(Index index) {
        return value(of(index.step())).filter(step -> step > 0);
    }

    /** How many values an index has. */
    Term count(Index index) {
        Affine width = last(index).minus(first(index));
        Term step = algebra.of(index.step());
        Affine count =
                (Algebra.is(step, 1) ? width : of(algebra.apply(Builtin.FLOOR_DIVIDE, term(width), step))).plus(1);
        return holds(count) ? term(count) : algebra.apply(Builtin.MAX, term(count), algebra.integer(0));
    }

    /** The test that a form is at least 0. */
    Term atLeast0(Affine form) {
        if (holds(form) || holds(form.times(-1).plus(-1))) {
            return algebra.bool(holds(form));
        }
        // The indices stay together on one side, where a window's position shows.
        TreeMap<Integer, Long> moving = new TreeMap<>(form.factors());
        moving.keySet().removeIf(atom -> algebra.indices(algebra.term(atom)).isEmpty());
        boolean isFloor = moving.isEmpty() || moving.firstEntry().getValue() > 0;
        Affine side = new Affine(0, moving).times(isFloor ? 1 : -1);
        Affine bound = isFloor ? side.minus(form) : form.plus(side);
        boolean isStrict = bound.constant() == (isFloor ? 1 : -1);
        Term end = term(isStrict ? new Affine(0, bound.factors()) : bound);
        return algebra.apply(
                isStrict ? Builtin.LESS : Builtin.LESS_OR_EQUAL,
                isFloor ? end : term(side),
                isFloor ? term(side) : end);
    }

    /** What is at least 0 exactly where a comparison of integers holds. */
    Optional<Affine> slack(Term test) {
        if (!(test instanceof Term.Apply apply)) {
            return Optional.empty();
        }
        if (apply.builtin() == Builtin.NOT) {
            return slack(apply.operands().getFirst()).map(form -> form.times(-1).plus(-1));
        }
        if (apply.builtin().typing() != Typing.COMPARISON
                || apply.operands().getFirst().type() != Type.INT) {
            return Optional.empty();
        }
        Affine rise = of(apply.operands().getLast()).minus(of(apply.operands().getFirst()));
        return Optional.of(
                switch (apply.builtin()) {
                    case LESS -> rise.plus(-1);
                    case LESS_OR_EQUAL -> rise;
                    case GREATER -> rise.times(-1).plus(-1);
                    default -> rise.times(-1);
                });
    }

    /** The difference of the sides of an equation of integers. */
    Optional<Affine> difference(Term test) {
        return test instanceof Term.Apply apply
                        && apply.builtin() == Builtin.EQUAL
                        && apply.operands().getFirst().type() == Type.INT
                ? Optional.of(of(apply.operands().getFirst())
                        .minus(of(apply.operands().getLast())))
                : Optional.empty();
    }

    /** Whether a form is at least 0 throughout the ranges of its indices. */
    boolean holds(Affine form) {
        return least(form).orElse(-1L) >= 0;
    }

    Optional<Long> least(Affine form) {
        return greatest(form.times(-1)).map(value -> -value);
    }

    /** A bound, if the data has no say. The innermost index goes first, since its range may hold the others. */
    Optional<Long> greatest(Affine form) {
        Index inner = form.factors().keySet().stream()
                .map(algebra::term)
                .flatMap(atom -> atom instanceof Term.IndexValue value ? Stream.of(value.index()) : Stream.empty())
                .max(Comparator.comparingInt(this::depth))
                .orElse(null);
        try {
            if (inner != null) {
                long factor = factor(form, inner);
                return greatest(without(form, inner).plus((factor > 0 ? last(inner) : first(inner)).times(factor)));
            }
            long sum = form.constant();
            for (Map.Entry<Integer, Long> each : form.factors().entrySet()) {
                Long end = end(algebra.term(each.getKey()), each.getValue() > 0).orElse(null);
                if (end == null) {
                    return Optional.empty();
                }
                sum = Math.addExact(sum, Math.multiplyExact(end, each.getValue()));
            }
            return Optional.of(sum).filter(value -> value != Long.MIN_VALUE);
        } catch (ArithmeticException _) {
            return Optional.empty();
        }
    }

    private Optional<Long> end(Term atom, boolean isUpper) {
        if (algebra.indices(atom).isEmpty()) {
            return values.atHand(atom);
        }
        if (!(atom instanceof Term.Apply apply)) {
            return Optional.empty();
        }
        Affine left = of(apply.operands().getFirst());
        Affine right = of(apply.operands().getLast());
        Optional<Long> divisor = value(right).filter(value -> value > 0);
        Function<Affine, Optional<Long>> end = isUpper ? this::greatest : this::least;
        return switch (apply.builtin()) {
            case FLOOR_DIVIDE -> divisor.flatMap(size -> end.apply(left).map(value -> Math.floorDiv(value, size)));
            case MODULO -> divisor.map(size -> isUpper ? size - 1 : 0);
            case MIN, MAX -> {
                boolean isMax = apply.builtin() == Builtin.MAX;
                List<Long> ends = Stream.of(left, right)
                        .flatMap(side -> end.apply(side).stream())
                        .toList();
                yield ends.size() < 2 && isMax == isUpper
                        ? Optional.empty()
                        : ends.stream().reduce(isMax ? Math::max : Math::min);
            }
            default -> Optional.empty();
        };
    }

    private int depth(Index index) {
        return 1 + algebra.around(index).stream().mapToInt(this::depth).max().orElse(0);
    }

    /** Its value, if it has one for the whole run, which takes no run to find. */
    Optional<Long> value(Affine form) {
        return indices(form).isEmpty() ? greatest(form).filter(Integers::isSmall) : Optional.empty();
    }

    /** The most values that an index takes at a time. */
    long length(Index index) {
        return greatest(last(index).minus(first(index)))
                .map(width -> Math.max(0, width / step(index).orElse(1L) + 1))
                .orElse(Long.MAX_VALUE);
    }

    /** Whether working it out raises no error, wherever that is done. */
    boolean isSafe(Term term) {
        return switch (term) {
            case Term.Scalar _ -> true;
            case Term.Has has -> has.read().subscripts().stream().allMatch(this::isSafe);
            case Term.Apply apply
            when apply.builtin() == Builtin.FLOOR_DIVIDE || apply.builtin() == Builtin.MODULO ->
                isSafe(apply.operands().getFirst())
                        && apply.type() == Type.INT
                        && value(of(apply.operands().getLast())).orElse(0L) > 0;
            case Term.Apply apply ->
                apply.builtin() != Builtin.POWER
                        && apply.builtin().typing() != Typing.INTEGER
                        && apply.operands().stream().allMatch(this::isSafe);
            default ->
                term instanceof Term.IndexValue
                        || term instanceof Term.Literal
                        || (term.type() == Type.INT && value(of(term)).isPresent());
        };
    }
}
