package org.tailfold.compiler.passes;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Population;
import org.tailfold.compiler.stage.Sliding;
import org.tailfold.compiler.stage.StrideAnalysis;

/** Ways to store less for the windows in another fold's terms. */
final class InnerWindows {

    private static final int SHORTEST_SIDE = 8;
    private static final int FEWEST_ROWS = 8;
    private static final int LONGEST_COMBINATION = 60;
    private static final int MOST_WINDOWS = 4;

    /**
     * A value with one axis, the last, in place of two.
     *
     * @param position on that axis, in terms of the two
     */
    record Diagonal(Expr value, List<Axis> axes, Expr position) {}

    private InnerWindows() {}

    /** For a window that varies only with the sum or the difference of two axes, as that of {@code x[t + lag]} does. */
    static Optional<Diagonal> diagonal(Expr fold, List<Axis> axes) {
        if (!areMany(axes) || !Walk.outermostFolds(List.of(fold)).stream().allMatch(Sliding::isWindowed)) {
            return Optional.empty();
        }
        // The new axis runs the way of the longer one, so that its readers go forwards.
        List<Axis> longestFirst = axes.stream()
                .sorted(Comparator.comparingLong(Axis::length).reversed())
                .toList();
        for (int at = 1; at < axes.size(); at++) {
            Axis second = longestFirst.get(at);
            for (Axis first : longestFirst.subList(0, at)) {
                int sign = Sliding.skew(fold, first.variable(), second.variable());
                if (sign != 0 && Math.min(first.length(), second.length()) >= SHORTEST_SIDE) {
                    Graph graph = fold.graph();
                    Axis along = Axis.of(graph, first.name(), first.length() + second.length() - 1);
                    Expr start = sign > 0 ? graph.integer(0) : graph.argument("last", second.length() - 1);
                    return Optional.of(new Diagonal(
                            Walk.replace(fold, Map.of(first.index(), along.index(), second.index(), start)),
                            StrideAnalysis.withLast(Axis.without(axes, first, second), along),
                            first.index().plus(second.index().minus(start).times(sign))));
                }
            }
        }
        return Optional.empty();
    }

    /** The largest parts of some terms that one pass over windows can work out, and that take less room than the windows. */
    static List<Expr> combinations(List<Expr> roots, List<Axis> around) {
        List<Expr> found = new ArrayList<>();
        if (areMany(around)) {
            Walk.nodes(roots, node -> {
                boolean opens = node.hasFold() && !Walk.isFold(node);
                if (opens && combines(node, around) && isOnlyReader(node, roots)) {
                    found.add(node);
                    return false;
                }
                return opens;
            });
        }
        return found;
    }

    /** The axes, the sliding one last, with another after it if the windows' terms lie side by side along that. */
    static List<Axis> across(Expr value, List<Axis> axes) {
        List<LoadNode> loads = Walk.loads(Walk.outermostFolds(List.of(value))).stream()
                .map(LoadNode::of)
                .toList();
        return axes.subList(0, axes.size() - 1).stream()
                .filter(axis -> axis.length() >= FEWEST_ROWS
                        && loads.stream().anyMatch(load -> Math.abs(load.step(axis.variable())) == 1))
                .max(Comparator.comparingLong(Axis::length))
                .map(axis -> StrideAnalysis.withLast(axes, axis))
                .orElse(axes);
    }

    private static boolean combines(Expr node, List<Axis> around) {
        List<Axis> axes = Storing.usedBy(node, around);
        if (!node.type().isReal() || axes.size() < node.variables().size() || !areMany(axes)) {
            return false;
        }
        List<Expr> folds = Walk.outermostFolds(List.of(node));
        boolean isDiagonal = diagonal(node, axes).isPresent();
        return folds.size() <= MOST_WINDOWS
                && (isDiagonal || folds.stream().mapToInt(InnerWindows::bytes).sum() > bytes(node))
                && folds.stream()
                        .allMatch(fold -> Sliding.isWindowed(fold)
                                && fold.variables().size() == axes.size()
                                && FoldNode.of(fold).mayLead()
                                && !Population.isRank(fold)
                                && FuseIntoStages.share(FoldNode.of(folds.getFirst()), FoldNode.of(fold), axes)
                                && (isDiagonal || diagonal(fold, axes).isEmpty()))
                && Walk.nodes(List.of(node), part -> !part.isKnown() && !Walk.isFold(part))
                                .size()
                        <= LONGEST_COMBINATION
                && Walk.earlierValues(List.of(node)).isEmpty();
    }

    private static boolean isOnlyReader(Expr node, List<Expr> roots) {
        return Collections.disjoint(
                Walk.nodes(roots, part -> part != node && part.hasFold() && !Walk.isFold(part)),
                Walk.outermostFolds(List.of(node)));
    }

    /** A smaller array stays in a cache. */
    static long manyPoints() {
        return Long.getLong("tailfold.windows.points", 1 << 18);
    }

    static boolean areMany(List<Axis> axes) {
        return Axis.points(axes) >= manyPoints() && Axis.areBox(axes);
    }

    private static int bytes(Expr value) {
        return value.type().element().bytes();
    }
}
