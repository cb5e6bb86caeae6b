package org.tailfold.compiler.polynomial;

import java.math.BigDecimal;

/** A double-double: about 104 bits. */
record Wide(double high, double low) {
    static final Wide ONE = of(1);

    static Wide of(double value) {
        return new Wide(value, 0);
    }

    static Wide of(BigDecimal value) {
        double high = value.doubleValue();
        return new Wide(high, value.subtract(new BigDecimal(high)).doubleValue());
    }

    Wide plus(Wide other) {
        Wide highs = sum(high, other.high);
        Wide lows = sum(low, other.low);
        Wide partial = sum(highs.high, highs.low + lows.high);
        return sum(partial.high, partial.low + lows.low);
    }

    Wide minus(Wide other) {
        return plus(other.times(-1));
    }

    Wide times(Wide other) {
        double product = high * other.high;
        return sum(product, Math.fma(high, other.high, -product) + (high * other.low + low * other.high));
    }

    Wide times(double other) {
        return times(of(other));
    }

    Wide over(Wide other) {
        double first = high / other.high;
        return sum(first, minus(other.times(first)).high / other.high);
    }

    Wide scaled(int exponent) {
        return new Wide(Math.scalb(high, exponent), Math.scalb(low, exponent));
    }

    private static Wide sum(double a, double b) {
        double sum = a + b;
        double fromB = sum - a;
        return new Wide(sum, (a - (sum - fromB)) + (b - fromB));
    }
}
