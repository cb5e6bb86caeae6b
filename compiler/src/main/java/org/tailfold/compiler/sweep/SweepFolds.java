package org.tailfold.compiler.sweep;

import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.reduce.Any;
import org.tailfold.compiler.stage.Axis;

/** The folds that a sweep's stages have in common. */
final class SweepFolds {
    private SweepFolds() {}

    /** A new index over the same terms, or over none unless a test holds. */
    static Axis onlyIf(Expr test, Axis terms) {
        Expr count = FoldNode.allOrNone(test, terms.count());
        return new Axis(count.graph().index(terms.name(), count), count);
    }

    /** Whether a test holds at any point of some axes. */
    static Expr any(List<Axis> axes, Expr test) {
        if (axes.isEmpty()) {
            return test;
        }
        Graph graph = test.graph();
        Axis point = Axis.of(graph, "row", Axis.points(axes));
        Expr filter = Walk.replace(test, Axis.indicesOf(axes, point.index()));
        return graph.fold(new Any(false), point.variable(), point.count(), filter, List.of(graph.integer(1)))
                .getFirst()
                .to(Type.BOOL);
    }
}
