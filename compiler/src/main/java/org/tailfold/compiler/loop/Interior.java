package org.tailfold.compiler.loop;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Linear;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;

/**
 * The bounds on indices in some guards and filters. They are linear, so they hold throughout a box if they do at its
 * worst corner, and a loop inside that box can do without them.
 */
public final class Interior {
    /** An index, and its first and last values. */
    public record Side(Expr index, Expr first, Expr last) {}

    private final Graph graph;
    private final List<Expr> bounds;

    private Interior(Graph graph, List<Expr> bounds) {
        this.graph = graph;
        this.bounds = bounds;
    }

    /** The bounds that vary with the index, among these folds' filters and the guards of their loads. */
    public static Interior of(List<FoldNode> folds, Expr index) {
        List<Expr> inputs =
                folds.stream().flatMap(fold -> fold.inputs().stream()).toList();
        List<Expr> bounds = Stream.concat(
                        folds.stream().map(FoldNode::filter),
                        Walk.loads(inputs).stream().map(load -> load.operand(0)))
                .flatMap(test -> Conditions.conjuncts(test).stream())
                .distinct()
                .filter(test -> test.uses(index.asVariable()) && isLinearBound(test))
                .toList();
        boolean hasInnerFolds = inputs.stream().anyMatch(Expr::hasFold);
        return new Interior(index.graph(), hasInnerFolds ? List.of() : bounds);
    }

    private static boolean isLinearBound(Expr test) {
        Expr comparison = comparison(test);
        return comparison.is(Op.LESS)
                && comparison.operand(0).type() == Type.INT
                && comparison.operands().stream().allMatch(side -> side.range().magnitude() < 1L << 60)
                && Walk.loads(List.of(test)).isEmpty()
                && test.variables().stream()
                        .allMatch(variable -> slope(comparison, variable).isPresent());
    }

    private static Expr comparison(Expr test) {
        return test.is(Op.NOT) ? test.operand(0) : test;
    }

    private static Optional<Long> slope(Expr comparison, Variable variable) {
        return Linear.slope(comparison.operand(0).minus(comparison.operand(1)), variable)
                .filter(slope -> slope.isKnown() && slope.isNarrow())
                .map(slope -> slope.value().bits());
    }

    public boolean isEverywhere() {
        return bounds.isEmpty();
    }

    /** Whether every bound holds in a box that is not empty. */
    public Expr holdsIn(Side... sides) {
        Expr all = graph.bool(true);
        for (Expr bound : bounds) {
            Map<Expr, Expr> corner = new HashMap<>();
            for (Side side : sides) {
                boolean grows =
                        slope(comparison(bound), side.index.asVariable()).orElseThrow() > 0;
                corner.put(side.index, grows == bound.is(Op.NOT) ? side.first : side.last);
            }
            all = all.and(Walk.replace(bound, corner));
        }
        return all;
    }

    /** The values where every bound holds. */
    public List<Expr> inside(List<Expr> values) {
        Map<Expr, Expr> known = new HashMap<>();
        bounds.forEach(bound -> known.put(comparison(bound), graph.bool(!bound.is(Op.NOT))));
        return Walk.replace(values, known);
    }
}
