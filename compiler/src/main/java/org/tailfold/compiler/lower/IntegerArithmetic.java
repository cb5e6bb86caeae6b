package org.tailfold.compiler.lower;

import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Ranges;
import org.tailfold.compiler.formula.Faults;
import org.tailfold.compiler.math.Bessel;
import org.tailfold.compiler.math.Polygamma;
import org.tailfold.compiler.polynomial.Composites;
import org.tailfold.compiler.reduce.CheckedProduct;

/** The language's integers, which never wrap, from the graph's, which do. A check is left out where ranges allow. */
public final class IntegerArithmetic {
    private static final int LONGEST_WRITTEN_POWER = 64;
    private static final Interval FLAG = new Interval(0, 1);

    private final FaultSites sites;
    private final Span span;

    IntegerArithmetic(FaultSites sites, Span span) {
        this.sites = sites;
        this.span = span;
    }

    public Checked add(Expr a, Expr b) {
        return checked(a.plus(b), a.range().plus(b.range()), () -> sumOverflows(a, b));
    }

    static Expr sumOverflows(Expr a, Expr b) {
        Expr sum = a.plus(b);
        return a.xor(sum).and(b.xor(sum)).less(0);
    }

    public Checked subtract(Expr a, Expr b) {
        return checked(a.minus(b), a.range().minus(b.range()), () -> differenceOverflows(a, b));
    }

    static Expr differenceOverflows(Expr a, Expr b) {
        return a.xor(b).and(a.xor(a.minus(b))).less(0);
    }

    public Checked multiply(Expr a, Expr b) {
        Expr product = a.times(b);
        Interval exact = a.range().times(b.range());
        if (exact.isAny() && (a.range().isWithin(FLAG) || b.range().isWithin(FLAG))) {
            a.graph().departFromVersion1();
            return Checked.safe(product);
        }
        // Naming the masks lets a sum seek the overflow only where they hold.
        return checked(
                product,
                exact,
                () -> Conditions.all(a.graph(), Masks.of(product).keySet())
                        .and(CheckedProduct.hasWrapped(product, a.to(Type.F64).times(b.to(Type.F64)))));
    }

    public Checked abs(Expr a) {
        return overflowing(a.abs(), a.equalTo(Long.MIN_VALUE));
    }

    public Checked gcd(Expr a, Expr b) {
        Expr divisor = a.apply(Op.GCD, b);
        return overflowing(divisor, divisor.less(0));
    }

    public Checked lcm(Expr a, Expr b) {
        // Two multiples of 2^63 have a negative divisor here, and overflow in the last step.
        Checked product = multiply(a.over(harmless(a.apply(Op.GCD, b))), b);
        return abs(product.value()).after(product.faults());
    }

    public Checked isqrt(Expr a) {
        return new Checked(IntegerFunctions.isqrt(a.max(0)), sites.when(a.less(0), () -> Faults.negativeRoot(span)));
    }

    public Checked besselJ(Expr order, Expr x) {
        Expr allowed = order.max(-Bessel.HIGHEST_ORDER).min(Bessel.HIGHEST_ORDER);
        return new Checked(
                allowed.to(Type.F64).apply(Op.BESSEL_J, x.to(Type.F64)).to(x.type()),
                sites.when(allowed.equalTo(order).not(), () -> Faults.highOrder(span)));
    }

    public Checked polygamma(Expr order, Expr x) {
        Expr allowed = order.max(0).min(Polygamma.HIGHEST_ORDER);
        return new Checked(
                allowed.isKnown() && allowed.value().bits() == 0
                        ? Composites.digamma(x)
                        : allowed.to(Type.F64)
                                .apply(Op.POLYGAMMA, x.to(Type.F64))
                                .to(x.type()),
                sites.when(allowed.equalTo(order).not(), () -> Faults.noSuchPolygamma(span)));
    }

    public Checked power(Expr base, Expr exponent) {
        Checked natural = naturalExponent(exponent, base, base.graph().bool(false));
        Expr safe = natural.value();
        boolean written = isWrittenOut(safe);
        Expr power = written ? writtenPower(base, safe.value().bits()) : base.apply(Op.POWER, safe);
        return checked(power, Ranges.of(Op.POWER, base.range(), safe.range()), () -> {
                    Expr real = base.to(Type.F64);
                    Expr estimate =
                            written ? writtenPower(real, safe.value().bits()) : real.apply(Op.POWER, safe.to(Type.F64));
                    return CheckedProduct.hasWrapped(power, estimate);
                })
                .after(natural.faults());
    }

    /** An exponent that is not negative and gives the same power. Only 1 and -1 take a negative one, by its parity. */
    Checked naturalExponent(Expr exponent, Expr base, Expr baseOverflows) {
        if (exponent.range().low() >= 0) {
            return Checked.safe(exponent);
        }
        Expr isUnit = base.equalTo(1).or(base.equalTo(-1)).and(baseOverflows.not());
        return new Checked(
                isUnit.isFalse() ? exponent.max(0) : exponent.max(exponent.and(1)),
                sites.when(exponent.less(0).and(isUnit.not()), () -> Faults.negativePower(span)));
    }

    static boolean isWrittenOut(Expr exponent) {
        return exponent.isKnown() && exponent.value().bits() <= LONGEST_WRITTEN_POWER;
    }

    /** By repeated squaring. */
    static Expr writtenPower(Expr base, long exponent) {
        return writtenPower(base, exponent, Expr::times);
    }

    static Expr writtenPower(Expr base, long exponent, BinaryOperator<Expr> product) {
        if (exponent <= 1) {
            return exponent == 1 ? base : base.constant(1);
        }
        Expr root = writtenPower(base, exponent / 2, product);
        Expr square = product.apply(root, root);
        return exponent % 2 == 0 ? square : product.apply(square, base);
    }

    public Checked floorDivide(Expr a, Expr b) {
        if (isPowerOfTwo(b)) {
            return Checked.safe(
                    a.shiftRight(Long.numberOfTrailingZeros(b.value().bits())));
        }
        Expr divisor = harmless(b);
        Expr quotient = a.over(divisor).minus(roundsUp(a, divisor).to(Type.INT));
        return overflowing(
                        b.equalTo(-1).select(a.negate(), quotient),
                        b.equalTo(-1).and(a.equalTo(Long.MIN_VALUE)))
                .after(byZero(b));
    }

    /** A power of two divides 2^64, so wrapping does not change the remainder by it. */
    Checked modulo(WideInteger a, Expr b) {
        if (a.overflows().isFalse() || isPowerOfTwo(b)) {
            return remainder(a.wrapped(), b);
        }
        Expr congruent = a.congruent(harmless(b));
        if (b.range().low() <= 0) {
            return remainder(congruent, b);
        }
        // On the CPU this is scalar code, where a branch on the sign would often be mispredicted.
        Expr truncated = congruent.remainder(b);
        return Checked.safe(
                truncated.plus(b.and(truncated.shiftRight(63))).max(0).min(b.minus(1)));
    }

    private Checked remainder(Expr a, Expr b) {
        if (isPowerOfTwo(b)) {
            return Checked.safe(a.and(b.minus(1)));
        }
        Expr divisor = harmless(b);
        Expr truncated = a.remainder(divisor);
        Expr floored = roundsUp(a, divisor).select(truncated.plus(divisor), truncated);
        // The clamps change no value; they tell the range analysis what it cannot see.
        return new Checked(b.range().low() > 0 ? floored.max(0).min(b.minus(1)) : floored, byZero(b));
    }

    private static boolean isPowerOfTwo(Expr divisor) {
        return divisor.isConstant()
                && divisor.value().bits() > 0
                && Long.bitCount(divisor.value().bits()) == 1;
    }

    /** Hardware traps on a divisor of 0, and on -1 under the least integer. */
    private static Expr harmless(Expr divisor) {
        return divisor.equalTo(0).or(divisor.equalTo(-1)).select(divisor.constant(1), divisor);
    }

    private static Expr roundsUp(Expr a, Expr divisor) {
        return a.xor(divisor).less(0).and(a.remainder(divisor).to(Type.BOOL));
    }

    private FaultTests byZero(Expr divisor) {
        return sites.when(divisor.equalTo(0), () -> Faults.divisionByZero(span));
    }

    private Checked checked(Expr value, Interval exact, Supplier<Expr> overflows) {
        return exact.isAny() ? overflowing(value, overflows.get()) : Checked.safe(value);
    }

    Checked overflowing(Expr value, Expr overflows) {
        return new Checked(value, sites.when(overflows, () -> Faults.overflow(span)));
    }
}
