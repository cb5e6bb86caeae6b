package org.tailfold.compiler.interpret;

import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.formula.Faults;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.formula.Term;

/** The least or greatest term, or its index. The first NaN wins, and so does the first of ties. */
public final class Extreme implements Accumulator {
    private final Term.Reduce reduce;
    private final boolean seeksLeast;
    private @Nullable Value best;
    private long bestIndex;

    public Extreme(Term.Reduce reduce) {
        this.reduce = reduce;
        this.seeksLeast = reduce.reduction() == Reduction.MIN || reduce.reduction() == Reduction.ARGMIN;
    }

    @Override
    public void add(long index, Value[] bodies) {
        if (best == null || beats(bodies[0], best)) {
            best = bodies[0];
            bestIndex = index;
        }
    }

    @Override
    public Value result() {
        if (best != null) {
            boolean givesIndex = reduce.reduction() == Reduction.ARGMIN || reduce.reduction() == Reduction.ARGMAX;
            return givesIndex ? Value.of(bestIndex) : best;
        }
        if (!reduce.type().isReal()) {
            throw Faults.overNothing(reduce);
        }
        return Value.real(reduce.type(), seeksLeast ? Double.POSITIVE_INFINITY : Double.NEGATIVE_INFINITY);
    }

    private boolean beats(Value term, Value holder) {
        if (Double.isNaN(term.asDouble())) {
            return !Double.isNaN(holder.asDouble());
        }
        return seeksLeast ? Operations.isLess(term, holder) : Operations.isLess(holder, term);
    }
}
