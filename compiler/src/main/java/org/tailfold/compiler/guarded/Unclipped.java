package org.tailfold.compiler.guarded;

import java.util.List;
import java.util.Map;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.Linear;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Sliding;

/** A fold whose range varies, as one over a fixed range with a filter. A range that is clipped at an edge hides a correlation. */
public final class Unclipped {
    private Unclipped() {}

    /** Each of the foldings, over one index. Empty where the data gives the range. */
    public static List<FoldNode> of(Accumulation folds) {
        if (folds.count().isKnown()) {
            return folds.foldings();
        }
        if (folds.count().hasFold() || !Walk.loads(List.of(folds.count())).isEmpty()) {
            return List.of();
        }
        FoldNode fold = folds.foldings().getFirst().withInputs(folds.inputs());
        Graph graph = fold.index().graph();
        Expr first = start(fold);
        Expr end = Sliding.unclamped(fold.count()).plus(first);
        Axis whole =
                Axis.of(graph, fold.index().asVariable().name(), end.range().high());
        List<Expr> inputs = Walk.rewrite(
                Walk.replace(fold.inputs(), Map.of(fold.index(), whole.index().minus(first))),
                node -> node.head() instanceof Head.Load && node.uses(whole.variable())
                        ? guarded(LoadNode.of(node))
                        : node);
        Expr isInRange = isFrom(whole, first).and(isBelow(whole, end));
        return folds.withInputs(inputs).stream()
                .map(each -> new FoldNode(
                        each.reducer(), whole.index(), whole.count(), isInRange.and(each.filter()), each.terms()))
                .toList();
    }

    /** What the count subtracts and a subscript adds, if that is not linear; or else 0. */
    private static Expr start(FoldNode fold) {
        List<Expr> inTerms = Walk.nodes(fold.inputs());
        return Linear.of(Sliding.unclamped(fold.count())).multiples().entrySet().stream()
                .filter(part -> part.getValue() == -1 && part.getKey().range().low() >= 0)
                .map(Map.Entry::getKey)
                .filter(part -> !Sliding.isLinear(part) && inTerms.contains(part))
                .findFirst()
                .orElse(fold.index().constant(0));
    }

    private static Expr isFrom(Axis axis, Expr first) {
        if (first.is(Op.MIN) && first.operand(1).range().low() >= axis.length()) {
            return isFrom(axis, first.operand(0));
        }
        return first.is(Op.MAX)
                ? isFrom(axis, first.operand(0)).and(isFrom(axis, first.operand(1)))
                : first.atMost(axis.index());
    }

    private static Expr isBelow(Axis axis, Expr given) {
        Expr end = Sliding.unclamped(given);
        return end.is(Op.MIN)
                ? isBelow(axis, end.operand(0)).and(isBelow(axis, end.operand(1)))
                : axis.index().less(end);
    }

    /** The range may have been all that kept a read inside its array. */
    private static Expr guarded(LoadNode load) {
        Graph graph = load.guard().graph();
        Expr guard = load.guard();
        for (int axis = 0; axis < load.subscripts().size(); axis++) {
            Expr extent =
                    graph.argument("extent", load.buffer().layout().shape().get(axis));
            guard = guard.and(Conditions.isBelow(load.subscripts().get(axis), extent));
        }
        return graph.load(load.buffer(), guard, load.subscripts());
    }
}
