package org.tailfold.compiler.gradient;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Terms;

/**
 * Takes the sum of a term over a window apart: into factors that follow the result, times sums of factors that follow
 * the window's own indices.
 */
final class Separation {
    private static final int MOST_PARTS = 16;

    private final Algebra algebra;
    private final Set<Index> moving;
    private final Set<Index> anchors;
    private final UnaryOperator<Term> summing;
    private final IdentityHashMap<Term, List<Part>> known = new IdentityHashMap<>();

    private Type narrowest = Type.F32;

    /** {@code outer * inner}, times {@code exp(rise - fall)} if it has a growth. */
    private record Part(Term outer, Term inner, @Nullable Growth growth) {}

    private record Growth(Term rise, Term fall) {}

    /** @param summing gives the sum of a term over the window */
    Separation(Algebra algebra, Set<Index> moving, Set<Index> anchors, UnaryOperator<Term> summing) {
        this.algebra = algebra;
        this.moving = moving;
        this.anchors = anchors;
        this.summing = summing;
    }

    /** Empty if some factor follows both. */
    Optional<Term> sumOf(Term term) {
        if (parts(term).size() > 1) {
            // A difference of the parts may cancel.
            narrowest = Type.F64;
            known.clear();
        }
        List<Part> parts = parts(term);
        Type type = narrowest == Type.F64 ? narrowest : term.type();
        List<Product> sums = new ArrayList<>();
        for (Part part : parts) {
            Term inner = algebra.convert(part.inner, type);
            Optional<Term> sum = part.growth == null ? Optional.of(summing.apply(inner)) : growing(inner, part.growth);
            if (sum.isEmpty()) {
                return sum;
            }
            sums.add(product(sum.get(), part.outer).times(part.outer));
        }
        return sums.stream().reduce(Product::plus).map(Product::value);
    }

    /** A {@code logsumexp} for each sign, since the exponentials alone would overflow. */
    private Optional<Term> growing(Term factor, Growth growth) {
        // The window's loop is found once, for a product that holds the two values.
        Term pair = algebra.apply(
                Builtin.MULTIPLY, algebra.convert(factor, Type.F64), algebra.convert(growth.fall, Type.F64));
        if (!(summing.apply(pair) instanceof Term.Reduce sum)
                || !Algebra.is(sum.bodies().getFirst(), Builtin.MULTIPLY)) {
            return Optional.empty();
        }
        Term weight = Terms.parts(sum.bodies().getFirst()).getFirst();
        Term fall = Terms.parts(sum.bodies().getFirst()).getLast();
        Term log = Rules.of(algebra, "log(abs(weight)) - fall", weight, fall).term();
        Term[] sides = Stream.of("filter and not weight <= 0", "filter and weight < 0")
                .map(test -> algebra.reduce(
                        Reduction.LOGSUMEXP,
                        sum.indices(),
                        Rules.of(algebra, test, sum.filter(), weight).term(),
                        List.of(log)))
                .toArray(Term[]::new);
        Term fast = Rules.of(algebra, "exp(rise + gains) - exp(rise + losses)", growth.rise, sides[0], sides[1])
                .term();
        // The logarithm has no derivative where a weight is 0.
        Term plain = summing.apply(Rules.of(algebra, "f64(factor) * exp(rise - fall)", factor, growth.rise, growth.fall)
                .term());
        return Optional.of(algebra.withSmoothForm(fast, plain));
    }

    /** None if it cannot be taken apart. */
    private List<Part> parts(Term term) {
        List<Part> parts = known.get(term);
        if (parts == null) {
            parts = split(term);
            parts = parts.size() > MOST_PARTS ? List.of() : parts;
            known.put(term, parts);
        }
        return parts;
    }

    private boolean isMixed(Term term) {
        return algebra.uses(term, moving) && algebra.uses(term, anchors);
    }

    private List<Part> split(Term term) {
        Term one = algebra.real(Type.F32, 1);
        if (!isMixed(term)) {
            return List.of(algebra.uses(term, anchors) ? new Part(term, one, null) : new Part(one, term, null));
        }
        if (term instanceof Term.Convert convert && convert.operand().type().isReal()) {
            return parts(convert.operand());
        }
        if (!(term instanceof Term.Apply apply)) {
            return List.of();
        }
        Term left = apply.operands().getFirst();
        Term right = apply.operands().getLast();
        return switch (apply.builtin()) {
            case NEGATE -> negated(parts(left));
            case MULTIPLY ->
                parts(left).stream().allMatch(part -> part.growth == null)
                                || parts(right).stream().allMatch(part -> part.growth == null)
                        ? parts(left).stream()
                                .flatMap(a -> parts(right).stream().map(b -> times(a, b)))
                                .toList()
                        : List.of();
            case DIVIDE ->
                isMixed(right)
                        ? List.of()
                        : parts(left).stream().map(part -> over(part, right)).toList();
            case ADD, SUBTRACT ->
                !maySplit(left, right) || parts(left).isEmpty() || parts(right).isEmpty()
                        ? List.of()
                        : Stream.concat(
                                        parts(left).stream(),
                                        (apply.builtin() == Builtin.ADD ? parts(right) : negated(parts(right)))
                                                .stream())
                                .toList();
            case EXP ->
                Algebra.is(left, Builtin.SUBTRACT)
                                && !algebra.uses(Terms.parts(left).getFirst(), moving)
                                && !algebra.uses(Terms.parts(left).getLast(), anchors)
                        ? List.of(new Part(
                                one,
                                one,
                                new Growth(
                                        Terms.parts(left).getFirst(),
                                        Terms.parts(left).getLast())))
                        : List.of();
            default -> List.of();
        };
    }

    /** A difference of two exact values must stay as it is. One from a mean has that mean's rounding already. */
    private boolean maySplit(Term left, Term right) {
        return isMixed(left)
                || isMixed(right)
                || isMean(
                        right instanceof Term.Read read && read.array() instanceof Definition definition
                                ? definition.body()
                                : right);
    }

    private boolean isMean(Term term) {
        return algebra.of(term) instanceof Term.Reduce reduce
                && reduce.reduction() == Reduction.MEAN
                && reduce.type() == Type.F64;
    }

    private List<Part> negated(List<Part> parts) {
        return parts.stream()
                .map(part -> new Part(algebra.apply(Builtin.NEGATE, part.outer), part.inner, part.growth))
                .toList();
    }

    private Part times(Part a, Part b) {
        return new Part(times(a.outer, b.outer), times(a.inner, b.inner), a.growth == null ? b.growth : a.growth);
    }

    private Term times(Term a, Term b) {
        return product(a, b).times(b).value();
    }

    private Part over(Part part, Term divisor) {
        return algebra.uses(divisor, anchors)
                ? new Part(product(part.outer, divisor).over(divisor).value(), part.inner, part.growth)
                : new Part(
                        part.outer, product(part.inner, divisor).over(divisor).value(), part.growth);
    }

    /** In a type that holds the other too. */
    private Product product(Term first, Term other) {
        return Product.one(algebra, other.type() == Type.F64 || first.type() == Type.F64 ? Type.F64 : narrowest)
                .times(first);
    }
}
