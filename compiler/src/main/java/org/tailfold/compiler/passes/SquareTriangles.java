package org.tailfold.compiler.passes;

import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.stage.Triangle;

/** Gives a triangle whose terms hold a contraction a filter in place of its range, so that the contraction stays in a tile. */
final class SquareTriangles {
    private SquareTriangles() {}

    static Program in(Program program) {
        return program.withFoldsRewritten(SquareTriangles::rule);
    }

    private static Expr rule(Expr node) {
        Expr square = Walk.isFold(node) ? Triangle.aroundContraction(node).orElse(node) : node;
        if (square != node) {
            node.graph().departFromVersion1();
        }
        return square;
    }
}
