package org.tailfold.compiler.interpret;

import java.math.BigInteger;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.formula.Faults;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.formula.Term;

/** A sum or product of integers. Only its final value has to fit in i64. */
public final class IntegerTotal implements Accumulator {
    private final Term.Reduce reduce;
    private BigInteger total;

    public IntegerTotal(Term.Reduce reduce) {
        this.reduce = reduce;
        this.total = reduce.reduction() == Reduction.PROD ? BigInteger.ONE : BigInteger.ZERO;
    }

    @Override
    public void add(long index, Value[] bodies) {
        BigInteger term = BigInteger.valueOf(bodies[0].bits());
        if (reduce.reduction() != Reduction.PROD) {
            total = total.add(term);
        } else if (total.bitLength() <= Long.SIZE || term.signum() == 0) {
            // Only a zero brings a larger product back, so it need not grow.
            total = total.multiply(term);
        }
    }

    @Override
    public Value result() {
        if (total.bitLength() >= Long.SIZE) {
            throw Faults.overflow(reduce.span());
        }
        return Value.of(total.longValue());
    }
}
