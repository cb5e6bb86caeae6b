package org.tailfold.compiler.codegen;

import java.util.List;
import java.util.Map;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;

/**
 * A stretch of an axis that a CPU thread puts in lanes.
 *
 * @param first the axis's index in lane 0
 * @param lane numbers the points of the stretch
 */
public record Strip(Code code, Axis axis, Expr first, Expr lane, Expr count) {
    /** From a position to the axis's end, or for so many points. */
    static Strip of(Code code, Axis axis, Expr position, long most) {
        Expr first = code.let("first", position);
        Expr count = code.declare(
                "count", new Interval(1, most), axis.count().minus(first).min(most));
        return new Strip(code, axis, first, code.graph().index("lane", count), count);
    }

    /** The stage, with the axis's index in terms of the lane. */
    Stage inLanes(Stage stage) {
        return stage.replacing(Map.of(axis.index(), first.plus(lane)));
    }

    /** Does the writes of a stage that is written in terms of the lane. */
    public void finish(Stage ending) {
        finish(code, lane, count, ending);
    }

    /** The same for any lanes. */
    public static void finish(Code code, Expr lane, Expr count, Stage ending) {
        boolean storesVectors = Vectorizable.areVectorStores(ending.writes(), lane.asVariable());
        List<Expr> hoisted = LoopFission.hoisted(code, ending.roots(), lane);
        // Fission would give each fold of a ragged row a pass of its own.
        boolean isRagged = Walk.outermostFolds(hoisted).stream()
                .map(FoldNode::of)
                .anyMatch(fold -> fold.count().is(Op.EXPECT) && fold.index() == ending.reduced());
        List<Expr> roots = isRagged ? hoisted : LoopFission.before(code, hoisted, lane, count, storesVectors);
        code.lanes(count, own -> code.finish(ending.withRoots(Walk.replace(roots, Map.of(lane, own)))));
    }
}
