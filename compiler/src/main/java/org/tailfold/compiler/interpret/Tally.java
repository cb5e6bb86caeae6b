package org.tailfold.compiler.interpret;

import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.formula.Reduction;

/** {@code count}, {@code any} and {@code all}. */
public final class Tally implements Accumulator {
    private final Reduction reduction;
    private long tests;
    private long passes;

    public Tally(Reduction reduction) {
        this.reduction = reduction;
    }

    @Override
    public void add(long index, Value[] bodies) {
        tests++;
        passes += bodies[0].bits();
    }

    @Override
    public Value result() {
        if (reduction == Reduction.COUNT) {
            return Value.of(passes);
        }
        return Value.of(reduction == Reduction.ANY ? passes > 0 : passes == tests);
    }
}
