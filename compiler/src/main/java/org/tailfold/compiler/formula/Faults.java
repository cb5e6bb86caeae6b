package org.tailfold.compiler.formula;

import java.util.Locale;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.error.Span;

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
                "to pad the array, follow the read with ?? and a value; has(...) tests for an element");
    }

    public static Problem overflow(Span span) {
        return new Problem(
                Problem.Kind.DATA,
                "integer overflow: this value does not fit in 64 bits",
                span,
                "convert with f64(...) first to work in reals");
    }

    public static Problem tooWide(int bits, Span span) {
        return data("integer overflow: an equality may go past 64 bits, but not past " + bits, span);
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

    public static Problem negativePower(Span span) {
        return new Problem(
                Problem.Kind.DATA,
                "an integer is raised to a negative power",
                span,
                "make the base a real with f64(...)");
    }

    public static Problem stepBelowOne(Index index, long step) {
        return data(
                "the step of index " + index.name() + " is " + step + ", and must be at least 1",
                index.step().span());
    }

    public static Problem overNothing(Term.Reduce reduce) {
        String name = reduce.reduction().name().toLowerCase(Locale.ROOT);
        return data(
                name + " over nothing has no value: its range is empty, or its filter passes no term", reduce.span());
    }

    private static Problem data(String message, Span span) {
        return new Problem(Problem.Kind.DATA, message, span);
    }
}
