package org.tailfold.compiler.recur;

import java.util.List;
import java.util.stream.IntStream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;

/** The arithmetic of a scan. Its numbers are {@link Wide}. */
public enum Precision {
    F64(0x1p-53),
    /** Pairs of f64s. An infinity soon becomes a NaN. */
    DOUBLE_DOUBLE(0x1p-104);

    /** The sum of its parts. In plain f64, the low part is the constant 0. */
    record Wide(Expr high, Expr low) {
        static Wide of(Expr value) {
            Expr high = value.to(Type.F64);
            return new Wide(high, high.constant(0));
        }

        boolean isZero() {
            return high.isConstant(0);
        }

        Wide unless(Expr isDropped) {
            Expr zero = high.constant(0);
            return new Wide(isDropped.select(zero, high), isDropped.select(zero, low));
        }

        Wide negate() {
            return isZero() ? this : new Wide(high.negate(), low.isConstant(0) ? low : low.negate());
        }
    }

    private final double roundoff;

    Precision(double roundoff) {
        this.roundoff = roundoff;
    }

    double roundoff() {
        return roundoff;
    }

    /** The f64s that hold a number. */
    int parts() {
        return this == F64 ? 1 : 2;
    }

    /** The parts of all the numbers, in turn. In each, the high part is the nearest f64. */
    List<Expr> packed(List<Wide> numbers) {
        return numbers.stream()
                .flatMap(number -> List.of(number.high, number.low).subList(0, parts()).stream())
                .toList();
    }

    List<Wide> unpacked(List<Expr> parts) {
        return IntStream.range(0, parts.size() / parts())
                .mapToObj(
                        at -> this == F64 ? Wide.of(parts.get(at)) : new Wide(parts.get(2 * at), parts.get(2 * at + 1)))
                .toList();
    }

    /** Moves what it can to the high part, which the other operations do not. */
    Wide normal(Wide a) {
        if (a.low.isConstant(0)) {
            return a;
        }
        Expr high = a.high.plus(a.low);
        return new Wide(high, a.low.minus(high.minus(a.high)));
    }

    Wide plus(Wide a, Wide b) {
        if (a.isZero() || b.isZero()) {
            return a.isZero() ? b : a;
        }
        Expr sum = a.high.plus(b.high);
        if (this == F64) {
            return Wide.of(sum);
        }
        Expr ofB = sum.minus(a.high);
        Expr error = a.high.minus(sum.minus(ofB)).plus(b.high.minus(ofB));
        for (Expr low : List.of(a.low, b.low)) {
            error = low.isConstant(0) ? error : error.plus(low);
        }
        return new Wide(sum, error);
    }

    /** {@code a * b + c}. */
    Wide fma(Wide a, Wide b, Wide c) {
        if (this == F64) {
            return Wide.of(c.isZero() ? a.high.times(b.high) : a.high.fma(b.high, c.high));
        }
        // A card's compiler would contract a plain product into the sum that follows.
        Expr product = a.high.fma(b.high, a.high.constant(0));
        Expr error = a.high.fma(b.high, product.negate());
        error = a.low.isConstant(0) ? error : a.low.fma(b.high, error);
        error = b.low.isConstant(0) ? error : b.low.fma(a.high, error);
        return plus(new Wide(product, error), c);
    }

    Wide over(Wide a, Expr divisor) {
        Expr wide = divisor.to(Type.F64);
        Expr quotient = a.high.over(wide);
        return this == F64
                ? Wide.of(quotient)
                : new Wide(
                        quotient,
                        quotient.negate().fma(wide, a.high).plus(a.low).over(wide));
    }
}
