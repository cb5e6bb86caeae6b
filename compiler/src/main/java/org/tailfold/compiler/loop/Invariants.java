package org.tailfold.compiler.loop;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;

/** Finds the parts of expressions that a loop need not repeat. */
public final class Invariants {
    private Invariants() {}

    /**
     * The largest parts that use none of the variables, and are worth keeping. Index arithmetic is not: it must stay in
     * sight for strides to be known, and compilers hoist it anyway.
     */
    public static List<Expr> of(List<Expr> roots, Variable... variables) {
        Set<Variable> bound = new HashSet<>(List.of(variables));
        Walk.nodes(roots).stream()
                .filter(Walk::isFold)
                .forEach(fold -> bound.add(FoldNode.of(fold).index().asVariable()));
        Predicate<Expr> isInvariant = node -> bound.stream().noneMatch(node::uses);
        Set<Expr> costly = new HashSet<>();
        for (Expr node : Walk.nodes(roots)) {
            boolean isCostly = node.head() instanceof Head.Load
                    || Walk.isFold(node)
                    || (node.type().isReal() && node.head() instanceof Op)
                    || node.operands().stream().anyMatch(costly::contains);
            if (isCostly && !node.isKnown()) {
                costly.add(node);
            }
        }
        return Walk.usualNodes(roots, isInvariant.negate()).stream()
                .filter(isInvariant.and(costly::contains))
                .toList();
    }

    /** The roots, with their invariant parts worked out now. */
    public static List<Expr> hoisted(Code code, List<Expr> roots, Variable... variables) {
        List<Expr> parts = of(roots, variables);
        return Walk.replace(roots, Walk.zip(parts, code.let("fixed", parts)));
    }
}
