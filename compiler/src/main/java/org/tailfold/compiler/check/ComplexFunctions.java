package org.tailfold.compiler.check;

import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Term;

/** The elementary functions of complex numbers, with C's branch cuts and special values. */
final class ComplexFunctions {
    /** Whole exponents below this size are products, as in NumPy. */
    private static final int PRODUCT_EXPONENTS = 100;

    private final Phases phases;

    ComplexFunctions(Phases phases) {
        this.phases = phases;
    }

    static Real abs(Complex z) {
        return switch (z.parts()) {
            case REAL -> z.re().abs();
            case IMAGINARY -> z.im().abs();
            case BOTH -> z.re().apply(Builtin.HYPOT, z.im());
        };
    }

    static Real angle(Complex z) {
        return z.im().apply(Builtin.ATAN2, z.re());
    }

    Complex exp(Complex z) {
        Real x = z.re();
        Real y = z.im();
        if (z.parts() == Complex.Parts.REAL) {
            return z.with(x.apply(Builtin.EXP), y, z.parts());
        }
        Real cos = periodic(Builtin.COS, y);
        Real sin = periodic(Builtin.SIN, y);
        if (z.parts() == Complex.Parts.IMAGINARY) {
            return z.with(cos, sin);
        }
        // The size is two factors where it may overflow though a part does not.
        Real.Test isLarge = x.constant(88, 709).less(x).shared();
        Real size = isLarge.select(x.times(0.5), x).apply(Builtin.EXP).shared();
        Real rest = isLarge.select(size, x.constant(1)).shared();
        Real.Test hasNoAngle = x.isInfinite().and(y.isFinite().not()).shared();
        Real zero = x.constant(0);
        return z.with(
                        hasNoAngle.select(size, size.times(cos).times(rest)),
                        y.is(0)
                                .or(hasNoAngle.and(x.less(zero)))
                                .select(y.is(0).select(y, zero), size.times(sin).times(rest)))
                .smoothAs(polar(z, x.apply(Builtin.EXP), cos, sin));
    }

    /** No square overflows, and none cancels near 1. */
    static Complex log(Complex z) {
        Real x = z.re().abs().shared();
        Real y = z.im().abs().shared();
        Real.Test isSteep = x.less(y).shared();
        Real large = isSteep.select(y, x).shared();
        Real small = isSteep.select(x, y).shared();
        Real ratio = small.is(0).select(small, small.over(large)).shared();
        Real real = large.apply(Builtin.LOG)
                .plus(ratio.times(ratio).apply(Builtin.LOG1P).times(0.5));
        return z.with(x.isInfinite().or(y.isInfinite()).select(x.constant(Double.POSITIVE_INFINITY), real), angle(z))
                .smoothAs(z.with(abs(z).apply(Builtin.LOG), angle(z)));
    }

    static Complex sqrt(Complex z) {
        Real x = z.re();
        Real y = z.im();
        Real.Test isLarge = x.constant(1).less(x.abs().plus(y.abs())).shared();
        Real.Test isTiny =
                x.abs().plus(y.abs()).less(x.constant(0x1p-100, 0x1p-900)).shared();
        // The size must neither overflow nor be subnormal.
        Real scale = isLarge.select(x.constant(0x1p-2), isTiny.select(x.constant(0x1p60), x.constant(1)))
                .shared();
        Real back = isLarge.select(x.constant(2), isTiny.select(x.constant(0x1p-30), x.constant(1)));
        Real scaled = x.abs().times(scale).shared();
        Real size = scaled.apply(Builtin.HYPOT, y.times(scale));
        Real large = y.isInfinite()
                .select(
                        y.abs(),
                        scaled.plus(size).times(0.5).apply(Builtin.SQRT).times(back))
                .shared();
        Real small =
                y.isInfinite().or(large.is(0)).select(y, y.over(large.times(2))).shared();
        Real.Test isLeft = x.less(x.constant(0)).shared();
        Real half = angle(z).times(0.5).shared();
        return z.with(isLeft.select(small.abs(), large), isLeft.select(large.signedAs(y), small))
                .smoothAs(polar(z, abs(z).apply(Builtin.SQRT), half.apply(Builtin.COS), half.apply(Builtin.SIN)));
    }

    private static Complex polar(Complex like, Real size, Real cos, Real sin) {
        return like.with(size.times(cos), size.times(sin));
    }

    Complex sin(Complex z) {
        Hyperbolic y = Hyperbolic.of(z.im());
        Real imaginary = y.times(periodic(Builtin.COS, z.re()), y.sinh());
        return z.with(
                        y.times(periodic(Builtin.SIN, z.re()), y.cosh()),
                        hasNoAngle(z).select(z.im().abs(), imaginary))
                .smoothAs(z.with(
                        periodic(Builtin.SIN, z.re()).times(z.im().apply(Builtin.COSH)),
                        periodic(Builtin.COS, z.re()).times(z.im().apply(Builtin.SINH))));
    }

    Complex cos(Complex z) {
        Hyperbolic y = Hyperbolic.of(z.im());
        Real real = y.times(periodic(Builtin.COS, z.re()), y.cosh());
        return z.with(
                        hasNoAngle(z).select(z.im().abs(), real),
                        y.times(periodic(Builtin.SIN, z.re()), y.sinh()).negate())
                .smoothAs(z.with(
                        periodic(Builtin.COS, z.re()).times(z.im().apply(Builtin.COSH)),
                        periodic(Builtin.SIN, z.re())
                                .times(z.im().apply(Builtin.SINH))
                                .negate()));
    }

    private static Real.Test hasNoAngle(Complex z) {
        return z.im().isInfinite().and(z.re().isFinite().not());
    }

    /** The true cosh and sinh are these times the rest, which is 1 unless they may overflow. */
    private record Hyperbolic(Real cosh, Real sinh, Real rest) {
        static Hyperbolic of(Real y) {
            Real one = y.constant(1);
            Real.Test isLarge = y.constant(88, 709).less(y.abs()).shared();
            Real excess = isLarge.select(y.abs().times(0.5), y.abs())
                    .apply(Builtin.EXPM1)
                    .shared();
            Real exp = excess.plus(one).shared();
            Real sinh = isLarge.select(exp, excess.plus(excess.over(exp)))
                    .times(0.5)
                    .shared();
            return new Hyperbolic(
                    exp.plus(one.over(exp)).times(0.5),
                    y.is(0)
                            .select(y, y.less(y.constant(0)).select(sinh.negate(), sinh))
                            .shared(),
                    isLarge.select(exp, one).shared());
        }

        /** A factor of 0 gives 0, whatever the other is. */
        Real times(Real periodic, Real hyperbolic) {
            Real first = periodic.shared();
            Real second = hyperbolic.shared();
            Real product = first.times(second).times(rest).shared();
            return product.isNan().and(first.is(0).or(second.is(0))).select(first.constant(0), product);
        }
    }

    Complex power(Complex z, Complex w) {
        Real p = w.re();
        Complex nan = z.with(p.constant(Double.NaN), p.constant(Double.NaN));
        if (w.parts() == Complex.Parts.REAL && p.term() instanceof Term.Literal literal) {
            double exponent = literal.value().asDouble();
            if (exponent == 0.5) {
                return sqrt(z);
            }
            if (exponent == Math.rint(exponent) && Math.abs(exponent) < PRODUCT_EXPONENTS) {
                Complex product = products(z, (int) Math.abs(exponent));
                return exponent < 0 ? nan.where(isZero(z), z.constant(1).over(product)) : product;
            }
        }
        Complex ofZero =
                z.constant(1).where(isZero(w), z.constant(0).where(p.constant(0).less(p), nan));
        Real.Test isWhole =
                w.im().is(0).and(p.equalTo(p.apply(Builtin.ROUND))).and(p.abs().less(p.constant(PRODUCT_EXPONENTS)));
        Complex product = products(z, p.abs().shared());
        Complex ofWhole = z.constant(1).over(product).where(p.less(p.constant(0)), product);
        Complex general = exp(w.times(log(z)));
        return ofZero.where(isZero(z), ofWhole.where(isWhole, general))
                .smoothAs(ofWhole.where(isWhole, ofZero).where(isZero(z), general));
    }

    private static Real.Test isZero(Complex z) {
        return z.equalTo(z.constant(0));
    }

    private static Complex products(Complex z, int exponent) {
        if (exponent <= 1) {
            return exponent == 0 ? z.constant(1) : z;
        }
        Complex even = products(z.times(z), exponent / 2);
        return exponent % 2 == 0 ? even : z.times(even);
    }

    /** The same for an exponent that only the run knows. */
    private static Complex products(Complex z, Real exponent) {
        Complex product = z.constant(1);
        Complex square = z;
        Real rest = exponent;
        for (int bit = 1; bit < PRODUCT_EXPONENTS; bit *= 2) {
            Real half = rest.times(0.5).apply(Builtin.FLOOR).shared();
            product = product.where(half.times(2).equalTo(rest), product.times(square));
            square = square.times(square);
            rest = half;
        }
        return product;
    }

    private Real periodic(Builtin function, Real angle) {
        return new Real(
                phases.keptWide(Typed.weak(angle.apply(function).term())).term());
    }
}
