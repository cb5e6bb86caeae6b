package org.tailfold.compiler.plan;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.reduce.RealSum;
import org.tailfold.compiler.stage.Axis;

/** Counts the operations of expressions and their loops with no guess: as a bound, or as an expression to run. */
public final class OperationCount {
    private final Graph graph;
    private final ToDoubleFunction<Expr> mostTurns;
    private final Map<FoldNode, Double> bounds = new HashMap<>();
    private final Map<FoldNode, Expr> expressions = new HashMap<>();

    OperationCount(Graph graph) {
        this(graph, OperationCount::highest);
    }

    /** @param mostTurns of a loop with that count */
    public OperationCount(Graph graph, ToDoubleFunction<Expr> mostTurns) {
        this.graph = graph;
        this.mostTurns = mostTurns;
    }

    public static double highest(Expr count) {
        return (double) Math.max(0, count.range().high());
    }

    /** Whether the length of some loop is unknown until it starts. */
    static boolean varies(List<Expr> roots) {
        return Walk.nodes(roots).stream()
                .anyMatch(
                        node -> Walk.isFold(node) && !FoldNode.of(node).count().isKnown());
    }

    /** For working the roots out once. */
    public double most(List<Expr> roots) {
        double most = outsideLoops(roots);
        for (FoldNode fold : foldings(roots)) {
            Double known = bounds.get(fold);
            if (known == null) {
                known = mostOfLoop(fold.count(), most(fold.inputs()));
                bounds.put(fold, known);
            }
            most += known;
        }
        return most;
    }

    /** For working them out at each point of the axes. */
    double most(List<Axis> axes, List<Expr> roots) {
        double most = most(roots);
        for (Axis axis : axes.reversed()) {
            most = mostOfLoop(axis.count(), most);
        }
        return most;
    }

    private double mostOfLoop(Expr count, double body) {
        return most(List.of(count)) + mostTurns.applyAsDouble(count) * (1 + body);
    }

    /** An f64, which holds none of the innermost loops that vary: only their counts. */
    Expr exact(List<Axis> axes, List<Expr> roots) {
        Expr total = exact(roots);
        for (Axis axis : axes.reversed()) {
            total = loop(axis.index(), axis.count(), total);
        }
        return total;
    }

    private Expr exact(List<Expr> roots) {
        if (!varies(roots)) {
            return number(most(roots));
        }
        Expr total = number(outsideLoops(roots));
        for (FoldNode fold : foldings(roots)) {
            Expr known = expressions.get(fold);
            if (known == null) {
                // The loops within a step may depend on earlier ones.
                known = loop(
                        fold.index(),
                        fold.count(),
                        fold.reducer().isRecurrence() ? number(most(fold.inputs())) : exact(fold.inputs()));
                expressions.put(fold, known);
            }
            total = total.plus(known);
        }
        return total;
    }

    private Expr loop(Expr index, Expr count, Expr body) {
        Expr turn = body.plus(body.constant(1));
        Expr turns = turn.uses(index.asVariable())
                ? graph.fold(new RealSum(Type.F64), index.asVariable(), count, graph.bool(true), List.of(turn))
                        .getFirst()
                : count.max(0).to(Type.F64).times(turn);
        return turns.plus(exact(List.of(count)));
    }

    private Expr number(double operations) {
        return graph.argument("operations", Value.real(Type.F64, operations));
    }

    private static double outsideLoops(List<Expr> roots) {
        return Walk.nodes(roots, node -> !node.isKnown() && !Walk.isFold(node)).stream()
                .mapToDouble(Walk::ownCost)
                .sum();
    }

    private static List<FoldNode> foldings(List<Expr> roots) {
        return Walk.outermostFolds(roots).stream().map(FoldNode::of).distinct().toList();
    }
}
