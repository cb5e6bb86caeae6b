package org.tailfold.compiler.stage;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.reduce.Merging;
import org.tailfold.compiler.reduce.Partial;

/**
 * A stage whose folds are cut into parts, so that few outputs can still fill a device.
 *
 * @param parts has one more axis, the first, and writes each part's state
 * @param merge merges the parts in order, and does the writes
 */
public record Split(Stage parts, Stage merge) {
    /** Each part but the last has a multiple of {@code grain} terms. */
    public static Split of(Stage stage, Accumulation folds, long wanted, int grain) {
        Graph graph = stage.graph();
        Expr count = folds.count();
        // A count that is expected to be its greatest gives parts of a fixed size.
        Expr whole = FoldNode.isExpectedWhole(count) ? count.operand(1) : count;
        Expr size = whole.minus(1)
                .max(0)
                .over(graph.argument("parts", wanted))
                .over(grain)
                .plus(1)
                .times(grain);
        long parts = whole.isKnown()
                ? Math.ceilDiv(whole.value().bits(), size.value().bits())
                : wanted;
        return of(stage, folds, parts, size);
    }

    /** In parts of so many terms, as many as the longest fold needs. */
    public static Split ofSize(Stage stage, Accumulation folds, long size) {
        return of(
                stage,
                folds,
                Math.ceilDiv(folds.axis().length(), size),
                stage.graph().argument("part_size", size));
    }

    private static Split of(Stage stage, Accumulation folds, long parts, Expr size) {
        Graph graph = stage.graph();
        Expr count = folds.count();
        Axis part = Axis.of(graph, "part", parts);
        Expr start = part.index().times(size);
        Expr left = count.minus(start).min(size).max(0);
        Expr ownCount = FoldNode.isExpectedWhole(count) && size.isKnown() ? left.apply(Op.EXPECT, size) : left;
        Expr index = graph.index(folds.variable().name(), ownCount);
        Axis merged = Axis.of(graph, "part", parts);

        List<Axis> axes = Stream.concat(Stream.of(part), stage.axes().stream()).toList();
        List<Expr> mergedAt = Stream.concat(Stream.of(merged), stage.axes().stream())
                .map(Axis::index)
                .toList();
        List<Write> writes = new ArrayList<>();
        List<Expr> states = new ArrayList<>();
        for (FoldNode folding : folds.foldings()) {
            for (Expr slot : folding.over(index, ownCount, start.plus(index))
                    .with(Partial.of(folding.reducer()))
                    .results()) {
                String name = "partial_" + folds.stateSlots().get(states.size()).name();
                Buffer buffer =
                        Buffer.holding(name, Buffer.Role.TEMPORARY, slot.type(), slot.range(), Axis.shape(axes));
                writes.add(new Write(buffer, Axis.indices(axes), slot));
                states.add(graph.load(buffer, mergedAt));
            }
        }
        return new Split(
                new Stage(stage.name(), axes, index, writes, graph.integer(0)), merging(stage, folds, merged, states));
    }

    /** The stage that ends another, given the states of its folds for each part. */
    public static Stage merging(Stage stage, Accumulation folds, Axis part, List<Expr> states) {
        Graph graph = stage.graph();
        List<List<Expr>> terms = folds.states(states);
        Stage merge = stage.replacing(folds.results(at -> graph.fold(
                Merging.of(folds.foldings().get(at).reducer()),
                part.variable(),
                part.count(),
                graph.bool(true),
                terms.get(at))));
        return merge.over(stage.axes(), part.index());
    }

    /** The most parts whose states fit in so many bytes. */
    public static double mostParts(Stage stage, Accumulation folds, long bytes) {
        return (double) bytes / Long.BYTES / folds.stateSlots().size() / (double) stage.points();
    }
}
