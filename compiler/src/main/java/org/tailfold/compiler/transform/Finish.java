package org.tailfold.compiler.transform;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.codegen.Strip;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.guarded.Sums;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/**
 * What a kernel writes at a point, if that point's position is below a count.
 *
 * @param position grows by 1 along the axis on which neighbouring points lie
 * @param doubt null if nothing is tested
 */
public record Finish(
        Expr position,
        Expr count,
        List<Write> writes,
        @Nullable Doubt doubt) {
    /**
     * A flag to set unless one of two tests holds.
     *
     * @param isProven is costly, and tried only where the other fails
     */
    record Doubt(Expr isSure, Expr isProven, Write flag) {}

    public Finish replacing(Map<Expr, Expr> values) {
        List<Expr> own = Walk.replace(List.of(position, count), values);
        return new Finish(
                own.getFirst(),
                own.getLast(),
                Write.replacing(writes, values),
                doubt == null
                        ? null
                        : new Doubt(
                                Walk.replace(doubt.isSure, values),
                                Walk.replace(doubt.isProven, values),
                                Write.replacing(List.of(doubt.flag), values).getFirst()));
    }

    /** For one thread of a card. */
    public void write(Code code) {
        code.when(position.less(count), () -> {
            if (doubt == null) {
                code.store(writes);
                return;
            }
            List<Expr> parts = new ArrayList<>(Write.parts(writes));
            parts.add(doubt.isSure);
            List<Expr> ready = code.let("result", parts);
            code.store(Write.withParts(writes, ready));
            raise(code, doubt, ready.getLast().not());
        });
    }

    /** For so many points along a lane variable, on the CPU. */
    public void writeLanes(Code code, Expr lane, Expr most) {
        Graph graph = code.graph();
        Expr first = Walk.replace(position, Map.of(lane, graph.integer(0)));
        Expr left = code.let("left", count.minus(first).min(most));
        code.when(left.less(1).not(), () -> {
            long width = lane.range().size();
            Expr lanes = code.declare("count", new Interval(1, width), left.max(1));
            List<Write> all = new ArrayList<>(writes);
            StructOfArrays misses = StructOfArrays.local("miss", List.of(Sums.real(graph, 0)), width);
            if (doubt != null) {
                all.addAll(misses.set(List.of(doubt.isSure.not()), lane));
            }
            Strip.finish(code, lane, lanes, new Stage("", List.of(), null, all, graph.integer(0)));
            if (doubt != null) {
                // A doubt takes scalar code, which is wasted on a tile that has its flag.
                Write head = doubtAt(lane, graph.integer(0)).flag;
                Write tail = doubtAt(lane, lanes.minus(1)).flag;
                Expr isFlagged = graph.load(head.buffer(), head.subscripts())
                        .to(Type.BOOL)
                        .and(head.place().offset().equalTo(tail.place().offset()));
                code.when(
                        isFlagged.not(),
                        () -> code.lanes(
                                lanes,
                                own -> raise(
                                        code,
                                        doubtAt(lane, own),
                                        misses.at(own).getFirst().to(Type.BOOL))));
            }
        });
    }

    private Doubt doubtAt(Expr lane, Expr value) {
        return Objects.requireNonNull(replacing(Map.of(lane, value)).doubt);
    }

    private static void raise(Code code, Doubt doubt, Expr isUnsure) {
        code.rarely(isUnsure, () -> code.when(doubt.isProven.not(), () -> code.store(List.of(doubt.flag))));
    }
}
