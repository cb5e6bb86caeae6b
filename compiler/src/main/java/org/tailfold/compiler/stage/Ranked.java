package org.tailfold.compiler.stage;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Walk;

/** Ranks of one population, which its outputs share: sorted rows or groups, or a window that is kept in order. */
public record Ranked(Stage stage, Population terms) implements Node {
    /** Fewer terms in all do not repay the launches of a sort. */
    private static final int FEWEST_TERMS = 1 << 12;

    /** What putting one term in order costs, roughly, in instructions. */
    private static final int ORDERING = 100;

    static Optional<Node> of(Stage stage) {
        List<Expr> values = stage.writes().stream().map(Write::value).toList();
        if (values.isEmpty()
                || !values.stream().allMatch(Population::isRank)
                || !stage.fault().isConstant(0)) {
            return Optional.empty();
        }
        Population terms = Population.of(values.getFirst());
        boolean pays = (terms.count().isKnown() || terms.sliding(stage.axes()).isPresent())
                && Layout.saturatedProduct(stage.points(), terms.length()) >= FEWEST_TERMS
                && values.stream().map(Population::of).allMatch(terms::equals);
        return pays ? Optional.of(new Ranked(stage, terms)) : Optional.empty();
    }

    /** The axes whose points have terms of their own. */
    public List<Axis> rows() {
        return terms.ungroupedRows(stage.axes());
    }

    /** Whether any of its results is a position, or whether any is a key. */
    public boolean wants(boolean positions) {
        return stage.writes().stream().anyMatch(write -> Population.givesPosition(write.value()) == positions);
    }

    /** Fails if the least that must be sorted at once takes too many bytes. */
    public void requireMemory(double needed, long memoryBytes) {
        if (needed > (double) memoryBytes) {
            throw new Problem(
                    Problem.Kind.MEMORY,
                    String.format(
                            Locale.ROOT,
                            "sorting %,d terms for %s takes %,.0f bytes, which is too large for the memory limit",
                            terms.length(),
                            stage.writes().getFirst().buffer().name(),
                            needed));
        }
    }

    /** Those that are put in order, in the whole stage. */
    public double termCount() {
        double rows = (double) Axis.points(rows());
        return terms.sliding(stage.axes())
                .map(sliding -> rows / (double) sliding.index().range().size() * (double) sliding.span(terms.asFold()))
                .orElse(rows * (double) terms.length());
    }

    /** For each point, of the operations that pass a test. */
    double cost(Predicate<Expr> counts) {
        double each =
                Walk.cost(List.of(terms.filter(), terms.key()), counts) + (counts.test(terms.index()) ? ORDERING : 0);
        return termCount() * each / (double) stage.points();
    }
}
