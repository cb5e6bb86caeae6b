package org.tailfold.compiler.stage;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.reduce.Extreme;
import org.tailfold.compiler.reduce.Rank;

/** The terms that a {@link Rank} puts in order. The ranks of one population share that work. */
public record Population(Expr index, Expr count, Expr filter, Expr key) {
    public static boolean isRank(Expr node) {
        return node.head() instanceof Head.Fold fold && fold.reducer() instanceof Rank;
    }

    public static Population of(Expr rankFold) {
        return of(FoldNode.of(rankFold));
    }

    /** The key is the fold's first term. */
    public static Population of(FoldNode fold) {
        return new Population(
                fold.index(), fold.count(), fold.filter(), fold.terms().getFirst());
    }

    public static Expr rankIn(Expr rankFold) {
        return rankFold.operands().getLast();
    }

    public static boolean givesPosition(Expr rankFold) {
        return ((Rank) FoldNode.of(rankFold).reducer()).givesPosition();
    }

    public Graph graph() {
        return index.graph();
    }

    public Axis axis() {
        return new Axis(index, count);
    }

    /** The most terms. */
    public long length() {
        return axis().length();
    }

    /** The fold that gives the key of a rank, or its position. */
    public Expr ranked(Expr rank, boolean givesPosition) {
        Rank reducer = new Rank(givesPosition, (givesPosition ? index : key).range());
        return graph().fold(reducer, index.asVariable(), count, filter, List.of(key, rank))
                .getFirst();
    }

    /** What a term is sorted as: its key, and then perhaps its position. */
    public List<Expr> row(boolean withPosition) {
        return withPosition ? List.of(key, index) : List.of(key);
    }

    /** The fold of the least key, which has the same inputs. */
    public FoldNode asFold() {
        return new FoldNode(Extreme.of(false, key), index, count, filter, List.of(key));
    }

    public boolean uses(Axis axis) {
        return Stream.of(count, filter, key).anyMatch(part -> part.uses(axis.variable()));
    }

    /** Those of the axes along which the terms change. */
    public List<Axis> rows(List<Axis> axes) {
        return axes.stream().filter(this::uses).toList();
    }

    /** The same, but for an axis whose points are groups of one set of terms. */
    public List<Axis> ungroupedRows(List<Axis> axes) {
        return grouping(axes)
                .map(grouping -> Axis.without(rows(axes), grouping.axis()))
                .orElse(rows(axes));
    }

    public Optional<Sliding> sliding(List<Axis> axes) {
        return Sliding.of(asFold(), rows(axes).stream().map(Axis::variable).toList());
    }

    public Optional<Grouping> grouping(List<Axis> axes) {
        return Grouping.of(asFold(), rows(axes));
    }

    public Population replacing(Map<Expr, Expr> replacements) {
        List<Expr> parts = Walk.replace(List.of(count, filter, key), replacements);
        return new Population(index, parts.get(0), parts.get(1), parts.get(2));
    }

    /** With a fixed count, and a filter in place of the one that varied. */
    public Population inBox() {
        if (count.isKnown()) {
            return this;
        }
        Expr most = graph().argument(axis().name() + "_count", length());
        return new Population(index, most, index.less(count).and(filter), key);
    }

    /** The key of each term that passes, and a greater one for the others. Empty if there is no greater. */
    public Optional<Expr> keyOrLast() {
        long high = key.range().high();
        return filter.isTrue()
                ? Optional.of(key)
                : Optional.of(high)
                        .filter(_ -> high < Long.MAX_VALUE)
                        .map(_ -> filter.select(key, graph().argument("past", high + 1)));
    }
}
