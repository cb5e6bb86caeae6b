package org.tailfold.compiler.interpret;

import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.formula.Term;

/** One run of a reducer. None stops early, so an error in any term is reported. */
interface Accumulator {
    /** Takes the values of the reducer's bodies, and the value of its last index. */
    void add(long index, Value[] bodies);

    Value result();

    static Accumulator of(Term.Reduce reduce) {
        boolean isReal = reduce.type().isReal();
        return switch (reduce.reduction()) {
            case SUM, MEAN -> isReal ? new RealSum(reduce) : new IntegerTotal(reduce);
            case PROD -> isReal ? new RealProduct(reduce.type()) : new IntegerTotal(reduce);
            case MIN, MAX, ARGMIN, ARGMAX -> new Extreme(reduce);
            case VAR, STD, COV, CORR -> new Moments(reduce);
            case LOGSUMEXP -> new LogSumExp(reduce.type());
            case COUNT, ANY, ALL -> new Tally(reduce.reduction());
        };
    }
}
