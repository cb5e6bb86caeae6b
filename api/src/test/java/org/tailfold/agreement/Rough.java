package org.tailfold.agreement;

import java.util.function.DoubleUnaryOperator;

/**
 * A number, and a first-order bound on what roundings may have cost it.
 *
 * @param error in units of one rounding's relative error
 */
record Rough(double value, double error) {
    private static final double NUDGE = 1e-7;

    static Rough exact(double value) {
        return new Rough(value, 0);
    }

    /** What an f32 holds, and comes of exact operands, is taken as exact. */
    static Rough rounded(double value, double carried) {
        return new Rough(value, carried == 0 && (float) value == value ? 0 : carried + Math.abs(value));
    }

    Rough plus(Rough other) {
        return rounded(value + other.value, error + other.error);
    }

    Rough times(Rough other) {
        return rounded(value * other.value, Math.abs(value) * other.error + Math.abs(other.value) * error);
    }

    Rough map(DoubleUnaryOperator function) {
        double result = function.applyAsDouble(value);
        if (error == 0) {
            return rounded(result, 0);
        }
        // A long nudge passes over a wave, and a short one drowns in roundings.
        double slope = 0;
        for (double nudge :
                new double[] {NUDGE * error, Math.max(Math.min(NUDGE * error, NUDGE), 4 * Math.ulp(value))}) {
            slope = Math.max(slope, Math.abs(function.applyAsDouble(value + nudge) - result) / nudge);
        }
        return rounded(result, slope * error);
    }

    Rough worse(double more) {
        return new Rough(value, error + more);
    }

    boolean isFinite() {
        return Double.isFinite(value) && Double.isFinite(error);
    }
}
