package org.tailfold.compiler.passes;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Sliding;

/** The large {@code let}s of windows, and of their counts, that a reader may work out again. */
final class StoredWindows {
    /** These are harmless for any values of the indices. */
    private static final Set<Op> PLAIN = Set.of(Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.MIN, Op.MAX, Op.SELECT);

    private final Map<Buffer, Assignment> definitions = new HashMap<>();

    void add(Assignment assignment) {
        Buffer target = assignment.target();
        if (target == null || target.role() != Buffer.Role.TEMPORARY || !InnerWindows.areMany(assignment.axes())) {
            return;
        }
        Expr value = assignment.value();
        List<Expr> folds = Walk.outermostFolds(List.of(value));
        boolean suits = folds.isEmpty()
                ? assignment.reads().isEmpty() && value.type() == Type.INT
                : folds.stream()
                        .allMatch(fold -> Sliding.isWindowed(fold)
                                && fold.operands().stream().noneMatch(Expr::hasFold));
        if (suits
                && value.type() == target.loadedType()
                && Walk.nodes(List.of(value)).stream().allMatch(StoredWindows::isPlain)) {
            definitions.put(target, assignment);
        }
    }

    private static boolean isPlain(Expr node) {
        return node.isKnown()
                || node.type() != Type.INT
                || (node.head() instanceof Op op ? PLAIN.contains(op) : !(node.head() instanceof Head.Load));
    }

    /** With their definitions in place of its loads of them. */
    Expr writtenOut(Expr value) {
        return definitions.isEmpty()
                ? value
                : Walk.rewrite(List.of(value), this::inlined).getFirst();
    }

    private Expr inlined(Expr node) {
        Assignment definition = node.head() instanceof Head.Load load ? definitions.get(load.buffer()) : null;
        if (definition == null || !LoadNode.of(node).subscripts().stream().allMatch(Sliding::isLinear)) {
            return node;
        }
        LoadNode load = LoadNode.of(node);
        Expr element = Walk.replace(definition.value(), Walk.zip(Axis.indices(definition.axes()), load.subscripts()));
        return load.guard()
                .select(Walk.rewrite(List.of(element), StoredWindows::guarded).getFirst(), node.constant(0));
    }

    /** The subscripts may lie outside the definition, whose ranges may have made a guard needless. */
    private static Expr guarded(Expr node) {
        if (!(node.head() instanceof Head.Load)) {
            return node;
        }
        LoadNode load = LoadNode.of(node);
        Expr guard = load.guard();
        for (int axis = 0; axis < load.subscripts().size(); axis++) {
            Expr length = node.graph()
                    .argument(
                            load.buffer().name() + "_length",
                            load.buffer().layout().shape().get(axis));
            guard = guard.and(Conditions.isBelow(load.subscripts().get(axis), length));
        }
        return node.graph().load(load.buffer(), guard, load.subscripts());
    }
}
