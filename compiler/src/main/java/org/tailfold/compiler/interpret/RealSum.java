package org.tailfold.compiler.interpret;

import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.formula.Term;

/** The correctly rounded sum, and the mean: that sum, in f64, over the count. */
public final class RealSum implements Accumulator {
    private final Term.Reduce reduce;
    private Dyadic finite = Dyadic.ZERO;
    private double notFinite;
    private long count;

    public RealSum(Term.Reduce reduce) {
        this.reduce = reduce;
    }

    @Override
    public void add(long index, Value[] bodies) {
        double term = bodies[0].asDouble();
        if (Double.isFinite(term)) {
            finite = finite.plus(Dyadic.of(term));
        } else {
            notFinite += term;
        }
        count++;
    }

    @Override
    public Value result() {
        Type type = reduce.type();
        return Value.real(type, reduce.reduction() == Reduction.MEAN ? sum(Type.F64) / (double) count : sum(type));
    }

    private double sum(Type type) {
        return notFinite == 0 ? finite.rounded(type) : notFinite;
    }
}
