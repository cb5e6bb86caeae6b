package org.tailfold.compiler.polynomial;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;

/**
 * Whole and half powers as roots and products, within 4 ulp and with the special values of {@code pow}. No step
 * overflows or underflows unless the result does.
 */
public final class Powers {
    private static final int HIGHEST = 16;
    /** Each costs less than an ulp. */
    private static final int MOST_ROUNDINGS = 4;

    /** A rounded value, and what it lacks. */
    private record Pair(Expr high, Expr low) {}

    private Powers() {}

    /** Empty unless the exponent is a small multiple of a half, other than 0. */
    public static Optional<Expr> written(Expr x, double exponent) {
        boolean isCovered = exponent != 0 && Math.abs(exponent) <= HIGHEST && 2 * exponent == Math.rint(2 * exponent);
        return isCovered ? Optional.of(power(x, exponent)) : Optional.empty();
    }

    private static Expr power(Expr x, double exponent) {
        int whole = (int) Math.abs(exponent);
        boolean hasHalf = whole != Math.abs(exponent);
        if (exponent < -1 && !hasHalf && whole <= 2 * MOST_ROUNDINGS) {
            return ofReciprocal(x, whole);
        }
        Expr base = x;
        Expr numerator = x.constant(1);
        if (exponent < -1) {
            // Scaled towards 1, the divisor is normal even where the quotient is not.
            int shift = Math.ceilDiv(Reals.fractionBits(x) + 2, whole);
            Expr isLarge = x.constant(1).less(x.abs());
            base = x.times(scale(isLarge, x, shift));
            numerator = scale(isLarge, x, shift * whole);
        }
        boolean isPlain = whole - 1 + (hasHalf ? 2 : 0) + (exponent < 0 ? 1 : 0) <= MOST_ROUNDINGS;
        Expr power = whole == 0 ? x.constant(1) : isPlain ? plain(base, whole) : rounded(compensated(base, whole));
        if (hasHalf) {
            Expr infinity = x.constant(Double.POSITIVE_INFINITY);
            power = power.times(x.equalTo(infinity.negate()).select(infinity, x).apply(Op.SQRT));
        }
        Expr result = exponent < 0 ? numerator.over(power) : power;
        return hasHalf ? result.abs() : result;
    }

    /**
     * All such powers of one base share a division, as those of a potential and its force do. What the reciprocal lost is
     * put back at the end, and for a high power what its square lost too.
     */
    private static Expr ofReciprocal(Expr x, int exponent) {
        Expr reciprocal = x.constant(1).over(x);
        Expr lost = x.negate().fma(reciprocal, x.constant(1));
        Pair square = product(reciprocal, reciprocal);
        Expr power = plain(square.high, exponent / 2);
        power = exponent % 2 == 0 ? power : power.times(reciprocal);
        Expr share = lost.times(exponent);
        if (exponent > MOST_ROUNDINGS) {
            share = square.low.times(x.times(x)).fma(x.constant(exponent / 2), share);
        }
        Expr corrected = power.fma(share, power);
        // A zero keeps its sign, and an infinity stays.
        return x.constant(0).less(corrected.abs()).select(corrected, power);
    }

    private static Expr scale(Expr shrinks, Expr like, int shift) {
        return shrinks.select(like.constant(Math.scalb(1.0, -shift)), like.constant(Math.scalb(1.0, shift)));
    }

    private static Expr plain(Expr x, int exponent) {
        if (exponent == 1) {
            return x;
        }
        Expr root = plain(x, exponent / 2);
        return exponent % 2 == 0 ? root.times(root) : root.times(root).times(x);
    }

    private static Pair compensated(Expr x, int exponent) {
        if (exponent == 2) {
            return product(x, x);
        }
        boolean squares = exponent % 2 == 0;
        Pair part = compensated(x, squares ? exponent / 2 : exponent - 1);
        Pair next = product(part.high, squares ? part.high : x);
        return new Pair(next.high, part.low.fma(squares ? part.high.times(2) : x, next.low));
    }

    private static Pair product(Expr a, Expr b) {
        return new Pair(a.times(b), a.fma(b, a.times(b).negate()));
    }

    /** A zero keeps its sign, and an infinity stays. */
    private static Expr rounded(Pair pair) {
        return pair.low.abs().less(pair.high.abs()).select(pair.high.plus(pair.low), pair.high);
    }

    /**
     * For a device with a quick reciprocal root: {@code x^-0.5}, {@code x^-1.5} and a division by {@code x^1.5} by way
     * of that. Any other node stays. A node's operands must have come here first.
     */
    public static Expr byReciprocalRoot(Expr node) {
        if (node.isKnown() || !node.type().isReal()) {
            return node;
        }
        if (node.is(Op.ADD)) {
            return contracted(node);
        }
        Expr x = node.is(Op.ABS) || node.is(Op.DIVIDE) ? radicand(node) : null;
        if (x == null) {
            return node;
        }
        return node == power(x, -0.5)
                ? timesReciprocalRoot(x.constant(1), x, node)
                : overThreeHalves(node, x)
                        .map(factor -> timesReciprocalRoot(factor, plain(x, 3), node))
                        .orElse(node);
    }

    /**
     * For a CPU, whose divider takes as long over a root and a quotient as sixty other operations: an f32 {@code x^-1.5}, or a
     * division by {@code x^1.5}, by Newton's method. It is within 3 ulp.
     */
    public static Expr byNewton(Expr node) {
        Expr x = node.type() == Type.F32 && !node.isKnown() && (node.is(Op.ABS) || node.is(Op.DIVIDE))
                ? radicand(node)
                : null;
        Expr factor = x == null ? null : overThreeHalves(node, x).orElse(null);
        if (x == null || factor == null) {
            return node;
        }
        // Halving the bits halves the exponent, which gives the reciprocal root within 4%.
        Expr root = x.bits()
                .constant(0x5f37_5a86)
                .apply(Op.SUBTRACT32, x.bits().shiftRight(1))
                .fromBits(Type.F32);
        // One step, scaled so that it errs by 9e-4 either way; a series in the residual does the rest.
        root = root.times(x.times(x.constant(-0.50044)).times(root).fma(root, x.constant(1.50132)));
        Expr square = root.times(root);
        Expr cube = square.times(root);
        Expr residual = x.negate().fma(square, x.constant(1));
        Expr power = cube.times(residual).fma(residual.fma(x.constant(1.875), x.constant(1.5)), cube);
        // One comparison of the bits, as if unsigned, tests both ends of the range.
        int least = Float.floatToIntBits(0x1p-82f);
        Expr above = x.bits().apply(Op.SUBTRACT32, x.bits().constant(least + Integer.MIN_VALUE));
        return above.less(Float.floatToIntBits(0x1p82f) - least + Integer.MIN_VALUE)
                .speculate(factor.times(power), node);
    }

    /** What a node has above {@code x^1.5}, if it is such a quotient. */
    private static Optional<Expr> overThreeHalves(Expr node, Expr x) {
        if (!node.is(Op.DIVIDE)) {
            return node == power(x, -1.5) ? Optional.of(x.constant(1)) : Optional.empty();
        }
        Expr root = x.apply(Op.SQRT);
        return List.of(power(x, 1.5), x.times(root), root.times(x), plain(root, 3))
                        .contains(node.operand(1))
                ? Optional.of(node.operand(0))
                : Optional.empty();
    }

    /** Cubing before the root, rather than after it, keeps the error within 3 ulp. */
    private static Expr timesReciprocalRoot(Expr factor, Expr radicand, Expr otherwise) {
        Expr root = radicand.apply(Op.RECIPROCAL_ROOT);
        Expr least = Reals.constant(root, Float.MIN_NORMAL, Double.MIN_NORMAL);
        return least.atMost(radicand).and(least.atMost(root)).speculate(factor.times(root), otherwise);
    }

    /** The addition takes in the product that a division has become. */
    private static Expr contracted(Expr sum) {
        Expr term = sum.operand(1);
        Expr usual = term.is(Op.SPECULATE) ? term.operand(1) : term;
        return usual != term && usual.is(Op.MULTIPLY) && usual.operand(1).is(Op.RECIPROCAL_ROOT)
                ? term.operand(0)
                        .speculate(
                                usual.operand(0).fma(usual.operand(1), sum.operand(0)),
                                sum.operand(0).plus(term.operand(2)))
                : sum;
    }

    /** What a node would be a half power of, if it is one. */
    private static @Nullable Expr radicand(Expr node) {
        Expr part = node;
        for (int depth = 0; depth < 3 && (part.is(Op.ABS) || part.is(Op.DIVIDE) || part.is(Op.MULTIPLY)); depth++) {
            boolean isRootFirst = part.is(Op.MULTIPLY) && part.operand(0).is(Op.SQRT);
            part = isRootFirst ? part.operand(0) : part.operands().getLast();
        }
        if (!part.is(Op.SQRT) || part.isKnown()) {
            return null;
        }
        Expr operand = part.operand(0);
        return operand.is(Op.SELECT) && operand.operand(1).isConstant() ? operand.operand(2) : operand;
    }
}
