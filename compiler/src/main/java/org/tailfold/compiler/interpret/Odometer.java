package org.tailfold.compiler.interpret;

import java.util.Arrays;
import java.util.List;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.formula.Faults;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Search;
import org.tailfold.compiler.formula.Term;

/** Walks a search's points in order. It keeps its place between batches, so that any thread may take the next. */
final class Odometer {
    private static final int ROWS_PER_BATCH = 1024;
    private static final int MOVES_PER_REPORT = 1 << 12;

    private final List<Index> indices;
    private final Term test;
    private final Evaluator evaluator;
    private final Monitor monitor;
    private final long[] values;
    private final long[] firsts;
    private final long[] lasts;
    private final long[] steps;
    /** How many of the leading indices have a value. */
    private int level;

    private long moves;
    private boolean isFinished;

    Odometer(Search search, Evaluator evaluator, Monitor monitor) {
        this.indices = search.indices();
        this.test = search.test();
        this.evaluator = evaluator;
        this.monitor = monitor;
        this.values = new long[indices.size()];
        this.firsts = new long[indices.size()];
        this.lasts = new long[indices.size()];
        this.steps = new long[indices.size()];
    }

    boolean isFinished() {
        return isFinished;
    }

    /** Whole rows, one after another. */
    long[] nextHits() {
        long[] rows = new long[ROWS_PER_BATCH * values.length];
        int filled = 0;
        while (!isFinished && filled < rows.length) {
            monitor.stopIfCancelled();
            if (++moves % MOVES_PER_REPORT == 0) {
                monitor.report(
                        ((double) values[0] - (double) firsts[0]) / ((double) lasts[0] - (double) firsts[0] + 1));
            }
            if (level < values.length) {
                enter();
                continue;
            }
            if (evaluator.evaluate(test).isTrue()) {
                System.arraycopy(values, 0, rows, filled, values.length);
                filled += values.length;
            }
            advance();
        }
        return Arrays.copyOf(rows, filled);
    }

    private void enter() {
        Index index = indices.get(level);
        long first = evaluator.evaluate(index.first()).bits();
        long bound = evaluator.evaluate(index.bound()).bits();
        long step = evaluator.evaluate(index.step()).bits();
        if (step < 1) {
            throw Faults.stepBelowOne(index, step);
        }
        if (first > bound || (first == bound && !index.includesBound())) {
            advance();
            return;
        }
        evaluator.budget().require(((double) bound - (double) first) / (double) step);
        firsts[level] = first;
        lasts[level] = index.includesBound() ? bound : bound - 1;
        steps[level] = step;
        set(level++, first);
    }

    private void advance() {
        for (; level > 0; level--) {
            int at = level - 1;
            // The distance left may pass 2^63.
            if (Long.compareUnsigned(lasts[at] - values[at], steps[at]) >= 0) {
                set(at, values[at] + steps[at]);
                return;
            }
        }
        isFinished = true;
    }

    private void set(int at, long value) {
        values[at] = value;
        evaluator.assign(indices.get(at), value);
    }
}
