package org.tailfold.bench;

import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A value in f64, and how far the accuracy promises let a kernel's f32 lie from it. Each operation passes on the errors
 * of its operands and adds its own, so a formula that is written with these works out its own bound.
 */
record Bounded(double value, double error) {
    private static final double ROUNDING_ULPS = 0.5;
    private static final double FUNCTION_ULPS = 4;

    /** Fewer terms are not worth sharing among threads. */
    private static final int MANY = 4096;

    /** A term of two indices. */
    interface Term {
        Bounded at(int i, int j);
    }

    static Bounded exact(double value) {
        return new Bounded(value, 0);
    }

    /** A weak value, which is worked out in f64 and then meets an f32. */
    static Bounded weak(double value) {
        return within(ROUNDING_ULPS, value, 0);
    }

    static Bounded of(HostSum sum) {
        return new Bounded(sum.value(), sum.f32Bound());
    }

    static Bounded sum(int count, IntFunction<Bounded> term) {
        return of(indices(count).collect(HostSum::new, (sum, i) -> term.apply(i).addTo(sum), HostSum::add));
    }

    /** One sum over two indices, which has the bound of one. */
    static Bounded sum(int rows, int columns, Term term) {
        return of(indices(rows)
                .collect(
                        HostSum::new,
                        (sum, i) -> {
                            for (int j = 0; j < columns; j++) {
                                term.at(i, j).addTo(sum);
                            }
                        },
                        HostSum::add));
    }

    static Bounded min(int count, IntFunction<Bounded> term) {
        return indices(count).mapToObj(term).reduce(Bounded::lesser).orElseThrow();
    }

    static Bounded logSumExp(int count, IntFunction<Bounded> term) {
        Bounded[] terms = indices(count).mapToObj(term).toArray(Bounded[]::new);
        Bounded most =
                exact(indices(count).mapToDouble(i -> terms[i].value).max().orElseThrow());
        return sum(count, i -> terms[i].minus(most).exp()).log().plus(most);
    }

    Bounded plus(Bounded other) {
        return within(ROUNDING_ULPS, value + other.value, error + other.error);
    }

    Bounded minus(Bounded other) {
        return plus(other.negated());
    }

    Bounded negated() {
        return new Bounded(-value, error);
    }

    Bounded abs() {
        return new Bounded(Math.abs(value), error);
    }

    Bounded times(Bounded other) {
        double passed = Math.abs(value) * other.error + Math.abs(other.value) * error + error * other.error;
        return within(ROUNDING_ULPS, value * other.value, passed);
    }

    Bounded squared() {
        return times(this);
    }

    Bounded over(Bounded other) {
        double quotient = value / other.value;
        return within(FUNCTION_ULPS, quotient, (error + Math.abs(quotient) * other.error) / Math.abs(other.value));
    }

    /** Of a positive value. */
    Bounded pow(double exponent) {
        double power = Math.pow(value, exponent);
        return within(FUNCTION_ULPS, power, Math.abs(exponent) * power * error / value);
    }

    /** Of a positive value. */
    Bounded sqrt() {
        double root = Math.sqrt(value);
        return within(FUNCTION_ULPS, root, error / (2 * root));
    }

    Bounded exp() {
        double power = Math.exp(value);
        return within(FUNCTION_ULPS, power, power * error);
    }

    Bounded log() {
        return within(FUNCTION_ULPS, Math.log(value), error / value);
    }

    Bounded sin() {
        return within(FUNCTION_ULPS, Math.sin(value), error);
    }

    Bounded cos() {
        return within(FUNCTION_ULPS, Math.cos(value), error);
    }

    /** Rounding may make either of two close values the lesser. */
    private Bounded lesser(Bounded other) {
        double least = Math.min(value, other.value);
        return new Bounded(least, least - Math.min(value - error, other.value - other.error));
    }

    private void addTo(HostSum sum) {
        sum.add(value, error);
    }

    private static Bounded within(double ulps, double value, double passed) {
        return new Bounded(value, passed + ulps * (Check.ULP * Math.abs(value) + Float.MIN_VALUE));
    }

    private static IntStream indices(int count) {
        IntStream indices = IntStream.range(0, count);
        return count < MANY ? indices : indices.parallel();
    }
}
