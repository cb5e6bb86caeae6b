package org.tailfold.compiler.interpret;

import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;

/**
 * {@code top + log1p(rest)}, where the rest is the sum of {@code exp(term - top)} over all but the greatest term. Terms
 * are taken a block at a time, so that rising terms round the rest once a block, and not once each.
 */
public final class LogSumExpAccumulator implements Accumulator {
    private static final int BLOCK = 1024;

    private final Type type;
    private final double[] block = new double[BLOCK];
    private int waiting;
    private double top = Double.NEGATIVE_INFINITY;
    private double rest;

    public LogSumExpAccumulator(Type type) {
        this.type = type;
    }

    @Override
    public void add(long index, Value[] bodies) {
        block[waiting++] = bodies[0].asDouble();
        if (waiting == BLOCK) {
            takeBlock();
        }
    }

    @Override
    public Value result() {
        takeBlock();
        return Value.real(type, Double.isFinite(top) ? top + StrictMath.log1p(rest) : top);
    }

    private void takeBlock() {
        double oldTop = top;
        // Each new top changes places with the last, which leaves all the others in the block.
        for (int at = 0; at < waiting; at++) {
            double lesser = Math.min(top, block[at]);
            top = Math.max(top, block[at]);
            block[at] = lesser;
        }
        if (Double.isFinite(top)) {
            Dyadic sum = Dyadic.of(rest * StrictMath.exp(oldTop - top));
            for (int at = 0; at < waiting; at++) {
                sum = sum.plus(Dyadic.of(StrictMath.exp(block[at] - top)));
            }
            rest = sum.rounded(Type.F64);
        }
        waiting = 0;
    }
}
