package org.tailfold.compiler.sweep;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.polynomial.Powers;
import org.tailfold.compiler.reduce.Additions;

/** For each function of one real: a bound on its derivative in a {@link Disc}, which is not finite if that holds a singularity. */
final class Slopes {
    private Slopes() {}

    /** Null if there is no rule. */
    static @Nullable Expr of(Op function, Disc x) {
        Expr c = x.centre();
        Expr one = c.constant(1);
        return switch (function) {
            case EXP, EXPM1 -> Additions.add(c, x.radius()).apply(Op.EXP);
            case SIN, COS, BESSEL_J -> cosh(x.radius());
            case SINH, COSH -> cosh(x.reach());
            case TAN ->
                inverseSquare(c.apply(Op.COS)
                        .abs()
                        .minus(x.radius().times(cosh(x.radius())))
                        .max(0));
            // |cosh z|^2 is sinh^2 of its real part plus cos^2 of its imaginary part.
            case TANH ->
                one.over(square(x.gap().apply(Op.EXPM1).times(c.constant(0.5)))
                        .plus(square(one.minus(square(x.radius()).times(c.constant(0.5)))
                                .max(0))));
            case LOG -> one.over(x.less(c));
            case LOG1P -> one.over(x.less(c.plus(1)));
            case LOG2 -> c.constant(1 / Math.log(2)).over(x.less(c));
            case LOG10 -> c.constant(1 / Math.log(10)).over(x.less(c));
            case SQRT -> c.constant(0.5).over(x.less(c).apply(Op.SQRT));
            case CBRT -> inverseSquare(x.gap().apply(Op.CBRT)).over(3);
            case ATAN -> inverseSquare(gapToI(x));
            case ASIN, ACOS -> one.over(gapsToOnes(x).apply(Op.SQRT));
            case ERF, ERFC ->
                square(x.radius()).minus(square(x.gap())).apply(Op.EXP).times(c.constant(1.13));
            case LOG_GAMMA -> digamma(x);
            case GAMMA ->
                x.less(c).apply(Op.GAMMA).max(x.reach().apply(Op.GAMMA)).times(digamma(x));
            default -> null;
        };
    }

    static Expr of(Call.Composite function, Disc x) {
        Expr c = x.centre();
        Expr one = c.constant(1);
        Expr pi = c.constant(Math.PI);
        return switch (function) {
            // It is the mean of cos(pi x t) over t from 0 to 1, and also a quotient that falls with x.
            case SINC ->
                cosh(x.radius().times(pi))
                        .times(one.over(x.gap().times(pi)).plus(1).over(x.gap()).min(pi.over(2)));
            case ASINH -> one.over(gapToI(x));
            case ACOSH -> one.over(x.less(c.minus(1)).times(x.less(c.plus(1))).apply(Op.SQRT));
            case ATANH -> one.over(gapsToOnes(x));
        };
    }

    /** For a real exponent. */
    static Expr ofPower(Disc x, Expr exponent) {
        Expr lower = exponent.minus(1);
        Expr nearest = exponent.less(1).select(x.gap(), x.reach());
        Expr isPolynomial =
                exponent.equalTo(exponent.apply(Op.FLOOR)).and(lower.less(0).not());
        return isPolynomial
                .or(exponent.constant(0).less(x.gap()))
                .select(power(nearest, lower).times(exponent.abs()), exponent.constant(Double.POSITIVE_INFINITY));
    }

    static Expr power(Expr base, Expr exponent) {
        return (exponent.isConstant() ? Powers.written(base, exponent.value().asDouble()) : Optional.<Expr>empty())
                .orElseGet(() -> base.apply(Op.POWER, exponent));
    }

    /** At least that, of a value that is not negative. */
    private static Expr cosh(Expr x) {
        return x.apply(Op.EXP).fma(x.constant(0.5), x.constant(0.5));
    }

    /** Right of 0, digamma is within 1 / Re z of log z. */
    private static Expr digamma(Disc x) {
        Expr low = x.less(x.centre());
        return low.apply(Op.LOG)
                .abs()
                .max(x.reach().apply(Op.LOG).abs())
                .plus(low.constant(1).over(low))
                .plus(2);
    }

    private static Expr gapToI(Disc x) {
        return x.less(x.centre().apply(Op.HYPOT, x.centre().constant(1)));
    }

    private static Expr gapsToOnes(Disc x) {
        return x.less(x.centre().constant(1).minus(x.centre()))
                .times(x.less(x.centre().plus(1)));
    }

    private static Expr square(Expr x) {
        return x.times(x);
    }

    private static Expr inverseSquare(Expr x) {
        return x.constant(1).over(square(x));
    }
}
