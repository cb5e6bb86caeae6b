package org.tailfold.compiler.stage;

import java.util.List;
import java.util.Map;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.Linear;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;

/**
 * Puts in an index's place a position that may leave its range. The range may have made checks needless, so outside it
 * the values must stay harmless: a load gets a guard, and all else sees the nearest position inside.
 */
public final class Shift {
    private final Graph graph;
    private final Expr index;
    private final Expr position;
    private final Expr length;

    /** Stands for the position until the index has been replaced. */
    private final Expr free;

    public Shift(Axis axis, Expr position) {
        this.graph = position.graph();
        this.index = axis.index();
        this.position = position;
        this.length = axis.count().isKnown()
                ? axis.count()
                : graph.argument(axis.name() + "_count", index.range().size());
        this.free = graph.variable(axis.name(), Type.INT, position.range());
    }

    public List<Expr> values(List<Expr> values) {
        return Walk.replace(
                Walk.rewrite(values, this::guarded),
                Map.of(index, position.max(0).min(length.minus(1)), free, position));
    }

    /** Its linear parts stay linear. It means nothing outside the range. */
    public Expr test(Expr test) {
        return values(List.of(freed(test))).getFirst();
    }

    private Expr guarded(Expr node) {
        if (!(node.head() instanceof Head.Load) || !node.uses(index.asVariable())) {
            return node;
        }
        LoadNode load = LoadNode.of(node);
        boolean mayGiveZero = node.type() != Type.INT || node.range().contains(0);
        return mayGiveZero && load.subscripts().stream().allMatch(this::isLinear)
                ? graph.load(
                        load.buffer(),
                        Conditions.isBelow(free, length).and(freed(load.guard())),
                        Walk.replace(load.subscripts(), Map.of(index, free)))
                : node;
    }

    private Expr freed(Expr test) {
        return Conditions.all(
                graph,
                Conditions.conjuncts(test).stream()
                        .map(part -> isLinearTest(part) ? Walk.replace(part, Map.of(index, free)) : part)
                        .toList());
    }

    private boolean isLinearTest(Expr test) {
        Expr comparison = test.is(Op.NOT) ? test.operand(0) : test;
        return comparison.is(Op.LESS) && comparison.operands().stream().allMatch(this::isLinear);
    }

    private boolean isLinear(Expr value) {
        return value.type() == Type.INT
                && Linear.slope(value, index.asVariable()).isPresent();
    }
}
