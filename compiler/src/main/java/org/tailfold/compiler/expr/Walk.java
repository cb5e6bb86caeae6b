package org.tailfold.compiler.expr;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;
import org.tailfold.compiler.data.Type;

/** Searches and rewrites of the graph. Each visits a shared node once. */
public final class Walk {
    private Walk() {}

    /** The nodes under the roots, operands before their users. It does not look inside a node that fails the test. */
    public static List<Expr> nodes(Collection<Expr> roots, Predicate<Expr> enter) {
        return nodes(roots, enter, true);
    }

    /** As {@link #nodes}, without what only the rare arm of a {@link Op#SPECULATE} needs. */
    public static List<Expr> usualNodes(Collection<Expr> roots, Predicate<Expr> enter) {
        return nodes(roots, enter, false);
    }

    public static List<Expr> usualNodes(Collection<Expr> roots) {
        return usualNodes(roots, node -> !node.isKnown());
    }

    private static List<Expr> nodes(Collection<Expr> roots, Predicate<Expr> enter, boolean withRare) {
        Set<Expr> ordered = new LinkedHashSet<>();
        roots.forEach(root -> visit(root, enter, withRare, ordered));
        return List.copyOf(ordered);
    }

    /** All nodes but the insides of known ones, which kernels never see. */
    public static List<Expr> nodes(Collection<Expr> roots) {
        return nodes(roots, node -> !node.isKnown());
    }

    private static void visit(Expr node, Predicate<Expr> enter, boolean withRare, Set<Expr> ordered) {
        if (!ordered.contains(node)) {
            if (enter.test(node)) {
                for (Expr operand : withRare || !node.is(Op.SPECULATE)
                        ? node.operands()
                        : node.operands().subList(0, 2)) {
                    visit(operand, enter, withRare, ordered);
                }
            }
            ordered.add(node);
        }
    }

    public static List<Expr> outermostFolds(Collection<Expr> roots) {
        return nodes(roots, node -> node.hasFold() && !isFold(node)).stream()
                .filter(Walk::isFold)
                .toList();
    }

    public static boolean isFold(Expr node) {
        return node.head() instanceof Head.Fold;
    }

    public static List<Expr> loads(Collection<Expr> roots) {
        return nodes(roots).stream()
                .filter(node -> node.head() instanceof Head.Load)
                .toList();
    }

    /** The loads of earlier values, but for those of recurrences that lie within the roots. */
    public static List<Expr> earlierValues(Collection<Expr> roots) {
        List<Expr> loads = new ArrayList<>();
        for (Expr node : nodes(roots)) {
            if (node.head() instanceof Head.Load load && load.buffer().role() == Buffer.Role.EARLIER) {
                loads.add(node);
            } else if (node.head() instanceof Head.Fold fold && fold.reducer().isRecurrence()) {
                loads.removeIf(load -> LoadNode.of(load).subscripts().getFirst().uses(fold.index()));
            }
        }
        return loads;
    }

    /** The memory that the roots read. */
    public static Set<Buffer> buffers(Collection<Expr> roots) {
        Set<Buffer> buffers = new LinkedHashSet<>();
        for (Expr node : nodes(roots)) {
            if (node.head() instanceof Head.Load load && load.buffer().role() != Buffer.Role.EARLIER) {
                buffers.add(load.buffer());
            }
        }
        return buffers;
    }

    /** Replaces whole nodes. What is put in is not searched again. */
    public static List<Expr> replace(List<Expr> roots, Map<Expr, Expr> replacements) {
        Map<Expr, Expr> done = new HashMap<>(replacements);
        return roots.stream()
                .map(root -> rewrite(root, UnaryOperator.identity(), done))
                .toList();
    }

    public static Expr replace(Expr root, Map<Expr, Expr> replacements) {
        return replace(List.of(root), replacements).getFirst();
    }

    /** Applies a rule to every node, after its operands. */
    public static List<Expr> rewrite(List<Expr> roots, UnaryOperator<Expr> rule) {
        Map<Expr, Expr> done = new HashMap<>();
        return roots.stream().map(root -> rewrite(root, rule, done)).toList();
    }

    private static Expr rewrite(Expr node, UnaryOperator<Expr> rule, Map<Expr, Expr> done) {
        Expr result = done.get(node);
        if (result == null) {
            if (node.isKnown()) {
                return node;
            }
            List<Expr> operands = new ArrayList<>();
            for (Expr operand : node.operands()) {
                operands.add(rewrite(operand, rule, done));
            }
            result = rule.apply(node.graph().rebuild(node, operands));
            done.put(node, result);
        }
        return result;
    }

    /** Pairs each key with the value in its place. */
    public static Map<Expr, Expr> zip(List<Expr> keys, List<Expr> values) {
        Map<Expr, Expr> pairs = new LinkedHashMap<>();
        for (int at = 0; at < keys.size(); at++) {
            pairs.put(keys.get(at), values.get(at));
        }
        return pairs;
    }

    /** Roughly the instructions to work the roots out once, inner loops included. */
    public static double cost(Collection<Expr> roots) {
        return cost(roots, _ -> true);
    }

    /** That of the nodes that pass the test. */
    public static double cost(Collection<Expr> roots, Predicate<Expr> counts) {
        return cost(roots, counts, FoldNode::expectedCount);
    }

    /** With so many terms in each fold. */
    public static double cost(Collection<Expr> roots, Predicate<Expr> counts, ToDoubleFunction<FoldNode> terms) {
        double cost = 0;
        for (Expr node : usualNodes(roots, node -> !node.isKnown() && !isFold(node))) {
            if (isFold(node)) {
                FoldNode fold = FoldNode.of(node);
                cost += terms.applyAsDouble(fold) * ((counts.test(node) ? 1 : 0) + cost(fold.inputs(), counts, terms));
            } else if (counts.test(node)) {
                cost += ownCost(node);
            }
        }
        return cost;
    }

    /** Without its operands, and without a fold's loop. */
    public static int ownCost(Expr node) {
        return node.isKnown() ? 0 : node.head() instanceof Op op ? op.cost() : node.head() instanceof Head.Load ? 1 : 0;
    }

    /** Loads and selects only move the bits. */
    public static boolean needsF64Unit(Expr node) {
        return !(node.head() instanceof Head.Load)
                && !node.is(Op.SELECT)
                && (node.type() == Type.F64
                        || node.operands().stream().anyMatch(operand -> operand.type() == Type.F64));
    }
}
