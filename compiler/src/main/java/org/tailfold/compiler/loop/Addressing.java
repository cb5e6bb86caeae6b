package org.tailfold.compiler.loop;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.LoadNode;

/** Expressions as a back end sees them: a known node has no operands, and a load has a guard and one offset. */
public final class Addressing {
    private Addressing() {}

    public static List<Expr> operands(Expr node) {
        if (node.head() instanceof Head.Load) {
            LoadNode load = LoadNode.of(node);
            return List.of(load.guard(), load.offset());
        }
        return node.isKnown() ? List.of() : node.operands();
    }

    /** Operands come before their users. */
    public static List<Expr> nodes(List<Expr> roots) {
        return List.copyOf(useCounts(roots).keySet());
    }

    /** How many roots and nodes use each node; operands come before their users. */
    public static Map<Expr, Integer> useCounts(List<Expr> roots) {
        Map<Expr, Integer> counts = new LinkedHashMap<>();
        roots.forEach(root -> count(root, counts));
        return counts;
    }

    private static void count(Expr node, Map<Expr, Integer> counts) {
        if (!counts.containsKey(node)) {
            for (Expr operand : operands(node)) {
                count(operand, counts);
            }
        }
        counts.merge(node, 1, Integer::sum);
    }

    /** Whether an operation on integers needs 64 bits: a narrow result may come from wide operands, or the reverse. */
    public static boolean worksWide(Expr node) {
        return Stream.concat(Stream.of(node), node.operands().stream())
                .anyMatch(part -> part.type() == Type.INT && !part.isNarrow());
    }

    /** Whether a loop's counter needs 64 bits, its last step included. */
    public static boolean countsWide(Statement.For loop) {
        return !loop.from().isNarrow()
                || !loop.below().range().plus(loop.step().range()).isWithin(Interval.INT32);
    }
}
