package org.tailfold.compiler.interpret;

import java.nio.LongBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Earlier;
import org.tailfold.compiler.formula.Recurrence;
import org.tailfold.compiler.formula.Term;

/** Works recurrences out in order. It keeps the steps of each point of their other axes, until it has too many. */
final class Series {
    private static final long MOST_KEPT = 1 << 23;

    /** What an empty row costs, in values. */
    private static final int OVERHEAD = 32;

    private static final int LONGEST = Integer.MAX_VALUE - 8;

    private record Key(Recurrence recurrence, LongBuffer across) {}

    private static final class Row {
        final Recurrence recurrence;

        /** Each step's components lie together. */
        long[] bits = new long[0];

        long steps;

        Row(Recurrence recurrence) {
            this.recurrence = recurrence;
        }

        long stepAt(long[] indices) {
            Definition.Axis along = recurrence.along();
            long position = Long.divideUnsigned(indices[recurrence.order().axis()] - along.start(), along.step());
            return inOrder(position);
        }

        /** A position's step, or a step's position. */
        long inOrder(long number) {
            return recurrence.order().isReversed() ? recurrence.along().count() - 1 - number : number;
        }

        Value at(long step, int component) {
            List<Term> terms = recurrence.steps();
            return new Value(terms.get(component).type(), bits[(int) step * terms.size() + component]);
        }
    }

    private final Evaluator evaluator;
    private final Map<Key, Row> rows = new HashMap<>();

    /** The rows whose steps are being worked out, the innermost first. */
    private final Deque<Row> open = new ArrayDeque<>();

    private long kept;

    Series(Evaluator evaluator) {
        this.evaluator = evaluator;
    }

    Value element(Term.Recurrent term, long[] indices) {
        Row row = rowOf(term.recurrence(), indices);
        long step = row.stepAt(indices);
        evaluator.budget().require((double) (step - row.steps));
        open.push(row);
        try {
            while (row.steps <= step) {
                advance(row, indices.clone());
            }
        } finally {
            open.pop();
        }
        return row.at(step, term.component());
    }

    Value earlier(Earlier array, long[] indices) {
        Row row = open.getFirst();
        return row.at(row.stepAt(indices), array.component());
    }

    private Row rowOf(Recurrence recurrence, long[] indices) {
        long[] across = indices.clone();
        across[recurrence.order().axis()] = 0;
        Key key = new Key(recurrence, LongBuffer.wrap(across));
        if (kept > MOST_KEPT && !rows.containsKey(key)) {
            rows.values().retainAll(open);
            kept = 0;
        }
        return rows.computeIfAbsent(key, _ -> new Row(recurrence));
    }

    private void advance(Row row, long[] indices) {
        Recurrence recurrence = row.recurrence;
        List<Term> terms = recurrence.steps();
        long end = (row.steps + 1) * terms.size();
        if (end > LONGEST) {
            throw new Problem(
                    Problem.Kind.MEMORY, "the reference interpreter cannot keep so many steps of a recurrence");
        }
        if (end > row.bits.length) {
            row.bits = Arrays.copyOf(row.bits, (int) Math.min(2 * end, LONGEST));
            kept += end + OVERHEAD;
        }
        indices[recurrence.order().axis()] = recurrence.along().start()
                + row.inOrder(row.steps) * recurrence.along().step();
        evaluator.bind(recurrence.axes(), indices);
        for (int component = 0; component < terms.size(); component++) {
            row.bits[(int) row.steps * terms.size() + component] =
                    evaluator.evaluate(terms.get(component)).bits();
        }
        row.steps++;
    }
}
