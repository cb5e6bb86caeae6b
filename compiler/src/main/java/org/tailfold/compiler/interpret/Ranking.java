package org.tailfold.compiler.interpret;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.formula.Faults;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.formula.Term;

/** Keeps all the terms, and sorts them. */
public final class Ranking implements Accumulator {
    private record Entry(Value term, long index) {}

    private final Term.Reduce reduce;
    private final List<Entry> entries = new ArrayList<>();
    private boolean isSorted;

    public Ranking(Term.Reduce reduce) {
        this.reduce = reduce;
    }

    @Override
    public void add(long index, Value[] bodies) {
        entries.add(new Entry(bodies[0], index));
    }

    /** The median. */
    @Override
    public Value result() {
        return at(Value.real(Type.F64, 0.5));
    }

    /** For a rank, or a quantile's share. */
    Value at(Value wanted) {
        if (!isSorted) {
            entries.sort(Comparator.comparing(Entry::term, order()));
            isSorted = true;
        }
        if (wanted.type().isReal()) {
            return Value.real(reduce.type(), quantile(wanted.asDouble()));
        }
        long rank = wanted.bits();
        if (rank < 0 || rank >= entries.size()) {
            throw Faults.noSuchRank(reduce, rank);
        }
        Entry entry = entries.get((int) rank);
        return reduce.reduction().takesOneIndex() ? Value.of(entry.index) : entry.term;
    }

    /** The two zeros tie where an index is wanted. */
    private Comparator<Value> order() {
        Reduction reduction = reduce.reduction();
        Comparator<Value> rising = (a, b) -> !a.type().isReal()
                ? Long.compare(a.bits(), b.bits())
                : reduction.takesOneIndex() && a.asDouble() == b.asDouble()
                        ? 0
                        : Double.compare(a.asDouble(), b.asDouble());
        boolean falls = reduction == Reduction.LARGEST || reduction == Reduction.ARGLARGEST;
        return Comparator.comparing(Ranking::isNan).thenComparing(falls ? rising.reversed() : rising);
    }

    private double quantile(double share) {
        if (!(share >= 0 && share <= 1)) {
            throw Faults.notAShare(reduce);
        }
        if (entries.isEmpty() || isNan(entries.getLast().term)) {
            return Double.NaN;
        }
        double spot = (entries.size() - 1) * share;
        double part = spot - Math.floor(spot);
        double below = entries.get((int) spot).term.asDouble();
        if (part == 0) {
            return below;
        }
        double above = entries.get((int) spot + 1).term.asDouble();
        if (Double.isInfinite(below) || Double.isInfinite(above) || (below == 0 && above == 0)) {
            return below + above;
        }
        BigDecimal start = new BigDecimal(below);
        return start.add(new BigDecimal(above).subtract(start).multiply(new BigDecimal(part)))
                .doubleValue();
    }

    private static boolean isNan(Value term) {
        return Double.isNaN(term.asDouble());
    }
}
