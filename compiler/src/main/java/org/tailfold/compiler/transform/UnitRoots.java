package org.tailfold.compiler.transform;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.stream.IntStream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Op;

/** Roots of unity, within 2^-53 on any device. The platforms' functions would put several times that into each transform's bound. */
final class UnitRoots {
    private static final BigDecimal HALF_PI = new BigDecimal("1.570796326794896619231321691639751442");

    /** Of the two series, enough for an eighth of a turn. */
    private static final int LAST_POWER = 19;

    private UnitRoots() {}

    /** {@code exp(-2 pi i numerator / order)}, for a numerator from 0 to the order. Quarter turns are exact. */
    static Complex of(Expr numerator, long order) {
        Graph graph = numerator.graph();
        BigDecimal step = HALF_PI.divide(BigDecimal.valueOf(order), MathContext.DECIMAL128);
        Expr high = argument(graph, "step", step.doubleValue());
        Expr low = argument(
                graph,
                "step_low",
                step.subtract(new BigDecimal(step.doubleValue())).doubleValue());
        Expr whole = argument(graph, "order", (double) order);
        Expr fourfold = numerator.to(Type.F64).times(4);
        Expr quarters = fourfold.over(whole).apply(Op.ROUND);
        Expr rest = quarters.negate().fma(whole, fourfold);
        // A card's compiler would contract a plain product into the sums that follow.
        Expr x = rest.fma(high, high.constant(0));
        Expr lost = rest.fma(low, rest.fma(high, x.negate()));
        Expr square = x.fma(x, x.constant(0));
        Expr half = square.times(x.constant(0.5));
        Expr first = x.constant(1).minus(half);
        Expr sine = x.plus(x.times(square).fma(series(3, square), lost.times(first)));
        Expr small = x.fma(lost, x.fma(x, square.negate()).times(x.constant(0.5)));
        Expr cosine = first.plus(x.constant(1)
                .minus(first)
                .minus(half)
                .plus(square.times(square).fma(series(4, square), small.negate())));
        Complex root = new Complex(cosine, sine.negate());
        Expr isOdd = quarters.equalTo(1).or(quarters.equalTo(3));
        Expr isOpposite = quarters.equalTo(2).or(quarters.equalTo(3));
        Complex turned = root.timesMinusI();
        return new Complex(isOdd.select(turned.re(), root.re()), isOdd.select(turned.im(), root.im()))
                .map(part -> isOpposite.select(part.negate(), part));
    }

    /** Taylor's, from a power on, over that power of x. */
    private static Expr series(int power, Expr square) {
        double factorial = IntStream.rangeClosed(1, power).asDoubleStream().reduce(1, (a, b) -> a * b);
        Expr coefficient = square.constant((power % 4 < 2 ? 1 : -1) / factorial);
        return power + 2 > LAST_POWER ? coefficient : series(power + 2, square).fma(square, coefficient);
    }

    private static Expr argument(Graph graph, String name, double value) {
        return graph.argument(name, Value.real(Type.F64, value));
    }
}
