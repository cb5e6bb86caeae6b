package org.tailfold.compiler.lower;

import java.util.List;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Grouping;
import org.tailfold.compiler.stage.Sliding;

/** What values cost at all points of a box, where windows, running totals and groups share their work. */
final class SharedWork {
    private static final int SLIDING_TERMS = 4;

    private SharedWork() {}

    /** Roughly, in instructions. */
    static double cost(List<Expr> values, List<Axis> axes) {
        double points = (double) Axis.points(axes);
        double cost = points
                * Walk.usualNodes(values, node -> !node.isKnown() && !Walk.isFold(node)).stream()
                        .mapToInt(Walk::ownCost)
                        .sum();
        for (Expr node : Walk.outermostFolds(values)) {
            FoldNode fold = FoldNode.of(node);
            double terms = Sliding.of(fold, axes.stream().map(Axis::variable).toList())
                    .map(sliding -> (double) (SLIDING_TERMS + sliding.hop())
                            + fold.expectedCount()
                                    / (double) sliding.index().range().size())
                    .or(() -> Grouping.of(fold, axes)
                            .map(grouping -> 1
                                    + fold.expectedCount()
                                            / (double) grouping.axis().length()))
                    .orElse(fold.expectedCount());
            cost += points * terms * (1 + Walk.cost(fold.inputs()));
        }
        return cost;
    }
}
