package org.tailfold.compiler.passes;

import java.util.List;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Population;
import org.tailfold.compiler.stage.Unrolling;

/** Writes out a fold of a few terms, such as a sum over three coordinates, wherever it is done many times. */
final class UnrollShortFolds {
    private static final int MOST_TERMS = 8;
    private static final int MOST_NODES = 400;

    private UnrollShortFolds() {}

    static Program in(Program program) {
        return program.withFoldsRewritten(UnrollShortFolds::unrolled);
    }

    static Expr in(Expr value) {
        return value.hasFold()
                ? Walk.rewrite(List.of(value), UnrollShortFolds::unrolled).getFirst()
                : value;
    }

    private static Expr unrolled(Expr node) {
        if (!Walk.isFold(node)
                || node.variables().isEmpty()
                || FoldNode.of(node).reducer().isRecurrence()) {
            return node;
        }
        Accumulation fold = new Accumulation(List.of(node));
        Expr count = fold.count();
        if (!count.isKnown()
                || Population.isRank(node)
                || count.value().bits() > MOST_TERMS
                || fold.inputs().stream().anyMatch(Expr::hasFold)
                || Walk.usualNodes(fold.inputs()).size() * count.value().bits() > MOST_NODES) {
            return node;
        }
        return Unrolling.of(node);
    }
}
