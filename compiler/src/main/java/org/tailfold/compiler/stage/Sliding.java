package org.tailfold.compiler.stage;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Evaluation;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Linear;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;

/**
 * How a fold's range moves with an outer index, where its terms are those of one fixed sequence. Results for
 * neighbouring values of that index then share nearly all their work.
 *
 * @param index the outer index
 * @param hop for a window, its move in terms when the index grows by {@code dilation}; for a running total, 0
 * @param isReversed whether the fold's own index must run backwards to follow the sequence
 */
public record Sliding(Variable index, long hop, long dilation, boolean isReversed) {
    /** A shorter window costs no more than its two margins and its core. */
    private static final int SHORTEST_WINDOW = 17;

    private static final int FEWEST_WINDOWS = 8;
    private static final int FEWEST_TOTALS = 65;

    /** A count that may be longer is one whose range is unknown, and no table of its totals could be made. */
    private static final long MOST_TOTALS = 1L << 48;

    /** Where the data gives the count, a table of all totals is made only if it is in proportion to the outputs. */
    private static final int TOTALS_PER_LOOKUP = 64;

    private static final long MOST_LOOKUPS = 1 << 22;

    /** How much an integer grows with the outer index, and with the fold's own. */
    private record Slopes(long outer, long own) {}

    public boolean isWindow() {
        return hop > 0;
    }

    /** Whether a fold node is a window along any of its indices. */
    public static boolean isWindowed(Expr fold) {
        return of(FoldNode.of(fold), fold.variables()).filter(Sliding::isWindow).isPresent();
    }

    /** 1 if a value depends on two indices through their sum alone, -1 if through their difference, and otherwise 0. */
    public static int skew(Expr value, Variable first, Variable second) {
        Set<Slopes> slopes = slopes(List.of(value), first, second);
        return IntStream.of(1, -1)
                .filter(sign -> slopes.stream().allMatch(each -> each.outer * sign == each.own))
                .findFirst()
                .orElse(0);
    }

    /** Whether a value depends on two indices through one sum of multiples of them alone. */
    public static boolean dependsOnSum(Expr value, Variable first, long ofFirst, Variable second, long ofSecond) {
        return slopes(List.of(value), first, second).stream()
                .allMatch(each -> each.outer * ofSecond == each.own * ofFirst);
    }

    /** Along the longest of these indices that it slides with. */
    public static Optional<Sliding> of(FoldNode fold, List<Variable> indices) {
        return indices.stream()
                .filter(_ -> !fold.reducer().isRecurrence())
                .sorted(Comparator.comparingLong(
                                (Variable index) -> index.range().size())
                        .reversed())
                .flatMap(index -> (fold.count().isKnown() ? window(fold, index) : total(fold, index)).stream())
                .findFirst();
    }

    private static Optional<Sliding> window(FoldNode fold, Variable index) {
        long length = fold.count().value().bits();
        if (length < SHORTEST_WINDOW || index.range().size() < FEWEST_WINDOWS) {
            return Optional.empty();
        }
        Set<Slopes> slopes = slopes(fold, index);
        Slopes first = slopes.stream().findFirst().orElse(new Slopes(0, 0));
        if (first.outer == 0 || first.own == 0) {
            return Optional.empty();
        }
        long common = Evaluation.gcd(first.outer, first.own);
        Sliding window = new Sliding(
                index, Math.abs(first.outer / common), Math.abs(first.own / common), first.outer > 0 != first.own > 0);
        boolean overlaps = window.hop <= length / 2 && index.range().size() / window.dilation >= FEWEST_WINDOWS;
        boolean agrees = slopes.stream().allMatch(each -> each.outer * first.own == each.own * first.outer);
        return overlaps && agrees ? Optional.of(window) : Optional.empty();
    }

    private static Optional<Sliding> total(FoldNode fold, Variable index) {
        Expr count = fold.count();
        long longest = count.range().high();
        boolean mayPay = count.uses(index)
                && index.range().size() >= FEWEST_TOTALS
                && longest >= FEWEST_TOTALS
                && longest <= MOST_TOTALS
                && (FoldNode.expected(count) == (double) longest
                        || longest / TOTALS_PER_LOOKUP <= Math.min(index.range().size(), MOST_LOOKUPS))
                && !count.hasFold();
        if (!mayPay) {
            return Optional.empty();
        }
        Set<Slopes> slopes = slopes(fold, index);
        if (slopes.stream().allMatch(each -> each.outer == 0)) {
            return Optional.of(new Sliding(index, 0, 1, false));
        }
        // The range's end stays where it is, and its start moves.
        return knownSlope(unclamped(count), index)
                .filter(growth -> unclamped(count).variables().size() == 1
                        && slopes.stream().allMatch(each -> each.outer + each.own * growth == 0))
                .map(_ -> new Sliding(index, 0, 1, true));
    }

    /** A count without its floor of 0. */
    public static Expr unclamped(Expr count) {
        return count.is(Op.MAX) && count.operand(1).isConstant(0) ? count.operand(0) : count;
    }

    /** Those of the largest integers in the terms that are linear in both indices. */
    private static Set<Slopes> slopes(FoldNode fold, Variable index) {
        return slopes(fold.inputs(), index, fold.index().asVariable());
    }

    private static Set<Slopes> slopes(List<Expr> values, Variable index, Variable own) {
        Set<Slopes> found = new LinkedHashSet<>();
        Walk.nodes(values, node -> {
            if (!node.uses(index) && !node.uses(own)) {
                return false;
            }
            Optional<Slopes> slopes = node.type() == Type.INT
                    ? knownSlope(node, index)
                            .flatMap(outer -> knownSlope(node, own).map(inner -> new Slopes(outer, inner)))
                    : Optional.empty();
            slopes.ifPresent(found::add);
            return slopes.isEmpty();
        });
        return found;
    }

    /** Whether an integer has a known slope along each index, and owes nothing to the data. */
    public static boolean isLinear(Expr node) {
        return !node.hasFold()
                && Walk.loads(List.of(node)).isEmpty()
                && node.variables().stream()
                        .allMatch(variable -> knownSlope(node, variable).isPresent());
    }

    /** Only slopes whose products cannot overflow. */
    public static Optional<Long> knownSlope(Expr node, Variable variable) {
        return Linear.slope(node, variable)
                .filter(slope -> slope.isKnown() && slope.isNarrow())
                .map(slope -> slope.value().bits());
    }

    /** The fold's inputs for one position of the sequence. A window's dilation must be 1. */
    public List<Expr> inputsAt(FoldNode fold, Expr position) {
        Graph graph = position.graph();
        Expr anchor = graph.integer(0);
        Expr own = position;
        if (isReversed) {
            own = Walk.replace(unclamped(fold.count()), Map.of(graph.of(index), anchor))
                    .minus(1)
                    .minus(position);
        }
        return Walk.replace(fold.inputs(), Map.of(graph.of(index), anchor, fold.index(), own));
    }

    /** The same for all of a stage's folds. */
    public List<Expr> inputsAt(Accumulation folds, Expr position) {
        return folds.foldings().stream()
                .flatMap(fold -> inputsAt(fold, position).stream())
                .toList();
    }

    /** The stage's axis along which its folds move. */
    public Axis axis(Stage stage) {
        return stage.axes().stream()
                .filter(each -> each.variable() == index)
                .findFirst()
                .orElseThrow();
    }

    /** Windows over every d-th term: outputs d apart slide together. The last few, fewer than d, are done plainly. */
    public List<Stage> byPhase(Stage stage) {
        Graph graph = stage.graph();
        Axis axis = axis(stage);
        long whole = axis.length() / dilation;
        Axis turn = Axis.of(graph, axis.name(), whole);
        Axis phase = Axis.of(graph, "phase", dilation);
        List<Axis> axes = Stream.concat(Axis.without(stage.axes(), axis).stream(), Stream.of(turn, phase))
                .toList();
        Stage phased = stage.replacing(
                        Map.of(axis.index(), turn.index().times(phase.count()).plus(phase.index())))
                .over(axes, stage.reduced());
        long done = whole * dilation;
        return done == axis.length()
                ? List.of(phased)
                : List.of(phased, stage.restricted(stage.axes().indexOf(axis), done, axis.length() - done));
    }

    /** The length of the sequence. */
    public long span(FoldNode fold) {
        return index.range().high() * hop + fold.count().range().high();
    }

    /** The position of the fold's own term. */
    public Expr position(FoldNode fold) {
        Graph graph = fold.index().graph();
        Expr start = graph.of(index).times(hop <= 1 ? graph.integer(hop) : graph.argument("hop", hop));
        return start.plus(isReversed ? unclamped(fold.count()).minus(1).minus(fold.index()) : fold.index());
    }
}
