package org.tailfold.compiler.passes;

import java.util.List;
import java.util.Optional;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.reduce.ExtremePlace;
import org.tailfold.compiler.stage.Sliding;

/** Makes an argmin over {@code x[t + k]} find {@code t + k}, which slides with the window, and subtract t afterwards. */
final class SlidePlaces {
    private SlidePlaces() {}

    static Program in(Program program) {
        return program.withFoldsRewritten(SlidePlaces::rule);
    }

    private static Expr rule(Expr node) {
        if (!Walk.isFold(node) || !(FoldNode.of(node).reducer() instanceof ExtremePlace reducer)) {
            return node;
        }
        FoldNode fold = FoldNode.of(node);
        Expr value = fold.terms().getFirst();
        Expr place = fold.terms().getLast();
        Sliding window = Sliding.of(fold.withInputs(List.of(fold.filter(), value)), node.variables())
                .filter(sliding -> sliding.isWindow() && sliding.dilation() == 1)
                .orElse(null);
        Optional<Long> step = Sliding.knownSlope(place, fold.index().asVariable());
        Optional<Long> drift = window == null ? Optional.empty() : Sliding.knownSlope(place, window.index());
        if (window == null || step.isEmpty() || drift.isEmpty()) {
            return node;
        }
        Graph graph = node.graph();
        long wanted = step.get() * window.hop() * (window.isReversed() ? -1 : 1);
        Expr shift = graph.of(window.index()).times(wanted - drift.get());
        Expr sliding = place.plus(shift);
        if (wanted == drift.get() || sliding.range().isAny()) {
            return node;
        }
        ExtremePlace shifted = ExtremePlace.of(reducer.extreme().greatest(), value, sliding);
        Expr found = fold.with(shifted)
                .withInputs(List.of(fold.filter(), value, sliding))
                .results()
                .getFirst();
        return found.equalTo(shifted.nowhere()).select(graph.integer(reducer.nowhere()), found.minus(shift));
    }
}
