package org.tailfold.agreement;

import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A hyper-dual number: a value, its derivatives along two directions, and the derivative along both. A derivative is
 * null where the value does not depend on the direction, so that no NaN reaches it.
 */
record Dual(
        Rough rough,
        @Nullable Rough first,
        @Nullable Rough second,
        @Nullable Rough mixed) {
    static final Dual ZERO = of(0);
    static final Dual ONE = of(1);
    static final Dual NAN = of(Double.NaN);

    static Dual of(double exact) {
        return of(Rough.exact(exact));
    }

    static Dual of(Rough constant) {
        return new Dual(constant, null, null, null);
    }

    static Dual of(boolean truth) {
        return truth ? ONE : ZERO;
    }

    double value() {
        return rough.value();
    }

    boolean isTrue() {
        return value() != 0;
    }

    boolean varies() {
        return first != null || second != null;
    }

    Dual with(Rough other) {
        return new Dual(other, first, second, mixed);
    }

    Dual plus(Dual b) {
        return new Dual(rough.plus(b.rough), sum(first, b.first), sum(second, b.second), sum(mixed, b.mixed));
    }

    Dual negate() {
        return times(of(-1)).with(new Rough(-value(), rough.error()));
    }

    Dual minus(Dual b) {
        return plus(b.negate());
    }

    Dual times(Dual b) {
        return new Dual(
                rough.times(b.rough),
                sum(product(first, b.rough), product(rough, b.first)),
                sum(product(second, b.rough), product(rough, b.second)),
                sum(
                        sum(product(mixed, b.rough), product(rough, b.mixed)),
                        sum(product(first, b.second), product(second, b.first))));
    }

    Dual over(Dual b) {
        return times(b.map(x -> 1 / x, x -> -1 / x / x, x -> 2 / x / x / x));
    }

    Dual sqrt() {
        return map(Math::sqrt, x -> 0.5 / Math.sqrt(x), x -> -0.25 / x / Math.sqrt(x));
    }

    Dual exp() {
        return map(StrictMath::exp, StrictMath::exp, StrictMath::exp);
    }

    Dual log() {
        return map(StrictMath::log, x -> 1 / x, x -> -1 / x / x);
    }

    /** A function, given with its first two derivatives. */
    Dual map(DoubleUnaryOperator function, DoubleUnaryOperator slope, DoubleUnaryOperator bend) {
        return map(function, slope, bend, 0);
    }

    /** @param leastSize that in whose ulp its errors count, where it is smaller */
    Dual map(DoubleUnaryOperator function, DoubleUnaryOperator slope, DoubleUnaryOperator bend, double leastSize) {
        Rough value = rough.map(function).worse(leastSize);
        if (!varies()) {
            return of(value);
        }
        Rough rate = rough.map(slope).worse(leastSize);
        // A second derivative may be a difference of terms as large as the first.
        Rough curved = first == null || second == null
                ? null
                : first.times(second)
                        .times(rough.map(bend).worse(leastSize + Math.abs(rate.value()) / (1 + Math.abs(value()))));
        return new Dual(value, product(first, rate), product(second, rate), sum(product(mixed, rate), curved));
    }

    /** The 0 at the tip of a cone that this spans. By convention its slope is 0, and it has no second derivative. */
    Dual tip() {
        Rough zero = Rough.exact(0);
        return new Dual(zero, product(first, zero), product(second, zero), varies() ? NAN.rough : null);
    }

    private static @Nullable Rough sum(@Nullable Rough a, @Nullable Rough b) {
        return a == null ? b : b == null ? a : a.plus(b);
    }

    private static @Nullable Rough product(@Nullable Rough a, @Nullable Rough b) {
        return a == null || b == null ? null : a.times(b);
    }
}
