package org.tailfold.compiler.order;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Write;

/**
 * For each point of the rows, a stable ascending sort along an index. All counts are known.
 *
 * @param key an integer. The narrower its range, the fewer passes it takes. It may be worked out twice
 * @param keys takes the sorted keys; its shape is the rows' and then the index's
 * @param places takes their positions along the index, in the same shape
 */
public record Sorting(
        String name,
        List<Axis> rows,
        Axis index,
        Expr key,
        @Nullable Buffer keys,
        @Nullable Buffer places) {
    public Graph graph() {
        return key.graph();
    }

    public long length() {
        return index.length();
    }

    public long rowCount() {
        return Axis.points(rows);
    }

    public Expr keyAt(Expr position) {
        return Walk.replace(key, Map.of(index.index(), position));
    }

    /** What moves as one: a key, and its place if that is wanted. */
    public List<Expr> item(Expr ownKey, Expr place) {
        return places == null ? List.of(ownKey) : List.of(ownKey, place);
    }

    /** Puts an item at a position of the results. */
    public List<Write> put(List<Expr> item, Expr position) {
        List<Write> writes = new ArrayList<>();
        if (keys != null) {
            writes.add(new Write(keys, subscripts(position), item.getFirst()));
        }
        if (places != null) {
            writes.add(new Write(places, subscripts(position), item.getLast()));
        }
        return writes;
    }

    List<Expr> subscripts(Expr... last) {
        return Stream.concat(Axis.indices(rows).stream(), Stream.of(last)).toList();
    }

    List<Axis> rowsAnd(Axis... last) {
        return Stream.concat(rows.stream(), Stream.of(last)).toList();
    }

    /** In memory. */
    public long itemBytes() {
        return item(key, index.index()).stream()
                .mapToLong(part -> part.isNarrow() ? Integer.BYTES : Long.BYTES)
                .sum();
    }

    /** A launch that reads and writes each item once, with so many operations on it. */
    public Launch launch(Kernel kernel, Schedule schedule, double operationsEach) {
        double items = (double) rowCount() * (double) length();
        return new Launch(
                String.format(Locale.ROOT, "%s: %,d sorted rows of %,d", name, rowCount(), length()),
                kernel,
                schedule,
                new Executable.Work(
                        2 * items * (double) itemBytes(), items * (operationsEach + Walk.cost(List.of(key)))));
    }
}
