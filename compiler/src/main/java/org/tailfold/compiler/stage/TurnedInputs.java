package org.tailfold.compiler.stage;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;

/** Copies an input so that its windows are contiguous, where a stage reads them many times. MATLAB's channels need that. */
public final class TurnedInputs {
    private static final int FEWEST_READS = 32;

    /** An axis so long fills the lanes by itself. */
    private static final int LONG_AXIS = 16;

    private TurnedInputs() {}

    /** The copy, and the stage that reads it. Empty if no input gains. */
    public static Optional<List<Stage>> of(Stage stage, long mostBytes) {
        Accumulation folds = stage.accumulation().orElse(null);
        if (folds == null) {
            return Optional.empty();
        }
        for (LoadNode load : stage.loads()) {
            Layout layout = load.buffer().layout();
            for (int axis = 0; axis < layout.rank(); axis++) {
                if (load.buffer().role() == Buffer.Role.INPUT
                        && isStridedWindow(
                                stage, folds.variable(), load, load.subscripts().get(axis))
                        && layout.count() > 0
                        && layout.count() <= mostBytes / Long.BYTES
                        && (double) layout.count() * FEWEST_READS <= (double) stage.points() * stage.newTerms()) {
                    return Optional.of(turned(stage, load.buffer(), axis));
                }
            }
        }
        return Optional.empty();
    }

    private static boolean isStridedWindow(Stage stage, Variable reduced, LoadNode load, Expr subscript) {
        Predicate<Variable> movesByOne = index -> Sliding.knownSlope(subscript, index)
                .filter(slope -> Math.abs(slope) == 1)
                .isPresent();
        List<Variable> others = stage.axes().stream()
                .filter(axis -> axis.length() >= LONG_AXIS)
                .map(Axis::variable)
                .toList();
        return Math.abs(load.step(reduced)) > 1
                && movesByOne.test(reduced)
                && others.stream().anyMatch(movesByOne)
                && others.stream().noneMatch(load::isContiguous);
    }

    private static List<Stage> turned(Stage stage, Buffer input, int along) {
        Graph graph = stage.graph();
        List<Axis> axes = input.layout().shape().stream()
                .map(length -> Axis.of(graph, "position", length))
                .toList();
        List<Axis> order = withLast(axes, along);
        Buffer copy = Buffer.holding(
                input.name() + "_turned", Buffer.Role.TEMPORARY, input.loadedType(), input.range(), Axis.shape(order));
        Write write = new Write(copy, Axis.indices(order), graph.load(input, Axis.indices(axes)));
        return List.of(
                new Stage(copy.name(), order, null, List.of(write), graph.integer(0)),
                stage.withRoots(Walk.rewrite(
                        stage.roots(),
                        node -> node.head() instanceof Head.Load load
                                        && load.buffer().equals(input)
                                ? graph.load(
                                        copy,
                                        node.operand(0),
                                        withLast(LoadNode.of(node).subscripts(), along))
                                : node)));
    }

    private static <T> List<T> withLast(List<T> items, int last) {
        List<T> moved = new ArrayList<>(items);
        moved.add(moved.remove(last));
        return moved;
    }
}
