package org.tailfold.compiler.reduce;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Reducer;

/**
 * A correctly rounded sum of any reals. Each is a very long integer, and each digit of those is summed over all terms
 * by itself. This reducer then takes the digits' sums from the lowest up, carries, and rounds the leading ones.
 *
 * <p>Carried digits have either sign, so that the highest one that is not 0 leads the value. The state is laid out as:
 * the carry, the latest digits, the sign of all before them, and the leading digits so far as two reals and a place.
 *
 * @param type of the terms
 * @param result the type that the sum is rounded to
 */
public record DigitSum(Type type, Type result, int digitBits) implements Reducer {
    /** No run lives to add more than 2^46 terms so many times over. */
    private static final int COUNT_BITS = 46;

    /** Each of two reals holds so many bits of the leading digits, exactly. */
    private static final int HALF_BITS = 48;

    private static final Interval DIGIT_SUMS = new Interval(-1L << 62, 1L << 62);

    public static DigitSum of(Type type, Type result, long mostTerms) {
        return new DigitSum(type, result, mostTerms <= 1L << 38 ? 24 : 16);
    }

    public int digits() {
        return (2 * bias() + fractionBits() + COUNT_BITS) / digitBits + 2;
    }

    /** Adds up one digit of the terms. */
    public Reducer ofDigit() {
        return new IntegerSum(new Interval(-1L << digitBits, 1L << digitBits), DIGIT_SUMS);
    }

    /** With the term's sign. It is meaningless for a term that is not finite. */
    public Expr digit(Expr term, Expr number) {
        long mask = (1L << digitBits) - 1;
        Expr bits = term.bits();
        Expr exponent = bits.shiftRight(fractionBits()).and(2L * bias() + 1);
        Expr significand =
                bits.and((1L << fractionBits()) - 1).plus(exponent.min(1).shiftLeft(fractionBits()));
        Expr shift = exponent.minus(1).max(0).minus(number.times(digitBits));
        Expr digit = significand
                .apply(Op.SHIFT_RIGHT, shift.negate().max(0).min(63))
                .and(mask)
                .apply(Op.SHIFT_LEFT, shift.max(0).min(digitBits))
                .and(mask);
        return bits.less(0).select(digit.negate(), digit);
    }

    /** The value, unless a sum that only the terms' own infinities and NaNs spoil is spoilt. All NaNs have the same bits. */
    public static Expr unlessSpecial(Expr special, Expr value) {
        Expr infinity = special.isNan().select(value.constant(Double.NaN), special.to(value.type()));
        return special.isFinite().select(value, infinity);
    }

    @Override
    public String name() {
        return "carry";
    }

    @Override
    public boolean isSerial() {
        return true;
    }

    @Override
    public List<Slot> state() {
        List<Slot> slots = new ArrayList<>(List.of(Slot.integer("carry", 0, DIGIT_SUMS)));
        slots.addAll(Collections.nCopies(kept(), Slot.real("digit", Type.F64, 0)));
        Stream.of("below", "high", "low").forEach(name -> slots.add(Slot.real(name, Type.F64, 0)));
        slots.add(Slot.integer("place", 0, Interval.below(digits())));
        return slots;
    }

    /** The terms are a digit's sum and its number. */
    @Override
    public List<Expr> step(List<Expr> run, List<Expr> terms) {
        Expr value = terms.getFirst().plus(run.getFirst());
        Expr carry = value.plus(1L << (digitBits - 1)).shiftRight(digitBits);
        Expr digit = value.minus(carry.times(1L << digitBits)).to(Type.F64);
        List<Expr> latest =
                Stream.concat(Stream.of(digit), run.subList(1, kept()).stream()).toList();
        Expr dropped = run.get(kept());
        Expr half = dropped.less(0).select(digit.constant(-0.5), digit.constant(0.5));
        Expr below = dropped.equalTo(0).select(run.get(kept() + 1), half);
        List<Expr> leading = List.of(
                joined(latest.subList(0, kept() / 2)),
                joined(latest.subList(kept() / 2, kept())).plus(below),
                terms.getLast());
        List<Expr> after = new ArrayList<>(List.of(carry));
        after.addAll(latest);
        after.add(below);
        for (int at = 0; at < leading.size(); at++) {
            after.add(digit.equalTo(0).select(run.get(kept() + 2 + at), leading.get(at)));
        }
        return after;
    }

    private Expr joined(List<Expr> digits) {
        return digits.stream()
                .reduce((high, low) -> high.fma(high.constant(1L << digitBits), low))
                .orElseThrow();
    }

    @Override
    public List<Expr> merge(List<Expr> a, List<Expr> b) {
        throw new UnsupportedOperationException("carrying is serial");
    }

    @Override
    public List<Expr> finish(List<Expr> state) {
        Expr high = state.get(kept() + 2).times(1L << HALF_BITS);
        Expr low = state.get(kept() + 3);
        Expr exponent = state.getLast().minus(kept() - 1L).times(digitBits).plus(1L - bias() - fractionBits());
        // In two steps, since one power might not be an f64. A sum too small to be normal is exact.
        Expr first = Scaled.powerOfTwo(exponent.shiftRight(1));
        Expr second = Scaled.powerOfTwo(exponent.minus(exponent.shiftRight(1)));
        return List.of(
                result == Type.F64
                        ? high.plus(low).times(first).times(second)
                        : PairRounding.of(
                                high.times(first).times(second),
                                low.times(first).times(second),
                                result));
    }

    private int kept() {
        return 2 * HALF_BITS / digitBits;
    }

    private int bias() {
        return type == Type.F32 ? Float.MAX_EXPONENT : Double.MAX_EXPONENT;
    }

    private int fractionBits() {
        return (type == Type.F32 ? Float.PRECISION : Double.PRECISION) - 1;
    }
}
