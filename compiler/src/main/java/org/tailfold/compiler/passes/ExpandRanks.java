package org.tailfold.compiler.passes;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.reduce.Least;
import org.tailfold.compiler.reduce.Rank;
import org.tailfold.compiler.reduce.SortingNetwork;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Population;
import org.tailfold.compiler.stage.StrideAnalysis;
import org.tailfold.compiler.stage.Unrolling;

/**
 * Chooses how each {@link Rank} is found. Most become ordinary folds, which every schedule serves. One that must be
 * sorted, or that slides, gets an assignment of its own. What is left stays a loop where it is.
 */
final class ExpandRanks {
    private static final int LONGEST_NETWORK = 32;
    private static final int MOST_NETWORKS = 4;
    private static final int FEWEST_SORTED_ROWS = 1 << 10;

    /** The most rows that a reducer's state holds, and the most nodes that a network's terms are written out to. */
    private static final int MOST_HELD = 16;

    private static final int MOST_NODES = 2000;

    /** Rows whose count the data gives are taken at their longest if they are this few. */
    private static final int MOST_PADDED_ROWS = 32;

    /** A greater bound comes from the type of an array of offsets, and says nothing of the rows. */
    private static final long LONGEST_PADDED_ROW = 1L << 30;

    private final Storing storing;
    private final Selection selection;
    private final BestChunks chunks;
    private final Map<Expr, Expr> expanded = new HashMap<>();

    private ExpandRanks(Passes.Limits limits) {
        this.storing = new Storing(limits);
        this.selection = new Selection(storing);
        this.chunks = new BestChunks(storing, this::found);
    }

    static Program in(Program program, Passes.Limits limits) {
        ExpandRanks pass = new ExpandRanks(limits);
        for (Assignment assignment : program.assignments()) {
            List<Axis> axes = assignment.axes();
            pass.storing.nameAfter(assignment.name());
            pass.storing.add(assignment.with(
                    axes, pass.expanded(List.of(assignment.value()), axes).getFirst()));
        }
        return program.withAssignments(pass.storing.assignments());
    }

    private List<Expr> expanded(List<Expr> roots, List<Axis> around) {
        for (Expr node : Walk.outermostFolds(roots)) {
            if (!expanded.containsKey(node)) {
                FoldNode fold = FoldNode.of(node);
                List<Axis> inside = StrideAnalysis.withLast(around, new Axis(fold.index(), fold.count()));
                Expr rebuilt = node.graph().rebuild(node, expanded(node.operands(), inside));
                expanded.put(node, Population.isRank(rebuilt) ? chosen(rebuilt, around) : rebuilt);
            }
        }
        return Walk.replace(
                roots, Walk.outermostFolds(roots).stream().collect(Collectors.toMap(node -> node, expanded::get)));
    }

    private Expr chosen(Expr fold, List<Axis> around) {
        List<Axis> axes = Storing.usedBy(fold, around);
        Expr value = (mayStore(fold, axes) ? chunks.of(fold, axes) : Optional.<Expr>empty())
                .orElseGet(() -> wouldRepeatNetwork(fold, axes) ? sorted(fold, axes) : found(fold, axes));
        return Rank.within(value, fold.range());
    }

    /** Each output has a network of its own, so many ranks of a short row are quicker sorted once. */
    private static boolean wouldRepeatNetwork(Expr fold, List<Axis> axes) {
        Population terms = Population.of(fold);
        if (!terms.count().isKnown()
                || terms.length() > LONGEST_NETWORK
                || !mayStore(fold, axes)
                || Population.rankIn(fold).hasFold()
                || terms.sliding(axes).isPresent()) {
            return false;
        }
        long rows = Axis.points(terms.rows(axes));
        return rows >= FEWEST_SORTED_ROWS && Axis.points(axes) / rows > MOST_NETWORKS;
    }

    private Expr found(Expr fold, List<Axis> axes) {
        Population terms = Population.of(fold);
        Expr rank = Population.rankIn(fold);
        List<Expr> row = terms.row(Population.givesPosition(fold));
        List<Expr> inputs = List.of(terms.filter(), terms.key());
        if (terms.count().isKnown()
                && terms.length() <= LONGEST_NETWORK
                && inputs.stream().noneMatch(input -> hasOwnFold(input, terms))
                && terms.length() * Walk.nodes(inputs).size() <= MOST_NODES) {
            return Unrolling.of(fold);
        }
        List<Axis> rows = terms.rows(axes);
        boolean slides = terms.sliding(axes).isPresent();
        if (rank.range().high() < MOST_HELD) {
            // In one integer, a key and its position take a quarter of the instructions.
            boolean isPacked = row.size() == 2 && !slides && row.stream().allMatch(Expr::isNarrow);
            List<Expr> held =
                    isPacked ? List.of(terms.key().times(1L << Integer.SIZE).plus(terms.index())) : row;
            Least least = Least.of((int) rank.range().high() + 1, held);
            Expr found = SortingNetwork.at(
                    rank, terms.graph().fold(least, terms.index().asVariable(), terms.count(), terms.filter(), held));
            return isPacked ? found.and(Integer.MAX_VALUE) : found;
        }
        boolean isDense = Axis.areBox(List.of(terms.axis()))
                || (Axis.points(rows) <= MOST_PADDED_ROWS && terms.length() <= LONGEST_PADDED_ROW);
        if (!mayStore(fold, axes)) {
            return slides || !isDense ? fold : fromAllRanks(fold, rows).orElse(fold);
        }
        if (!slides && !isDense) {
            return storing.stored("ranked", axes, fold);
        }
        Population whole = slides ? terms : terms.inBox();
        Expr known = rank.hasFold() ? storing.stored("rank", Storing.usedBy(rank, axes), rank) : rank;
        Expr own = whole.ranked(known, Population.givesPosition(fold));
        Optional<Expr> joined = withKeysJoined(own, axes);
        if (joined.isPresent()) {
            return joined.get();
        }
        return (slides ? Optional.<Expr>empty() : selection.of(own, axes)).orElseGet(() -> sorted(own, axes));
    }

    /** Where the ranks that are asked for form no box, as when the data says how many, all of them are stored. */
    private Optional<Expr> fromAllRanks(Expr fold, List<Axis> rows) {
        Population terms = Population.of(fold);
        Expr rank = Population.rankIn(fold);
        Axis each = Axis.of(
                terms.graph(), "rank", Math.min(terms.length() - 1, rank.range().high()) + 1);
        List<Axis> axes = StrideAnalysis.withLast(rows, each);
        Expr all = terms.ranked(each.index(), Population.givesPosition(fold));
        if (!mayStore(all, axes) || !storing.fits((double) Axis.points(axes))) {
            return Optional.empty();
        }
        Expr load = storing.stored("ranks", axes, Rank.within(found(all, axes), fold.range()));
        return Optional.of(Walk.replace(load, Map.of(each.index(), each.clamped(rank))));
    }

    /** Groups by several keys share one sort. An inner fold may be a group itself, which the joined index would hide. */
    private Optional<Expr> withKeysJoined(Expr fold, List<Axis> axes) {
        Population terms = Population.of(fold);
        return terms.grouping(axes)
                .filter(_ -> !terms.filter().hasFold() && !terms.key().hasFold())
                .flatMap(grouping -> grouping.join(new Accumulation(List.of(fold)), axes))
                .map(join -> {
                    Expr joined =
                            Walk.replace(join.of(FoldNode.of(fold)).results().getFirst(), join.indices());
                    return Walk.replace(
                            found(joined, join.among(axes)),
                            Map.of(join.both().axis().index(), join.position()));
                });
    }

    /** A recurrence's earlier values exist only in its own loop. */
    private static boolean mayStore(Expr fold, List<Axis> axes) {
        return Axis.areBox(axes) && !FoldNode.of(fold).readsEarlier();
    }

    private static boolean hasOwnFold(Expr input, Population terms) {
        return Walk.outermostFolds(List.of(input)).stream()
                .anyMatch(fold -> fold.uses(terms.index().asVariable()));
    }

    /** A band sorts each row that it meets, so it must hold all of a row's results. */
    private Expr sorted(Expr fold, List<Axis> axes) {
        Population terms = Population.of(fold);
        List<Axis> rows = new ArrayList<>(terms.ungroupedRows(axes));
        terms.sliding(axes)
                .ifPresent(sliding -> rows.sort(Comparator.comparing(axis -> axis.variable() == sliding.index())));
        List<Axis> others = axes.stream().filter(axis -> !rows.contains(axis)).toList();
        List<Axis> order = Stream.concat(rows.stream(), others.stream()).toList();
        return storing.stored("sorted", order, fold, Axis.points(others));
    }
}
