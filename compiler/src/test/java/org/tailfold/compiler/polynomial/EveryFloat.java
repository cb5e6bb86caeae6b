package org.tailfold.compiler.polynomial;

import java.util.function.DoubleUnaryOperator;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Op;

/**
 * Finds an expansion's worst error over all 2^32 arguments. Where the function is smooth across a strip, a parabola
 * through three of its values screens the lanes, and only those that may set a record meet the function itself.
 */
final class EveryFloat {
    private static final int LANES = StripEvaluator.LENGTH;
    private static final int MIDDLE = LANES / 2;

    private final Op op;
    private final StripEvaluator strip;
    private final DoubleUnaryOperator function;
    private double worst;
    private float worstArgument;

    EveryFloat(Expansion expansion) {
        op = expansion.op();
        strip = new StripEvaluator(expansion);
        // Math's functions are within an ulp of a double, and the quickest.
        function = switch (op) {
            case SIN -> Math::sin;
            case COS -> Math::cos;
            case TAN -> Math::tan;
            case FLOOR -> Math::floor;
            case CEIL -> Math::ceil;
            case ROUND -> Math::rint;
            default -> x -> Reference.platform(op, x);
        };
    }

    String check() {
        float[] arguments = strip.arguments();
        for (long done = 0; done < 1L << 32; done += LANES) {
            // An odd factor shuffles the strips, so that the record rises early and screens out more.
            int first = (int) (done * 0x9e3779b1L);
            for (int lane = 0; lane < LANES; lane++) {
                arguments[lane] = Float.intBitsToFloat(first + lane);
            }
            strip.run();
            if (strip.isAnyFast() && !isRightAndFlat(arguments) && !screen(arguments)) {
                for (int lane = 0; lane < LANES; lane++) {
                    measure(lane);
                }
            }
        }
        return "%.2f ulp at %s".formatted(worst, worstArgument);
    }

    private boolean isPeriodic() {
        return op == Op.SIN || op == Op.COS || op == Op.TAN;
    }

    /** Whether a monotonic function rounds to one value at both ends, and every lane has that. */
    private boolean isRightAndFlat(float[] arguments) {
        float value = strip.result(0);
        for (int lane = 1; lane < LANES; lane++) {
            if (Float.floatToIntBits(strip.result(lane)) != Float.floatToIntBits(value)) {
                return false;
            }
        }
        return !isPeriodic()
                && Float.compare(value, (float) function.applyAsDouble(arguments[0])) == 0
                && Float.compare(value, (float) function.applyAsDouble(arguments[LANES - 1])) == 0;
    }

    /** False if the parabola does not fit to a thousandth of an ulp. */
    private boolean screen(float[] arguments) {
        double step = (double) arguments[1] - arguments[0];
        if (Expansion.ROUNDINGS.contains(op) || (isPeriodic() && Math.abs(step) * LANES > 0.01)) {
            return false;
        }
        double first = function.applyAsDouble(arguments[0]);
        double last = function.applyAsDouble(arguments[0] + LANES * step);
        double middle = function.applyAsDouble(arguments[MIDDLE]);
        double curve = (first - 2 * middle + last) / (2.0 * MIDDLE * MIDDLE);
        double slope = (middle - first) / MIDDLE - curve * MIDDLE;
        double ulp = Math.ulp(Math.nextDown((float) Math.min(Math.abs(first), Math.abs(last))));
        int probe = LANES / 5;
        double misfit = Math.abs((curve * probe + slope) * probe + first - function.applyAsDouble(arguments[probe]));
        if (!(misfit < ulp / 1000 && first * last > 0 && Double.isFinite(ulp))) {
            return false;
        }
        boolean mayPassOne = (op == Op.SIN || op == Op.COS) && Math.abs(middle) > 0.999;
        double allowed = (worst - 0.002) * ulp;
        for (int lane = 0; lane < LANES; lane++) {
            float result = strip.result(lane);
            boolean isNear = Math.abs(result - Math.fma(Math.fma(curve, lane, slope), lane, first)) < allowed;
            if (!isNear || (mayPassOne && Math.abs(result) > 1)) {
                measure(lane);
            }
        }
        return true;
    }

    private void measure(int lane) {
        if (!strip.isFast(lane)) {
            return;
        }
        float argument = strip.arguments()[lane];
        float result = strip.result(lane);
        double exact = function.applyAsDouble(argument);
        if (Double.compare(result, exact) == 0) {
            return;
        }
        boolean passesOne = (op == Op.SIN || op == Op.COS) && Math.abs(result) > 1;
        double error = passesOne ? Double.POSITIVE_INFINITY : Expansion.ulps(Type.F32, result, Wide.of(exact));
        if (error > worst) {
            worst = error;
            worstArgument = argument;
        }
    }
}
