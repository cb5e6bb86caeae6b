package org.tailfold.compiler.lower;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.tailfold.compiler.backend.MathMode;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.polynomial.Polynomials;
import org.tailfold.compiler.reduce.Additions;

/**
 * The f32 sine, cosine or tangent of an f64 angle, with no f64 for each term where that can be avoided. The angle is
 * taken as a sum of products, in half turns, and each product loses its whole turns by itself. A product of two parts
 * that follow different indices, such as {@code f[k] * t[n]}, is worked out from pairs of f32s, which a loop prepares
 * once for each part.
 */
final class Angles {
    /** Half turns. Further out, the low parts take the rest past the sine's polynomial. */
    private static final double MOST_IN_PAIRS = 0x1p18;
    /** Half turns. Further out, another order of f64 operations moves the angle by 1e-5. */
    private static final double MOST_IN_F64 = 0x1p29;

    private static final int DEEPEST_SUM = 3;

    private final List<Factors> products = new ArrayList<>();
    private Expr isInRange;

    /** A real as an f32, and what that leaves over. */
    private record Pair(Expr high, Expr low) {
        static Pair of(Expr value) {
            Expr high = value.to(Type.F32);
            if (value.isWidened()) {
                return new Pair(high, high.constant(0));
            }
            // Too small a value has no room for a low part; NaN sends it the slow way.
            Expr fits = high.abs().less(high.constant(0x1p-100)).not().or(value.equalTo(0));
            return new Pair(
                    fits.select(high, high.constant(Double.NaN)),
                    value.minus(high.to(Type.F64)).to(Type.F32));
        }
    }

    private record PairProduct(Pair a, Pair b) {
        /** The product plus a number that nearly cancels it. */
        Expr plus(Expr back) {
            Expr rest = a.high.fma(b.high, back);
            rest = b.low.isConstant(0) ? rest : a.high.fma(b.low, rest);
            return a.low.isConstant(0) ? rest : a.low.fma(b.high, rest);
        }
    }

    private Angles(Expr angle) {
        isInRange = angle.graph().bool(true);
        addProducts(angle, angle.constant(1 / Math.PI), DEEPEST_SUM);
        products.sort(
                Comparator.comparingInt(product -> product.value().variables().size()));
    }

    static Expr apply(Op function, Expr angle, MathMode math) {
        if (math.isExact() || angle.isKnown()) {
            return angle.apply(function).to(Type.F32);
        }
        Angles angles = new Angles(angle);
        Expr usual = function == Op.TAN || math == MathMode.FAST
                ? radians(angles.lessTurns(angles.products)).apply(function)
                : angles.sineOrCosine(function);
        return angles.isInRange.speculate(usual, angle.graph().apply(function, Type.F32, List.of(angle)));
    }

    private void addProducts(Expr angle, Expr scale, int depth) {
        boolean opens = depth > 0 && !angle.isKnown();
        if (opens && (angle.is(Op.ADD) || angle.is(Op.SUBTRACT))) {
            addProducts(angle.operand(0), scale, depth - 1);
            addProducts(angle.operand(1), angle.is(Op.ADD) ? scale : scale.negate(), depth - 1);
        } else if (opens && angle.is(Op.FMA)) {
            addProducts(angle.operand(0).times(angle.operand(1)), scale, depth - 1);
            addProducts(angle.operand(2), scale, depth - 1);
        } else if (opens && angle.is(Op.NEGATE)) {
            addProducts(angle.operand(0), scale.negate(), depth);
        } else if (opens && angle.is(Op.MULTIPLY) && angle.operand(0).isKnown()) {
            addProducts(angle.operand(1), scale.times(angle.operand(0)), depth);
        } else {
            products.add(Factors.of(scale.times(angle)));
        }
    }

    /** The product that varies most decides which half turn the angle is in. A sine and a cosine share that work. */
    private Expr sineOrCosine(Op function) {
        Optional<PairProduct> last = inPairs(products.getLast());
        Expr others = lessTurns(last.isPresent() ? products.subList(0, products.size() - 1) : products);
        Expr rounder = others.constant(0x1.8p23);
        Expr shifted = last.map(pairs -> others.isConstant(0)
                        ? pairs.a.high.fma(pairs.b.high, rounder)
                        : pairs.a.high.fma(pairs.b.high, others).plus(rounder))
                .orElseGet(() -> others.plus(rounder));
        Expr back = rounder.minus(shifted);
        last.ifPresent(this::require);
        Expr rest = last.map(pairs -> Additions.add(pairs.plus(back), others)).orElseGet(() -> others.plus(back));
        return Polynomials.sine(
                radians(function == Op.SIN ? rest : rest.constant(0.5).minus(rest.abs())), shifted);
    }

    /** The sum of some products, each of which is brought to about a half turn or less. */
    private Expr lessTurns(List<Factors> some) {
        Expr sum = isInRange.graph().integer(0).to(Type.F32);
        for (Factors product : some) {
            sum = Additions.add(sum, inPairs(product).map(this::lessTurns).orElseGet(() -> lessTurns(product.value())));
        }
        return sum;
    }

    private Expr lessTurns(PairProduct product) {
        Expr rounder = product.a.high.constant(0x1.8p24);

        require(product);
        return product.plus(rounder.minus(product.a.high.fma(product.b.high, rounder)));
    }

    private Expr lessTurns(Expr halfTurns) {
        Expr rounder = halfTurns.constant(0x1.8p53);
        isInRange = isInRange.and(halfTurns.abs().atMost(halfTurns.constant(MOST_IN_F64)));
        return halfTurns.minus(halfTurns.plus(rounder).minus(rounder)).to(Type.F32);
    }

    /** As a limit on one part, which a thread can test once for all its points. */
    private void require(PairProduct product) {
        Expr other = product.b.high;
        isInRange = isInRange.and(
                product.a.high.abs().atMost(other.constant(MOST_IN_PAIRS).over(other.abs())));
    }

    /** Empty where a part would have to be split anew for each term. */
    private static Optional<PairProduct> inPairs(Factors product) {
        int indices = product.value().variables().size();
        return product.above().stream()
                .filter(factor -> !factor.isKnown())
                .min(Comparator.comparing(factor -> !factor.isWidened()))
                .flatMap(first -> {
                    Expr a = product.those(factor -> factor.variables().equals(first.variables()))
                            .value();
                    Expr b = product.those(factor -> !factor.variables().equals(first.variables()))
                            .value();
                    return (a.isWidened() || a.variables().size() < indices)
                                    && b.variables().size() < indices
                            ? Optional.of(new PairProduct(Pair.of(a), Pair.of(b)))
                            : Optional.empty();
                });
    }

    private static Expr radians(Expr halfTurns) {
        return halfTurns.times(halfTurns.constant(Math.PI));
    }
}
