package org.tailfold.compiler.check;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.formula.Term;

/** A reducer of complex terms, as several of reals over the same indices. */
final class ComplexReducers {
    private final List<Index> indices;
    private final Typed filter;
    private final List<Typed> weight;
    private final Sort sort;
    private final Span span;

    /** A body's parts. A real one stays as it is, since the moments of integers are not rounded first. */
    private record Body(Typed re, Optional<Typed> im) {
        static Body of(Operand operand, Sort sort) {
            if (operand instanceof Typed x && x.sort().type() == Type.INT) {
                return new Body(x, Optional.empty());
            }
            Complex z = Complex.of(operand, sort, operand.span());
            return new Body(
                    new Typed(z.re().term(), sort),
                    Optional.of(new Typed(z.im().term(), sort)).filter(_ -> z.parts() != Complex.Parts.REAL));
        }
    }

    private ComplexReducers(List<Index> indices, Typed filter, List<Typed> weight, Sort sort, Span span) {
        this.indices = indices;
        this.filter =
                new Typed(Term.Shared.of(filter.as(Type.BOOL)), filter.sort().giving(Type.BOOL));
        this.weight = weight;
        this.sort = sort;
        this.span = span;
    }

    static Operand reduce(Reduction reduction, List<Index> indices, Typed filter, List<Operand> bodies, Span span) {
        if (!Set.of(Reduction.SUM, Reduction.PROD, Reduction.MEAN).contains(reduction)
                && reduction.rule() != Reduction.Rule.MOMENT) {
            bodies.forEach(body -> ComplexCalls.real(body, reduction.spelling()));
        }
        List<Typed> weight = bodies.stream()
                .skip(reduction.bodyCount())
                .map(each -> ComplexCalls.real(each, "a weight"))
                .map(each -> new Typed(Term.Shared.of(each.term()), each.sort()))
                .toList();
        Sort sort = bodies.stream()
                .map(Operand::sort)
                .reduce(Sort::join)
                .orElseThrow()
                .chosenBy(filter.sort());
        Operand first = bodies.getFirst();
        Operand second = bodies.get(reduction.bodyCount() - 1);
        ComplexReducers over = new ComplexReducers(indices, filter, weight, sort, span);
        Complex z = Complex.of(first, sort, span);
        return switch (reduction) {
            case SUM -> z.with(over.of(reduction, z.re()), over.of(reduction, z.im()), z.parts());
            case MEAN -> z.with(over.of(reduction, z.re()), over.of(reduction, z.im()));
            case PROD ->
                z.with(over.of(Reduction.PROD_REAL, z.re(), z.im()), over.of(Reduction.PROD_IMAG, z.re(), z.im()));
            case VAR -> z.giving(over.of(reduction, z.re()).plus(over.of(reduction, z.im())));
            case STD -> z.giving(over.std(Body.of(first, sort)));
            case COV -> over.cov(Body.of(first, sort), Body.of(second, sort));
            // A covariance may leave the range of f32 where a correlation is ordinary.
            default ->
                Complex.of(
                        new ComplexReducers(indices, filter, weight, Sort.F64, span)
                                .corr(Body.of(first, Sort.F64), Body.of(second, Sort.F64)),
                        sort,
                        span);
        };
    }

    private Real std(Body z) {
        Real real = of(Reduction.STD, List.of(z.re));
        return z.im.map(im -> real.apply(Builtin.HYPOT, of(Reduction.STD, List.of(im))))
                .orElse(real);
    }

    /** Of the first and the conjugate of the second. */
    private Complex cov(Body z, Body w) {
        Real real = cov(z.re, w.re);
        if (z.im.isPresent() && w.im.isPresent()) {
            real = real.plus(cov(z.im.get(), w.im.get()));
        }
        real = real.shared();
        Real imaginary = Stream.concat(
                        z.im.map(im -> cov(im, w.re)).stream(),
                        w.im.map(im -> cov(z.re, im).negate()).stream())
                .reduce(Real::plus)
                .orElse(real.constant(0));
        return new Complex(real, imaginary, Complex.Parts.BOTH, sort, span);
    }

    private Real cov(Typed x, Typed y) {
        return of(Reduction.COV, List.of(x, y));
    }

    private Complex corr(Body z, Body w) {
        Complex cov = cov(z, w);
        Real spread = std(z).times(std(w)).shared();
        return cov.with(clipped(cov.re().over(spread)), clipped(cov.im().over(spread)));
    }

    private static Real clipped(Real part) {
        return part.apply(Builtin.MIN, part.constant(1)).apply(Builtin.MAX, part.constant(-1));
    }

    private Real of(Reduction reduction, Real... bodies) {
        return of(
                reduction,
                Stream.of(bodies).map(body -> new Typed(body.term(), sort)).toList());
    }

    private Real of(Reduction reduction, List<Typed> bodies) {
        List<Typed> all = Stream.concat(bodies.stream(), weight.stream()).toList();
        return new Real(Promotion.reduce(reduction, indices, filter, all, span).as(sort.type()));
    }
}
