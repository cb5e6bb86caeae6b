package org.tailfold.agreement;

import java.util.List;
import org.tailfold.ElementType;

/** The contract's error bounds for a formula's reals. An f32 formula may mix in f64; an f64 formula rounds nothing to f32. */
enum Precision {
    F32(ElementType.F32, 0x1p-24, 2e-6, 1e-5),
    F64(ElementType.F64, 0x1p-53, 1e-13, 1e-11);

    private static final List<String> LOOSE_IN_F64 = List.of("^", "tan", "tanh", "atan", "atan2", "erf");

    private static final List<String> SPECIAL = List.of(
            "erfc", "gamma", "lgamma", "digamma", "polygamma", "cbrt", "asinh", "acosh", "atanh", "sinc", "besselj");

    final ElementType type;
    /** The greatest relative error of one rounding. */
    final double rounding;
    /** A sum's error over the sum of its terms' magnitudes, with the reference's one rounding. */
    final double sum;
    /** A covariance's error over the product of the standard deviations. */
    final double moment;

    Precision(ElementType type, double rounding, double sum, double moment) {
        this.type = type;
        this.rounding = rounding;
        this.sum = sum + rounding;
        this.moment = moment + rounding;
    }

    /** What the contract allows a function, and the reference's own error. */
    double ulps(String function) {
        if (SPECIAL.contains(function)) {
            return 16 + (this == F32 ? 0.5 : 8);
        }
        if (this == F32) {
            return 4 + 0.5;
        }
        return (LOOSE_IN_F64.contains(function) ? 16 : 4) + 2;
    }

    double relativeError(String function) {
        return 2 * rounding * ulps(function);
    }

    String conversion() {
        return this == F32 ? "f32" : "f64";
    }
}
