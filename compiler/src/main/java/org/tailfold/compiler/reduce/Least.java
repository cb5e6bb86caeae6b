package org.tailfold.compiler.reduce;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Reducer;

/**
 * The few least rows, in order. A row is an integer key, and perhaps a position that decides ties; the results are the
 * rows' last columns. A row that no term fills has the far end of each column's range.
 *
 * @param columns the ends of each one's width, of which no position reaches the last
 */
public record Least(int count, List<Interval> columns) implements Reducer {
    public static Least of(int count, List<Expr> row) {
        return new Least(
                count,
                row.stream()
                        .map(value -> value.isNarrow() && value.range().high() < Integer.MAX_VALUE
                                ? Interval.INT32
                                : Interval.ANY)
                        .toList());
    }

    @Override
    public String name() {
        return "least " + count;
    }

    @Override
    public List<Slot> state() {
        List<Slot> row = columns.stream()
                .map(range -> Slot.integer("least", range.high(), range))
                .toList();
        return Collections.nCopies(count, row).stream().flatMap(List::stream).toList();
    }

    /** Each row stays, or takes the term, or takes the row before it. */
    @Override
    public List<Expr> step(List<Expr> run, List<Expr> terms) {
        List<Expr> after = new ArrayList<>();
        List<Expr> pushed = terms;
        for (List<Expr> row : rows(run)) {
            Expr moves = SortingNetwork.precedes(terms, row);
            after.add(row.getFirst().min(pushed.getFirst()));
            Expr key = row.getFirst().max(terms.getFirst());
            if (row.size() == 1) {
                pushed = List.of(key);
            } else {
                after.add(moves.select(pushed.getLast(), row.getLast()));
                pushed = List.of(key, moves.select(row.getLast(), terms.getLast()));
            }
        }
        return after;
    }

    @Override
    public List<Expr> merge(List<Expr> a, List<Expr> b) {
        return SortingNetwork.merged(rows(a), rows(b)).stream()
                .limit(count)
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public List<Expr> finish(List<Expr> state) {
        return rows(state).stream().map(List::getLast).toList();
    }

    private List<List<Expr>> rows(List<Expr> state) {
        int width = columns.size();
        return IntStream.range(0, count)
                .mapToObj(row -> state.subList(row * width, (row + 1) * width))
                .toList();
    }
}
