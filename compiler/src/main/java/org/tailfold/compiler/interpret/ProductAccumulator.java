package org.tailfold.compiler.interpret;

import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;

/** A product kept to 160 bits, with an exponent that cannot overflow on the way. */
public final class ProductAccumulator implements Accumulator {
    private static final int BITS = 160;

    private final Type type;
    private Dyadic size = Dyadic.of(1L);
    /** The product of the terms' signs, and of the terms that are zero or not finite. */
    private double sign = 1;

    public ProductAccumulator(Type type) {
        this.type = type;
    }

    @Override
    public void add(long index, Value[] bodies) {
        double term = bodies[0].asDouble();
        if (Double.isFinite(term) && term != 0) {
            size = size.times(Dyadic.of(Math.abs(term))).truncated(BITS);
            sign *= Math.signum(term);
        } else {
            sign *= term;
        }
    }

    @Override
    public Value result() {
        return Value.real(type, Math.abs(sign) == 1 ? sign * size.rounded(type) : sign);
    }
}
