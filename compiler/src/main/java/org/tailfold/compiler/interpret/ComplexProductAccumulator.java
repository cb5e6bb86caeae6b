package org.tailfold.compiler.interpret;

import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.formula.Term;

/** One part of a product of complex numbers, kept to 160 bits of its size. NaN if a term is not finite. */
public final class ComplexProductAccumulator implements Accumulator {
    private static final int BITS = 160;

    private final Term.Reduce reduce;
    private Dyadic real = Dyadic.of(1L);
    private Dyadic imaginary = Dyadic.ZERO;
    private boolean isFinite = true;

    public ComplexProductAccumulator(Term.Reduce reduce) {
        this.reduce = reduce;
    }

    @Override
    public void add(long index, Value[] bodies) {
        isFinite &= Double.isFinite(bodies[0].asDouble()) && Double.isFinite(bodies[1].asDouble());
        if (isFinite) {
            Dyadic x = Dyadic.of(bodies[0].asDouble());
            Dyadic y = Dyadic.of(bodies[1].asDouble());
            Dyadic next = real.times(x).minus(imaginary.times(y));
            imaginary = real.times(y).plus(imaginary.times(x)).truncated(BITS);
            real = next.truncated(BITS);
        }
    }

    @Override
    public Value result() {
        Dyadic part = reduce.reduction() == Reduction.PROD_REAL ? real : imaginary;
        return Value.real(reduce.type(), isFinite ? part.rounded(reduce.type()) : Double.NaN);
    }
}
