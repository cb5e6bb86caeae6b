package org.tailfold.compiler.codegen;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.passes.Passes;
import org.tailfold.compiler.reduce.Any;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Contraction;
import org.tailfold.compiler.stage.Stage;

/** What a rewritten contraction needs to know of each row, column, pair or term, worked out by stages before it. */
final class SideArrays {
    /** For all the arrays of one side. */
    private static final int BYTES_EACH = 128;

    private final List<Axis> axes;
    private final long storageBytes;
    private final List<Assignment> assignments = new ArrayList<>();
    private final List<Stage> stages = new ArrayList<>();

    SideArrays(Contraction contraction, long storageBytes) {
        this.axes = Stream.concat(
                        contraction.batch().stream(),
                        Stream.of(
                                contraction.rows(),
                                contraction.columns(),
                                contraction.folds().axis()))
                .toList();
        this.storageBytes = storageBytes;
    }

    /** Whether folds of these values, for every batch, can be stored. */
    boolean fit(List<Expr> sides) {
        return fit(sides, axes.subList(0, axes.size() - 3));
    }

    /** The same, where a side's folds follow only those axes of the batch that it uses, and these. */
    boolean fit(List<Expr> sides, List<Axis> batch) {
        List<Axis> outer = axes.subList(0, axes.size() - 1);
        return outer.stream().allMatch(axis -> axis.count().isKnown())
                && sides.stream()
                        .allMatch(side -> Axis.points(outer.stream()
                                        .filter(axis -> batch.contains(axis) || side.uses(axis.variable()))
                                        .toList())
                                <= storageBytes / BYTES_EACH);
    }

    /** Returns the load of a value that is stored for the indices that it uses. */
    Expr stored(String name, Expr value) {
        List<Axis> used =
                axes.stream().filter(axis -> value.uses(axis.variable())).toList();
        Buffer buffer = Buffer.holding(name, Buffer.Role.TEMPORARY, value.type(), value.range(), Axis.shape(used));
        assignments.add(Assignment.to(buffer, used, value));
        return value.graph().load(buffer, Axis.indices(used)).to(value.type());
    }

    /** What is stored from now on shares no stage with what has been. */
    void endStages() {
        stages.addAll(Passes.whole(List.copyOf(assignments), storageBytes));
        assignments.clear();
    }

    /** The stages that store them, and then one that reads them. */
    List<Stage> before(Stage reader) {
        endStages();
        stages.add(reader.folds().isEmpty() ? reader.over(reader.axes(), null) : reader);
        return stages;
    }

    /** Whether a test holds for any row and column. */
    Expr anyPair(Expr test) {
        return any(axes.get(axes.size() - 3), any(axes.get(axes.size() - 2), test));
    }

    private static Expr any(Axis axis, Expr test) {
        Graph graph = test.graph();
        Axis own = Axis.of(graph, axis.name(), axis.length());
        Expr filter = Walk.replace(test, Map.of(axis.index(), own.index()));
        return graph.fold(new Any(false), own.variable(), own.count(), filter, List.of(graph.integer(1)))
                .getFirst()
                .to(Type.BOOL);
    }
}
