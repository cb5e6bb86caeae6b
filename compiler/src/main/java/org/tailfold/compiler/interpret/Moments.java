package org.tailfold.compiler.interpret;

import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.formula.Term;

/** {@code var}, {@code std}, {@code cov} and {@code corr} by the textbook formulas, which exact sums make safe. */
public final class Moments implements Accumulator {
    private static final int BITS = 128;

    private final Term.Reduce reduce;
    private Dyadic sumX = Dyadic.ZERO;
    private Dyadic sumY = Dyadic.ZERO;
    private Dyadic sumXx = Dyadic.ZERO;
    private Dyadic sumYy = Dyadic.ZERO;
    private Dyadic sumXy = Dyadic.ZERO;
    private long count;
    private boolean isFinite = true;

    public Moments(Term.Reduce reduce) {
        this.reduce = reduce;
    }

    @Override
    public void add(long index, Value[] bodies) {
        Value first = bodies[0];
        Value second = bodies[bodies.length - 1];
        isFinite &= Double.isFinite(first.asDouble()) && Double.isFinite(second.asDouble());
        if (!isFinite) {
            return;
        }
        Dyadic x = exactly(first);
        Dyadic y = exactly(second);
        count++;
        sumX = sumX.plus(x);
        sumY = sumY.plus(y);
        sumXy = sumXy.plus(x.times(y));
        if (reduce.reduction() == Reduction.CORR) {
            sumXx = sumXx.plus(x.times(x));
            sumYy = sumYy.plus(y.times(y));
        }
    }

    @Override
    public Value result() {
        if (!isFinite || count < 2) {
            return Value.real(reduce.type(), Double.NaN);
        }
        Dyadic divisor = reduce.reduction() == Reduction.CORR
                ? centred(sumXx, sumX, sumX).times(centred(sumYy, sumY, sumY)).squareRoot(BITS)
                : Dyadic.of(count).times(Dyadic.of(count - 1));
        if (divisor.isZero()) {
            return Value.real(reduce.type(), Double.NaN);
        }
        Dyadic quotient = centred(sumXy, sumX, sumY).dividedBy(divisor, BITS);
        Dyadic moment = reduce.reduction() == Reduction.STD ? quotient.squareRoot(BITS) : quotient;
        return Value.real(reduce.type(), moment.rounded(reduce.type()));
    }

    private static Dyadic exactly(Value value) {
        return value.type().isReal() ? Dyadic.of(value.asDouble()) : Dyadic.of(value.bits());
    }

    /** The count times the sum of the products of the deviations from the means. */
    private Dyadic centred(Dyadic sumOfProducts, Dyadic firstSum, Dyadic secondSum) {
        return Dyadic.of(count).times(sumOfProducts).minus(firstSum.times(secondSum));
    }
}
