package org.tailfold.compiler.lower;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.reduce.Any;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Bounds;
import org.tailfold.compiler.stage.Contraction;
import org.tailfold.compiler.stage.Shift;
import org.tailfold.compiler.stage.Sliding;

/**
 * A reducer's loops, filter and terms, in which a filter that bounds an index can become that index's range. So
 * {@code k if k <= t} is a running total, and {@code k if abs(k - t) <= W} is a window.
 */
record Narrowing(Loops loops, Expr filter, List<Expr> terms) {
    /** A range that moves costs a contraction its tile, which only so many times fewer terms repay. */
    private static final int TILE_GAIN = 16;

    /** A bound that cuts the terms of one output in so many, or fewer, cuts only at an edge. */
    private static final int EDGE_SHARE = 8;

    /** With each range that is worth narrowing. */
    Narrowing narrowed() {
        Narrowing all = this;
        for (int level = loops.axes().size() - 1; level >= 0; level--) {
            all = all.narrowed(level);
        }
        return all;
    }

    /** Whether the filter asks for an index past its own range, as the check of {@code x[j]} for {@code j in i..<n} does. */
    boolean isEmpty() {
        return IntStream.range(0, loops.axes().size())
                .anyMatch(level -> bounds(level).floors().stream()
                        .map(Sliding.unclamped(axis(level).count())::minus)
                        .anyMatch(room -> room.isKnown() && room.value().bits() <= 0));
    }

    /** For one index: the terms that pass, if the filter does nothing to it but bound it. */
    Optional<Expr> count() {
        Bounds bounds = bounds(0);
        Expr others = Conditions.all(loops.graph(), bounds.others());
        if (bounds.isEmpty() || loops.areUsedBy(others)) {
            return Optional.empty();
        }
        Expr zero = loops.graph().integer(0);
        Expr first = bounds.floors().stream().reduce(zero, Expr::max);
        Expr end = bounds.ceilings().stream().reduce(axis(0).count(), Expr::min);
        return Optional.of(others.select(end.minus(first).max(0), zero));
    }

    /** None for a range so long that sums of bounds might wrap. */
    private Bounds bounds(int level) {
        Loops inner = new Loops(
                loops.graph(), loops.axes().subList(level, loops.axes().size()));
        boolean isShort = Sliding.unclamped(axis(level).count()).range().magnitude() <= 1L << 56;
        return Bounds.of(filter, axis(level).index(), bound -> isShort && !inner.areUsedBy(bound));
    }

    private Narrowing narrowed(int level) {
        Axis axis = axis(level);
        Bounds bounds = bounds(level);
        if (bounds.isEmpty() || loops.graph().keepsFilters() || slides(level)) {
            return this;
        }
        List<Expr> floors = with(bounds.floors(), axis.index().constant(0));
        List<Expr> ceilings = with(bounds.ceilings(), Sliding.unclamped(axis.count()));
        Expr others = Conditions.all(loops.graph(), bounds.others());

        // One floor and one ceiling keep the range linear. The other bounds stay in the filter.
        List<Narrowing> linear = floors.stream()
                .flatMap(floor -> ceilings.stream()
                        .filter(ceiling -> ceiling.minus(floor).range().high() <= 2 * axis.length())
                        .map(ceiling -> between(
                                level, floor, ceiling, without(floors, floor), without(ceilings, ceiling), others)))
                .sorted(Comparator.comparingLong(each -> each.axis(level).length()))
                .toList();
        Narrowing clipped = between(
                level,
                floors.stream().reduce(Expr::max).orElseThrow().min(axis.count()),
                ceilings.stream().reduce(Expr::min).orElseThrow().max(0),
                List.of(),
                List.of(),
                others);
        Optional<Narrowing> sliding = Stream.concat(linear.stream(), Stream.of(clipped))
                .filter(each -> each.slides(level))
                .findFirst();
        if (sliding.isPresent() || loops.isGrouped(filter)) {
            return sliding.orElse(this);
        }
        boolean isTiled = isContraction(level);
        double mostTerms = FoldNode.expected(axis.count()) / (isTiled ? TILE_GAIN : 2);
        return Stream.concat(Stream.of(clipped), linear.stream())
                .filter(each -> each.axis(level).count().isKnown()
                        && (double) each.axis(level).length() <= mostTerms)
                .findFirst()
                .orElse(
                        !isTiled && isRagged(bounds) && !cutsOnlyEdges(bounds, axis) && keepsWindows(clipped)
                                ? clipped
                                : this);
    }

    /** As the bounds of a tapered window's reads do. A fixed count then serves the many outputs between the edges better. */
    private static boolean cutsOnlyEdges(Bounds bounds, Axis axis) {
        Stream<Expr> cuts = Stream.concat(
                bounds.floors().stream(), bounds.ceilings().stream().map(axis.count()::minus));
        return axis.count().isKnown()
                && cuts.allMatch(cut -> Sliding.isLinear(cut)
                        && cut.range().high() <= cut.range().size() / EDGE_SHARE);
    }

    /** A clipped range starts at a place that is not linear, so a window in its terms may no longer slide. */
    private boolean keepsWindows(Narrowing clipped) {
        boolean keeps = clipped.windows() >= windows();
        if (!keeps) {
            loops.graph().departFromVersion1();
        }
        return keeps;
    }

    private long windows() {
        return Walk.outermostFolds(terms).stream().filter(Sliding::isWindowed).count();
    }

    /** Any other range that varies is a triangle, whose outputs do better to go through the same terms together. */
    private static boolean isRagged(Bounds bounds) {
        boolean bothMove = Stream.of(bounds.floors(), bounds.ceilings())
                .allMatch(side -> side.stream().anyMatch(bound -> !bound.isKnown()));
        return bothMove
                || Stream.concat(bounds.floors().stream(), bounds.ceilings().stream())
                        .anyMatch(bound -> !Sliding.isLinear(bound));
    }

    private Narrowing between(int level, Expr first, Expr end, List<Expr> floors, List<Expr> ceilings, Expr others) {
        Graph graph = loops.graph();
        Axis whole = axis(level);
        Expr count = end.minus(first).max(0);
        Axis own = new Axis(graph.index(whole.name(), count), count);
        Expr position = own.index().plus(first);
        Shift shift = new Shift(whole, position);
        List<Axis> axes = new ArrayList<>(loops.first(level).axes());
        axes.add(own);
        for (Axis later : loops.axes().subList(level + 1, loops.axes().size())) {
            axes.add(
                    new Axis(later.index(), shift.values(List.of(later.count())).getFirst()));
        }
        Expr admits = Stream.concat(
                        floors.stream().map(floor -> floor.atMost(position)),
                        ceilings.stream().map(position::less))
                .reduce(graph.bool(true), Expr::and);
        return new Narrowing(new Loops(graph, axes), admits.and(shift.test(others)), shift.values(terms));
    }

    private Axis axis(int level) {
        return loops.axes().get(level);
    }

    private boolean slides(int level) {
        FoldNode fold = sketch(level);
        List<Variable> outer = Stream.concat(Stream.of(fold.count()), fold.inputs().stream())
                .flatMap(value -> value.variables().stream())
                .distinct()
                .filter(variable -> loops.axes().stream().skip(level).noneMatch(axis -> axis.variable() == variable))
                .toList();
        return Sliding.of(fold, outer).isPresent();
    }

    private boolean isContraction(int level) {
        Expr fold = sketch(level).results().getFirst();
        return Walk.isFold(fold) && Contraction.spansTwoOf(fold, Loops.box(fold.graph(), fold.variables()));
    }

    /** A fold over one of the indices, whose reducer does not matter. */
    private FoldNode sketch(int level) {
        return new FoldNode(new Any(false), axis(level).index(), axis(level).count(), filter, terms);
    }

    private static List<Expr> with(List<Expr> bounds, Expr last) {
        return Stream.concat(bounds.stream(), Stream.of(last)).distinct().toList();
    }

    private static List<Expr> without(List<Expr> bounds, Expr dropped) {
        return bounds.stream().filter(bound -> bound != dropped).toList();
    }
}
