package org.tailfold.compiler.polynomial;

import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;

/** Special functions as branch-free arithmetic, within 16 ulp. */
final class Specials {
    /** From here on, a Bessel function is a sine of slowly changing modulus and phase. */
    private static final double WAVE = 8;

    private Specials() {}

    static @Nullable Expr of(Op op, Expr node) {
        Expr x = node.operands().getLast();
        return switch (op) {
            case ERFC -> erfc(x);
            case CBRT -> cbrt(x);
            case GAMMA -> Gammas.gamma(x);
            case LOG_GAMMA -> Gammas.lgamma(x);
            case BESSEL_J -> hasLowOrder(node) ? besselJ(node) : null;
            default -> null;
        };
    }

    static boolean hasLowOrder(Expr bessel) {
        Expr order = bessel.operand(0);
        return order.isConstant() && Math.abs(order.value().asDouble()) <= 1;
    }

    /** Shepherd and Laframboise's form, with x² split so that the Gaussian keeps its digits. */
    private static Expr erfc(Expr x) {
        Expr one = x.constant(1);
        Expr size = Reals.capped(x.abs(), Reals.constant(x, 11, 28));
        Expr near = size.over(size.plus(4));
        Expr scaled =
                Coefficients.ERFC.at(near.minus(x.constant(0.5))).fma(near, one).over(size.fma(x.constant(2), one));
        Expr square = size.times(size);
        Expr tail = scaled.fma(size.negate().fma(size, square), scaled).times(Exponentials.exp(square.negate()));
        return x.less(0).select(x.constant(2).minus(tail), tail);
    }

    /** Refines the reciprocal root, which takes no division. The last residual is exact, so cubes give their roots. */
    private static Expr cbrt(Expr x) {
        Expr size = x.abs();
        Expr third = x.constant(1.0 / 3);
        Expr reciprocal = roughReciprocalCubeRoot(size);
        for (int steps = Reals.isSingle(x) ? 1 : 2; steps > 0; steps--) {
            Expr miss = size.times(reciprocal).negate().fma(reciprocal.times(reciprocal), x.constant(1));
            Expr series = miss.fma(x.constant(14.0 / 81), x.constant(2.0 / 9)).fma(miss, third);
            reciprocal = reciprocal.times(miss).fma(series, reciprocal);
        }
        Expr slope = reciprocal.times(reciprocal);
        Expr root = size.times(slope);
        Expr square = root.times(root);
        Expr lack = root.negate().fma(root, square).fma(root, square.negate().fma(root, size));
        Expr isOrdinary = Reals.constant(x, 0x1p-90, 0x1p-900)
                .less(size)
                .and(size.less(Reals.constant(x, 0x1p120, 0x1p1000)))
                .or(size.equalTo(0));
        return isOrdinary.speculate(Reals.withSignOf(lack.fma(slope.times(third), root), x), x.apply(Op.CBRT));
    }

    /** Within 4%: a real's bits are nearly linear in its logarithm. Shifts divide them by 3. */
    private static Expr roughReciprocalCubeRoot(Expr x) {
        boolean isSingle = Reals.isSingle(x);
        Expr third = x.bits().shiftRight(2);
        for (int places = 2; places <= 16; places *= 2) {
            third = third.apply(isSingle ? Op.ADD32 : Op.ADD, third.shiftRight(places));
        }
        long origin = (long) Math.scalb(4.0 / 3 * (Reals.exponentBias(x) - 0.05), Reals.fractionBits(x));
        return x.graph()
                .integer(origin)
                .apply(isSingle ? Op.SUBTRACT32 : Op.SUBTRACT, third)
                .fromBits(x.type());
    }

    private static Expr besselJ(Expr node) {
        double order = node.operand(0).value().asDouble();
        boolean isEven = order == 0;
        Expr x = node.operand(1);
        Expr one = x.constant(1);
        Expr size = x.abs();
        Expr square = x.times(x);
        Expr series = (isEven ? Coefficients.J0 : Coefficients.J1)
                .at(square.minus(x.constant(WAVE * WAVE / 2)))
                .fma(square, one);
        Expr isNear = size.less(x.constant(WAVE));
        Expr inverse = one.over(isNear.select(x.constant(WAVE), size));
        Expr far = inverse.fma(inverse, x.constant(-0.5 / (WAVE * WAVE)));
        Expr lead =
                (isEven ? Coefficients.J0_PHASE : Coefficients.J1_PHASE).at(far).times(inverse);
        Expr wave = (isEven ? Coefficients.J0_MODULUS : Coefficients.J1_MODULUS)
                .at(far)
                .times(inverse.apply(Op.SQRT))
                .times(Trigonometry.advancedSine(size, isEven ? 0.25 : -0.25, lead));
        Expr value = isEven
                ? isNear.select(series, wave)
                : isNear.select(
                        series.times(x.constant(order / 2)).times(x),
                        wave.times(Reals.withSignOf(one, x)).times(x.constant(order)));
        return Trigonometry.isModest(x).speculate(value, node);
    }
}
