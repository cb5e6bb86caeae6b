package org.tailfold.compiler.formula;

import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.math.Bessel;
import org.tailfold.compiler.math.Polygamma;

/** The errors that values cause, worded once for the checker and every back end. */
public final class Faults {
    private Faults() {}

    public static Problem outside(Term.Read read, int axis, long index) {
        String name = read.array().name();
        String where = read.subscripts().size() == 1 ? name : "axis " + axis + " of " + name;
        return new Problem(
                Problem.Kind.DATA,
                "index " + index + " is outside " + where + ", whose range is " + Extent.of(read.array(), axis),
                read.span(),
                "inputs count from 0; if the read is meant to miss, follow it with ?? and a value, or test it with has(...)");
    }

    public static Problem overflow(Span span) {
        return new Problem(
                Problem.Kind.DATA,
                "integer overflow: this value does not fit in 64 bits",
                span,
                "==, != and % take + - * ^ past 64 bits exactly; reals go further, but keep only 16 digits,"
                        + " which spoils a remainder or an equality");
    }

    public static Problem tooWide(int bits, Span span) {
        return data("integer overflow: an equality or an exponent may go past 64 bits, but not past " + bits, span);
    }

    public static Problem unknownExponent(Span span) {
        return data("integer overflow: this power's exponent is a difference of nearly equal terms past 64 bits", span);
    }

    public static Problem notAnInteger(double value, Span span) {
        return data(
                Double.isNaN(value)
                        ? "NaN cannot become a 64-bit integer"
                        : "integer overflow: " + value + " does not fit in 64 bits",
                span);
    }

    public static Problem divisionByZero(Span span) {
        return data("integer division by zero", span);
    }

    public static Problem highOrder(Span span) {
        return data("besselj takes orders up to " + Bessel.HIGHEST_ORDER + " in size", span);
    }

    public static Problem noSuchPolygamma(Span span) {
        return data(
                "polygamma takes orders from 0 to " + Polygamma.HIGHEST_ORDER + ", and each derivative adds 1", span);
    }

    public static Problem negativeRoot(Span span) {
        return data("isqrt is given a negative number", span);
    }

    public static Problem negativePower(Span span) {
        return new Problem(
                Problem.Kind.DATA,
                "an integer other than 1 or -1 is raised to a negative power",
                span,
                "for a fraction, make the base a real with f64(...); there is no modular inverse");
    }

    public static Problem stepBelowOne(Index index, long step) {
        return data(
                "the step of index " + index.name() + " is " + step + ", and must be at least 1",
                index.step().span());
    }

    public static Problem overNothing(Term.Reduce reduce) {
        return data(
                reduce.reduction().spelling()
                        + " over nothing has no value: its range is empty, or its filter passes no term",
                reduce.span());
    }

    public static Problem noSuchRank(Term.Reduce reduce, long rank) {
        return new Problem(
                Problem.Kind.DATA,
                reduce.reduction().spelling() + " has no term of rank " + rank,
                reduce.span(),
                "ranks count from 0, so the last is one less than the number of terms");
    }

    public static Problem notAShare(Term.Reduce reduce) {
        return new Problem(
                Problem.Kind.DATA,
                "a quantile's share must lie between 0 and 1",
                reduce.bodies().getLast().span(),
                "divide a percentage by 100");
    }

    private static Problem data(String message, Span span) {
        return new Problem(Problem.Kind.DATA, message, span);
    }
}
