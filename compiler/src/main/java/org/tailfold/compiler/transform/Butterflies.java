package org.tailfold.compiler.transform;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.expr.Expr;

/**
 * A transform in place, whose length is a power of two. Forward, each <em>step</em> transforms points that are a stride
 * apart and then turns them, and the frequencies end in digit-reversed order. The inverse undoes the steps from that order,
 * and gives the length times the signal.
 *
 * @param radix of all steps but the first, which takes what is left
 */
public record Butterflies(int length, int radix) {
    public record Step(int radix, int stride) {}

    /** In the forward order. The last has the stride 1. */
    public List<Step> steps() {
        List<Step> steps = new ArrayList<>();
        for (int stride = 1; stride < length; stride *= radix) {
            steps.addFirst(new Step(Math.min(radix, length / stride), stride));
        }
        return steps;
    }

    /** Where a frequency ends up. */
    Expr place(Expr frequency) {
        Expr place = frequency.constant(0);
        Expr rest = frequency;
        for (Step step : steps()) {
            place = place.plus(rest.remainder(step.radix).times(step.stride));
            rest = rest.over(step.radix);
        }
        return place;
    }

    Expr frequency(Expr place) {
        Expr frequency = place.constant(0);
        for (Step step : steps().reversed()) {
            frequency = frequency.times(step.radix).plus(place.over(step.stride).remainder(step.radix));
        }
        return frequency;
    }

    /** An entry of the table of turns. A step's point c has entry c * stride + j, in the butterfly j of each block. */
    Complex turn(Expr entry) {
        Expr numerator = entry.constant(0);
        for (Step step : steps().reversed()) {
            Expr own = entry.over(step.stride)
                    .times(entry.remainder(step.stride))
                    .times(length / step.stride / step.radix);
            numerator = entry.less(step.stride).select(numerator, own);
        }
        return UnitRoots.of(numerator, length);
    }

    /** The first point of a butterfly with some number. The stride is a power of two. */
    public static Expr first(Expr number, int radix, Expr stride) {
        Expr low = number.and(stride.minus(1));
        return number.minus(low).times(radix).plus(low).max(0);
    }

    /** One step. The turns are those of each point but the first, and null for the stride 1. */
    public static List<Complex> forward(List<Complex> points, @Nullable IntFunction<Complex> turns) {
        return turned(transformed(points), turns);
    }

    public static List<Complex> inverse(List<Complex> points, @Nullable IntFunction<Complex> turns) {
        return swapped(transformed(turned(swapped(points), turns)));
    }

    private static List<Complex> swapped(List<Complex> points) {
        return points.stream().map(Complex::swapped).toList();
    }

    private static List<Complex> turned(List<Complex> points, @Nullable IntFunction<Complex> turns) {
        return IntStream.range(0, points.size())
                .mapToObj(at -> at == 0 || turns == null
                        ? points.get(at)
                        : points.get(at).times(turns.apply(at)))
                .toList();
    }

    /** Of up to 8 points. */
    private static List<Complex> transformed(List<Complex> points) {
        int half = points.size() / 2;
        if (half == 0) {
            return points;
        }
        List<Complex> even = transformed(
                IntStream.range(0, half).mapToObj(at -> points.get(2 * at)).toList());
        List<Complex> odd = transformed(
                IntStream.range(0, half).mapToObj(at -> points.get(2 * at + 1)).toList());
        List<Complex> all = new ArrayList<>(points);
        for (int at = 0; at < half; at++) {
            Complex other = byEighths(odd.get(at), 4 * at / half);
            all.set(at, even.get(at).plus(other));
            all.set(at + half, even.get(at).minus(other));
        }
        return all;
    }

    private static Complex byEighths(Complex z, int eighths) {
        Complex turned = eighths < 2 ? z : z.timesMinusI();
        return eighths % 2 == 0
                ? turned
                : turned.plus(turned.timesMinusI()).map(part -> part.times(part.constant(Math.sqrt(0.5))));
    }
}
