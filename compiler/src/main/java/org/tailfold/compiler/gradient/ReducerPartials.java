package org.tailfold.compiler.gradient;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.formula.Term;

/** The derivatives of one reducer by its terms. */
final class ReducerPartials {
    private final Algebra algebra;
    private final Integers integers;
    private final Lets lets;
    private final Term.Reduce reduce;
    private final Term x;
    private final List<Clause> terms;

    ReducerPartials(Algebra algebra, Integers integers, Lets lets, Term.Reduce reduce) {
        this.algebra = algebra;
        this.integers = integers;
        this.lets = lets;
        this.reduce = reduce;
        this.x = reduce.bodies().getFirst();
        this.terms = Clause.joined(Clause.loops(reduce.indices()), Clause.guards(reduce.filter()));
    }

    List<Partial> all() {
        return switch (reduce.reduction()) {
            case SUM -> List.of(new Partial(x, terms));
            case MEAN -> mean();
            case LOGSUMEXP -> List.of(new Partial(x, terms, softmax()));
            case VAR, STD, COV, CORR -> moment();
            case PROD -> product();
            case PROD_REAL, PROD_IMAG -> complexProduct();
            case MIN, MAX -> List.of(new Partial(x, best()));
            case SMALLEST ->
                List.of(new Partial(
                        x, ranked(Reduction.ARGSMALLEST, reduce.bodies().getLast())));
            case LARGEST ->
                List.of(new Partial(
                        x, ranked(Reduction.ARGLARGEST, reduce.bodies().getLast())));
            case MEDIAN -> quantile(algebra.real(Type.F64, 0.5));
            case QUANTILE -> quantile(reduce.bodies().getLast());
            case ARGMIN, ARGMAX, ARGSMALLEST, ARGLARGEST, COUNT, ANY, ALL -> List.of();
        };
    }

    private Rules rule(String text, Term... operands) {
        return Rules.of(algebra, text, operands);
    }

    private Term term(String text, Term... operands) {
        return rule(text, operands).term();
    }

    /** Another reducer, over those of the terms that pass a test. */
    private Term over(Reduction reduction, Term test, Term... bodies) {
        return lets.lifted(algebra.reduce(
                reduction, reduce.indices(), algebra.and(List.of(reduce.filter(), test)), List.of(bodies)));
    }

    private Term over(Reduction reduction, List<Term> bodies) {
        return over(reduction, algebra.bool(true), bodies.toArray(Term[]::new));
    }

    private Term count() {
        boolean isBox =
                reduce.indices().stream().allMatch(index -> !algebra.uses(integers.count(index), reduce.indices()));
        return isBox && Algebra.is(reduce.filter(), 1)
                ? reduce.indices().stream()
                        .map(integers::count)
                        .reduce((a, b) -> algebra.apply(Builtin.MULTIPLY, a, b))
                        .orElseThrow()
                : over(Reduction.COUNT, List.of(algebra.bool(true)));
    }

    private Term wide(Term term) {
        return algebra.convert(term, Type.F64);
    }

    private List<Clause> termsIf(Term test) {
        return Clause.joined(terms, Clause.guards(test));
    }

    private List<Term> weight() {
        return reduce.isWeighted() ? List.of(wide(reduce.bodies().getLast())) : List.of();
    }

    /**
     * In f64, so that an offset costs f32 data no digits. Under a weight that outweighs all others, a term is almost
     * the mean, so terms are first measured from the heaviest. A window's cannot be, since they slide.
     */
    private Term centred(Term body) {
        Term x = wide(body);
        if (mayWeighApart()) {
            x = term("x - heaviest", x, over(Reduction.MEAN, isHeaviest(), x));
        }
        return term(
                "x - mean",
                x,
                over(
                        Reduction.MEAN,
                        Stream.concat(Stream.of(x), weight().stream()).toList()));
    }

    private boolean mayWeighApart() {
        return reduce.isWeighted() && reduce.reduction() != Reduction.MEAN && !lets.slides(reduce);
    }

    private Term isHeaviest() {
        return term("w == most", weight().getFirst(), over(Reduction.MAX, weight()));
    }

    /** NumPy's, which is the sum over the terms of each one's weight times the others' share. */
    private Term weightedDivisor(Term total, Term squares) {
        if (!mayWeighApart()) {
            return term("total * (1 - squares)", total, squares);
        }
        Term w = weight().getFirst();
        Term besideHeaviest = term(
                "lighter + w * (ties - 1)",
                over(Reduction.SUM, algebra.not(isHeaviest()), w),
                w,
                over(Reduction.COUNT, List.of(isHeaviest())));
        return over(
                Reduction.SUM,
                List.of(term("w * (where(top, beside, total - w) / total)", w, isHeaviest(), besideHeaviest, total)));
    }

    /** The total has lost the digits of any offset. Terms that are worked out for each pair have lost them too. */
    private Rules softmax() {
        boolean isGenerated = !(Algebra.unconverted(x) instanceof Term.Read) && lets.isOfPairs(algebra.indices(x));
        // A window slides, so its terms cannot be measured from its own total.
        if (lets.slides(reduce) && !isGenerated) {
            return rule("exp(x - total)", wide(x), over(Reduction.LOGSUMEXP, List.of(wide(x))));
        }
        Term share = term("exp(x - total)", x, lets.lifted(reduce));
        return isGenerated ? rule("share", share) : rule("1 / all * share", over(Reduction.SUM, List.of(share)), share);
    }

    private List<Partial> mean() {
        if (!reduce.isWeighted()) {
            return List.of(new Partial(x, terms, rule("1 / count", count())));
        }
        Term w = reduce.bodies().getLast();
        Term total = over(Reduction.SUM, weight());
        return List.of(
                new Partial(x, termsIf(term("w != 0", w)), rule("1 * (w / total)", w, total)),
                new Partial(w, mayWeigh(x, x), rule("1 * (deviation / total)", centred(x), total)));
    }

    /** A term of weight 0 is left out. Unless it is no number, it would count with a little more. */
    private List<Clause> mayWeigh(Term first, Term second) {
        return termsIf(
                term("w != 0 or isfinite(x) and isfinite(y)", reduce.bodies().getLast(), first, second));
    }

    /** Each is a sum of products of deviations, over a divisor. Deviations are scaled first, so that no product leaves the range. */
    private List<Partial> moment() {
        Reduction reduction = reduce.reduction();
        Term y = reduce.bodies().get(reduction.bodyCount() - 1);
        Term value = lets.lifted(reduce);
        Term w = reduce.isWeighted() ? reduce.bodies().getLast() : algebra.integer(1);
        Term total = reduce.isWeighted() ? over(Reduction.SUM, weight()) : count();
        Term squares = reduce.isWeighted()
                ? term("squares / total / total", over(Reduction.SUM, List.of(term("f64(w)^2", w))), total)
                : total;
        Term divisor = reduce.isWeighted() ? weightedDivisor(total, squares) : term("count - 1", total);
        UnaryOperator<Product> share = reduce.isWeighted()
                ? rule("1 * (w / divisor)", w, divisor)::scale
                : rule("1 / divisor", divisor)::scale;
        // As abs does, std has the derivative 0 at 0.
        Term varies = reduction == Reduction.STD ? term("std != 0", value) : algebra.bool(true);
        List<Clause> kept = termsIf(algebra.and(List.of(varies, term("w != 0", wide(w)))));
        BiFunction<Term, Rules, Partial> by =
                (body, rule) -> new Partial(body, kept, product -> rule.scale(share.apply(product)));

        Term dx = centred(x);
        Term dy = centred(y);
        Term growth = term("1 - 2 * w / total + squares", wide(w), total, squares);
        List<Partial> partials = new ArrayList<>();
        Term byWeight = switch (reduction) {
            case STD -> {
                partials.add(by.apply(x, rule("1 * (dx / std)", dx, value)));
                yield term("(dx * (dx / std) - std * growth) / 2", dx, value, growth);
            }
            case CORR -> {
                Term sx = spread(x);
                Term sy = spread(y);
                Term ux = term("dx / sx", dx, sx);
                Term uy = term("dy / sy", dy, sy);
                partials.add(by.apply(x, rule("1 * (uy - r * ux) / sx", uy, value, ux, sx)));
                partials.add(by.apply(y, rule("1 * (ux - r * uy) / sy", ux, value, uy, sy)));
                yield term("ux * uy - r * (ux * ux + uy * uy) / 2", ux, uy, value);
            }
            default -> {
                partials.add(by.apply(x, rule("dy", dy)));
                partials.add(by.apply(y, rule("dx", dx)));
                yield term("dx * dy - cov * growth", dx, dy, value, growth);
            }
        };
        if (reduce.isWeighted()) {
            partials.add(new Partial(
                    w,
                    Clause.joined(mayWeigh(x, y), Clause.guards(varies)),
                    rule("1 * (change / divisor)", byWeight, divisor)));
        }
        return partials;
    }

    private Term spread(Term body) {
        return over(
                Reduction.STD,
                Stream.concat(Stream.of(wide(body)), weight().stream()).toList());
    }

    /**
     * The product of the other terms. Where one of those is 0, it stands as the sum of the zeros, which has the same
     * derivative; so this is right up to second derivatives.
     */
    private List<Partial> product() {
        Term isZero = term("x == 0", x);
        Term rest = over(Reduction.PROD, algebra.not(isZero), wide(x));
        Term zeros = over(Reduction.COUNT, List.of(isZero));
        Term zero = over(Reduction.SUM, isZero, wide(x));
        Term whole = term("where(zeros == 0, rest, where(zeros == 1, rest * zero, 0))", zeros, rest, zero);
        Term pair = term("where(zeros == 2, rest, 0)", zeros, rest);
        return List.of(
                new Partial(x, termsIf(algebra.not(isZero)), rule("1 * (whole / x)", whole, x)),
                new Partial(
                        x,
                        termsIf(isZero),
                        rule("where(zeros == 1, rest, pair * zero) - pair * x", zeros, rest, pair, zero, x)));
    }

    /** The same, in complex arithmetic. */
    private List<Partial> complexProduct() {
        Term y = reduce.bodies().getLast();
        Term isZero = term("x == 0 and y == 0", x, y);
        Term re = over(Reduction.PROD_REAL, algebra.not(isZero), wide(x), wide(y));
        Term im = over(Reduction.PROD_IMAG, algebra.not(isZero), wide(x), wide(y));
        Term others = term("zeros - where(own, 1, 0)", over(Reduction.COUNT, List.of(isZero)), isZero);
        String zeroPart = "where(others == 0, one, where(others == 1, zero - where(own, part, 0), 0))";
        Term[] zero = {
            term(zeroPart, others, algebra.integer(1), over(Reduction.SUM, isZero, wide(x)), isZero, x),
            term(zeroPart, others, algebra.integer(0), over(Reduction.SUM, isZero, wide(y)), isZero, y)
        };
        Term size = term("hypot(f64(x), y)", x, y);
        Term[] inverse = {
            term("where(own, 1, x / size / size)", isZero, x, size),
            term("where(own, 0, -y / size / size)", isZero, y, size)
        };
        Term[] partial = times(times(new Term[] {re, im}, inverse), zero);
        boolean isReal = reduce.reduction() == Reduction.PROD_REAL;
        return List.of(
                new Partial(x, terms, rule("part", partial[isReal ? 0 : 1])),
                new Partial(y, terms, rule(isReal ? "-part" : "part", partial[isReal ? 1 : 0])));
    }

    private Term[] times(Term[] z, Term[] w) {
        return new Term[] {term("a * c - b * d", z[0], w[0], z[1], w[1]), term("a * d + b * c", z[0], w[1], z[1], w[0])
        };
    }

    /** An index at a time: the place of the best of the later indices' best terms. */
    private List<Clause> best() {
        Reduction place = reduce.reduction() == Reduction.MIN ? Reduction.ARGMIN : Reduction.ARGMAX;
        List<Clause> choices = new ArrayList<>(Clause.guards(term("count > 0", count())));
        List<Index> indices = reduce.indices();
        for (int at = 0; at < indices.size(); at++) {
            List<Index> later = indices.subList(at + 1, indices.size());
            Term has = later.isEmpty()
                    ? reduce.filter()
                    : term(
                            "count > 0",
                            algebra.reduce(Reduction.COUNT, later, reduce.filter(), List.of(algebra.bool(true))));
            Term best = later.isEmpty() ? x : algebra.reduce(reduce.reduction(), later, reduce.filter(), List.of(x));
            Term chosen = algebra.reduce(place, List.of(indices.get(at)), has, List.of(best));
            List<Index> earlier = indices.subList(0, at);
            List<Term> places = choices.stream()
                    .flatMap(clause ->
                            clause instanceof Clause.Choice choice ? Stream.of(choice.value()) : Stream.empty())
                    .toList();
            choices.add(new Clause.Choice(
                    indices.get(at), lets.lifted(new Substitution(algebra, integers, earlier, places).apply(chosen))));
        }
        return choices;
    }

    /** Several indices are the digits of one, in the box around their ranges. */
    private List<Clause> ranked(Reduction place, Term rank) {
        List<Index> indices = reduce.indices();
        if (indices.size() == 1) {
            return List.of(new Clause.Choice(indices.getFirst(), over(place, List.of(x, rank))));
        }
        List<Term> lengths =
                IntStream.range(0, indices.size()).mapToObj(this::longest).toList();
        Index point = algebra.index(
                "point",
                lengths.stream()
                        .reduce((a, b) -> algebra.apply(Builtin.MULTIPLY, a, b))
                        .orElseThrow());
        List<Term> values = new ArrayList<>();
        List<Term> tests = new ArrayList<>();
        for (int at = 0; at < indices.size(); at++) {
            Substitution earlier = new Substitution(algebra, integers, indices.subList(0, at), values);
            Term digit = algebra.value(point);
            for (Term length : lengths.subList(at + 1, lengths.size())) {
                digit = term("point // length", digit, length);
            }
            digit = at == 0 ? digit : term("rest % length", digit, lengths.get(at));
            Index index = indices.get(at);
            if (!Algebra.same(integers.count(index), lengths.get(at))) {
                tests.add(term("digit < count", digit, earlier.apply(integers.count(index))));
            }
            values.add(integers.term(integers.of(
                    term("first + step * digit", earlier.apply(index.first()), earlier.apply(index.step()), digit))));
        }
        Substitution digits = new Substitution(algebra, integers, indices, values);
        tests.add(digits.apply(reduce.filter()));
        List<Clause> choices = new ArrayList<>();
        choices.add(new Clause.Choice(
                point,
                lets.lifted(
                        algebra.reduce(place, List.of(point), algebra.and(tests), List.of(digits.apply(x), rank)))));
        indices.forEach(index -> choices.add(new Clause.Choice(index, digits.apply(algebra.value(index)))));
        return choices;
    }

    /** The most values that an index has, for any values of the earlier ones. */
    private Term longest(int at) {
        List<Index> earlier = reduce.indices().subList(0, at);
        Term count = integers.count(reduce.indices().get(at));
        return algebra.uses(count, earlier)
                ? lets.lifted(algebra.reduce(Reduction.MAX, earlier, algebra.bool(true), List.of(count)))
                : count;
    }

    /** It lies between the terms of two ranks. */
    private List<Partial> quantile(Term share) {
        Term count = count();
        List<Clause> any = Clause.guards(term("count > 0", count));
        Term position = term("share * (count - 1)", share, count);
        // At the last rank, the line is that from the one before.
        Term low = term("max(min(int(position), count - 2), 0)", position, count);
        Term high = term("min(low + 1, count - 1)", low, count);
        Term part = term("position - low", position, low);
        Term slope = term(
                "f64(high) - low",
                over(Reduction.SMALLEST, List.of(x, high)),
                over(Reduction.SMALLEST, List.of(x, low)));
        // A rank of no weight is left out, unless the share itself may vary.
        boolean isFixed = share instanceof Term.Literal;
        return List.of(
                new Partial(
                        x,
                        Clause.joined(
                                Clause.joined(
                                        any, Clause.guards(isFixed ? term("part != 1", part) : algebra.bool(true))),
                                ranked(Reduction.ARGSMALLEST, low)),
                        rule("1 - part", part)),
                new Partial(
                        x,
                        Clause.joined(
                                Clause.joined(
                                        any, Clause.guards(isFixed ? term("part != 0", part) : algebra.bool(true))),
                                ranked(Reduction.ARGSMALLEST, high)),
                        rule("part", part)),
                new Partial(share, any, rule("(count - 1) * slope", count, slope)));
    }
}
