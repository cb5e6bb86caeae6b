package org.tailfold.compiler.polynomial;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.IntFunction;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.expr.Evaluation;
import org.tailfold.compiler.expr.Op;

/** The functions to far more than a double's precision, from their series. */
final class Reference {
    static final BigDecimal HALF_PI =
            new BigDecimal("1.57079632679489661923132169163975144209858469968755291048747229615390820314");

    private static final Wide LN2 = twiceAtanh(Wide.ONE.over(Wide.of(3)));
    private static final Wide LN10 = log(Wide.of(10));

    private Reference() {}

    /** What the slow path gives, in f64. */
    static double platform(Op op, double x) {
        return Evaluation.apply(op, Type.F64, List.of(Value.real(Type.F64, x))).asDouble();
    }

    /** For an x where the function is finite and not 0. */
    static Wide of(Op op, double x) {
        return switch (op) {
            case SIN -> sin(x, 0);
            case COS -> sin(x, 1);
            case TAN -> sin(x, 0).over(sin(x, 1));
            case ATAN -> atan(x);
            case LOG -> log(Wide.of(x));
            case LOG2 -> log(Wide.of(x)).over(LN2);
            case LOG10 -> log(Wide.of(x)).over(LN10);
            case LOG1P -> Math.abs(x) < 0x1p-200 ? Wide.of(x) : log1p(x);
            case EXP -> exp(x);
            case EXPM1 -> expm1(Math.max(x, -100));
            case TANH -> {
                Wide grown = expm1(2 * Math.clamp(x, -50.0, 50.0));
                yield grown.over(grown.plus(Wide.of(2)));
            }
            default -> throw new IllegalArgumentException(op + " has no series");
        };
    }

    /** The sine, some quarter turns on. */
    private static Wide sin(double x, int turnsOn) {
        BigDecimal exact = new BigDecimal(Math.abs(x) < 0.75 ? 0 : x);
        BigDecimal turns = exact.divide(HALF_PI, 0, RoundingMode.HALF_EVEN);
        Wide rest = turns.signum() == 0 ? Wide.of(x) : Wide.of(exact.subtract(turns.multiply(HALF_PI)));
        long quadrant = (turns.longValue() + turnsOn) & 3;
        Wide step = rest.times(rest).times(-1);
        Wide value = quadrant % 2 == 0
                ? series(n -> step.over(Wide.of(2.0 * n * (2 * n + 1)))).times(rest)
                : series(n -> step.over(Wide.of(2.0 * n * (2 * n - 1))));
        return value.times(quadrant < 2 ? 1 : -1);
    }

    /** One step of Newton's method from the platform's value. */
    private static Wide atan(double x) {
        double angle = StrictMath.atan(x);
        Wide sin = sin(angle, 0);
        Wide cos = sin(angle, 1);
        return Wide.of(angle).plus(cos.times(x).minus(sin).over(cos.plus(sin.times(x))));
    }

    private static Wide exp(double x) {
        int exponent = (int) Math.rint(x / LN2.high());
        Wide rest = Wide.of(x).minus(LN2.times(exponent));
        return series(n -> rest.over(Wide.of(n))).scaled(exponent);
    }

    private static Wide expm1(double x) {
        return Math.abs(x) < 0.5 ? series(n -> Wide.of(x).over(Wide.of(n + 1))).times(x) : exp(x).minus(Wide.ONE);
    }

    private static Wide log1p(double x) {
        Wide wide = Wide.of(x);
        return Math.abs(x) < 0.25 ? twiceAtanh(wide.over(wide.plus(Wide.of(2)))) : log(wide.plus(Wide.ONE));
    }

    private static Wide log(Wide x) {
        int exponent = (int) Math.rint(Math.log(x.high()) / LN2.high());
        Wide near = x.scaled(-exponent);
        return twiceAtanh(near.minus(Wide.ONE).over(near.plus(Wide.ONE))).plus(LN2.times(exponent));
    }

    private static Wide twiceAtanh(Wide s) {
        Wide square = s.times(s);
        return series(n -> square.times(2 * n - 1).over(Wide.of(2 * n + 1)))
                .times(s)
                .times(2);
    }

    /** {@code 1 + ratio(1) + ratio(1) ratio(2) + ...} */
    private static Wide series(IntFunction<Wide> ratio) {
        Wide sum = Wide.ONE;
        Wide term = Wide.ONE;
        for (int n = 1; Math.abs(term.high()) > 0x1p-85; n++) {
            term = term.times(ratio.apply(n));
            sum = sum.plus(term);
        }
        return sum;
    }
}
