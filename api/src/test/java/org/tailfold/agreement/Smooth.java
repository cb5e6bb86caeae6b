package org.tailfold.agreement;

import java.util.List;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;
import org.tailfold.compiler.math.Erf;
import org.tailfold.compiler.math.Gamma;
import org.tailfold.compiler.math.Polygamma;
import org.tailfold.compiler.math.Reals;

/** Applies real functions on intervals where they are well-conditioned, and carries the error bound through them. */
final class Smooth {
    private static final int SAMPLES = 256;

    private static final List<Function> FUNCTIONS = List.of(
            new Function("sqrt", 0.25, 9, StrictMath::sqrt),
            new Function("exp", -5, 2, StrictMath::exp),
            new Function("expm1", -2, 2, StrictMath::expm1),
            new Function("log", 0.25, 9, StrictMath::log),
            new Function("log1p", -0.5, 9, StrictMath::log1p),
            new Function("log2", 0.25, 9, x -> StrictMath.log(x) / StrictMath.log(2)),
            new Function("log10", 0.25, 9, StrictMath::log10),
            new Function("sin", -20, 20, StrictMath::sin),
            new Function("cos", -20, 20, StrictMath::cos),
            new Function("tan", -1.2, 1.2, StrictMath::tan),
            new Function("asin", -0.9, 0.9, StrictMath::asin),
            new Function("acos", -0.9, 0.9, StrictMath::acos),
            new Function("atan", -9, 9, StrictMath::atan),
            new Function("sinh", -2, 2, StrictMath::sinh),
            new Function("cosh", -2, 2, StrictMath::cosh),
            new Function("tanh", -9, 9, StrictMath::tanh),
            new Function("erfc", -2, 2, Erf::erfc),
            new Function("gamma", 0.5, 4, Gamma::gamma),
            new Function("lgamma", 3, 9, Gamma::lgamma),
            new Function("digamma", 3, 9, x -> Polygamma.of(0, x)),
            new Function("polygamma", "1, ", 1, 9, x -> Polygamma.of(1, x)),
            new Function("cbrt", 0.25, 9, StrictMath::cbrt),
            new Function("asinh", -9, 9, Reals::asinh),
            new Function("acosh", 1.25, 9, Reals::acosh),
            new Function("atanh", -0.9, 0.9, Reals::atanh),
            new Function("sinc", -3, 3, Reals::sinc),
            // At least as steep and as large as erf.
            new Function("erf", -4, 4, x -> 1.13 * x));

    private final Draft draft;
    private final Precision precision;

    private record Function(String name, String order, double low, double high, DoubleUnaryOperator model) {
        Function(String name, double low, double high, DoubleUnaryOperator model) {
            this(name, "", low, high, model);
        }
    }

    Smooth(Draft draft) {
        this.draft = draft;
        this.precision = draft.precision;
    }

    /** Those of one argument whose error is relative to their value everywhere. */
    static List<String> names() {
        return FUNCTIONS.stream()
                .map(Function::name)
                .filter(name -> !Set.of("digamma", "polygamma").contains(name))
                .toList();
    }

    /** Scales by a power of two, and shifts, so that the values lie in the interval. */
    Piece fit(Piece piece, double low, double high) {
        Piece fitted = piece;
        double room = Math.max(Math.abs(low), Math.abs(high));
        double excess = Math.max(piece.width() / (high - low), piece.size() / (2 * room));
        if (excess > 1) {
            fitted = fitted.times(Piece.real(Math.scalb(0.5, -Math.getExponent(excess))), precision.rounding);
        }
        if (fitted.low() < low || fitted.high() > high) {
            fitted = fitted.plus(Piece.real((low + high - fitted.low() - fitted.high()) / 2), precision.rounding);
        }
        return fitted;
    }

    Piece anyFunction(Piece argument) {
        Function function = draft.pick(FUNCTIONS);
        Piece x = fit(argument, function.low(), function.high());
        double from = x.low() - 0.01;
        double step = (x.width() + 0.02) / SAMPLES;
        double low = Double.POSITIVE_INFINITY;
        double high = Double.NEGATIVE_INFINITY;
        double rise = 0;
        for (int at = 0; at < SAMPLES; at++) {
            double here = function.model().applyAsDouble(from + at * step);
            rise = Math.max(rise, Math.abs(function.model().applyAsDouble(from + (at + 1) * step) - here));
            low = Math.min(low, here);
            high = Math.max(high, here);
        }
        if (function.name().equals("erf")) {
            low = -1;
            high = 1;
        }
        Piece range = Piece.exact(
                function.name() + "(" + function.order() + x + ")", Piece.Kind.REAL, low - rise, high + rise);
        return rounded(function.name(), range, 1.1 * rise / step * x.error());
    }

    Piece quotient(Piece dividend, Piece divisor) {
        Piece y = fit(divisor, 0.5, 4);
        Piece reciprocal = Piece.exact("", Piece.Kind.REAL, 1 / y.high(), 1 / y.low());
        double error = y.error() / (y.low() * y.low()) + 2 * precision.rounding / y.low();
        return dividend.times(reciprocal.withError(error), precision.rounding).named(dividend.infix("/", y));
    }

    Piece wholePower(Piece base) {
        Piece x = fit(base, -4, 4);
        int exponent = draft.between(2, 4);
        double size = Math.pow(x.size(), exponent);
        Piece range = Piece.exact("(" + x + "^" + exponent + ")", Piece.Kind.REAL, exponent % 2 == 0 ? 0 : -size, size);
        return rounded("^", range, exponent * Math.pow(x.size() + x.error(), exponent - 1) * x.error());
    }

    /** On these intervals the power is at most 4, and neither of its slopes exceeds 16. */
    Piece power(Piece base, Piece exponent) {
        Piece x = fit(base, 0.5, 2);
        Piece y = fit(exponent, -2, 2);
        return rounded("^", Piece.exact(x.infix("^", y), Piece.Kind.REAL, 0.25, 4), 16 * x.error() + 3 * y.error());
    }

    Piece angle(Piece rise, Piece run) {
        Piece x = fit(run, 0.5, 4);
        Piece range = Piece.exact("atan2(" + rise + ", " + x + ")", Piece.Kind.REAL, -1.58, 1.58);
        return rounded("atan2", range, 2 * (rise.error() + x.error()));
    }

    /** Neither it nor its slope exceeds 1. */
    Piece bessel(Piece argument) {
        Piece x = fit(argument, -40, 40);
        String text = "besselj(" + draft.between(-2, 5) + ", " + x + ")";
        return rounded("besselj", Piece.exact(text, Piece.Kind.REAL, -1, 1), x.error());
    }

    Piece hypot(Piece a, Piece b) {
        Piece range = Piece.exact("hypot(" + a + ", " + b + ")", Piece.Kind.REAL, 0, a.size() + b.size());
        return rounded("hypot", range, a.error() + b.error());
    }

    /** The radius is below 5.8, and is within 7 ulp; the cosine is within 4 ulp, and its argument within one of 2π. */
    Piece normal(String arguments) {
        String text = precision == Precision.F64 ? "f64(randn" + arguments + ")" : "randn" + arguments;
        return Piece.exact(text, Piece.Kind.REAL, -5.8, 5.8).withError(5.8 * (7 + 4 + 4) * 0x1p-23);
    }

    private Piece rounded(String function, Piece range, double carriedError) {
        return range.withError(carriedError + precision.relativeError(function) * range.size());
    }
}
