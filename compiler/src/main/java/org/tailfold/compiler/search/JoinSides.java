package org.tailfold.compiler.search;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.lower.LoweredSearch;
import org.tailfold.compiler.stage.Axis;

/**
 * An equation's summands in three parts with no index in common: one is tabled, and the sums of the other two probe it.
 * The inner part and the table are taken in slices, if they are longer than their limits.
 *
 * @param later the search's other equations, which give the indices that no part has
 */
record JoinSides(Part outer, Part inner, Part tabled, long limit, List<LaterJoin> later) {
    private static final double FEWEST_SAVED_POINTS = 64;
    private static final int MOST_GROUPS = 12;
    private static final long MOST_POINTS = 1L << 54;
    private static final double ENOUGH_ROWS = 4096;

    /** A row probes a whole slice of the inner part, and cannot be cancelled meanwhile. */
    private static final long LONGEST_ROW = 1 << 24;

    /** Which of a search's equations are joined. */
    enum Joined {
        ALL,
        ONE,
        NONE
    }

    /** Indices, and the summands that use them alone. */
    record Part(List<Axis> axes, List<UnaryOperator<Expr>> summands) {
        long points() {
            return Axis.points(axes);
        }

        String names() {
            return axes.stream().map(Axis::name).collect(Collectors.joining(", "));
        }
    }

    /** Starting with the equation that makes for the fewest probes. */
    static Optional<JoinSides> of(LoweredSearch search, long limit, Joined joined) {
        return search.equations().stream()
                .filter(_ -> joined != Joined.NONE && !search.test().isFalse())
                .flatMap(equation -> of(search, equation, limit, joined).stream())
                .min(Comparator.comparingDouble(JoinSides::cost));
    }

    private static Optional<JoinSides> of(
            LoweredSearch search, List<UnaryOperator<Expr>> equation, long limit, Joined joined) {
        List<Part> groups = groups(search, equation);
        if (groups.size() < 2 || points(search.axes()) < FEWEST_SAVED_POINTS) {
            return Optional.empty();
        }
        List<Axis> own = union(search, groups).axes;
        List<LaterJoin> later = table(search, groups, points(own), limit)
                .filter(_ -> joined == Joined.ALL)
                .map(tabled -> LaterJoin.after(
                        search,
                        own,
                        (double) tabled.points(),
                        limit / 2 / search.equations().size()))
                .orElse(List.of());
        List<Axis> axes = search.axes().stream()
                .filter(axis -> later.stream().noneMatch(join -> join.axes().contains(axis)))
                .toList();
        double all = points(axes);
        return table(search, groups, all, limit).flatMap(tabled -> {
            double probing = all / (double) tabled.points();
            Part inner = groups.reversed().stream()
                    .filter(group -> Collections.disjoint(group.axes, tabled.axes) && group.points() < MOST_POINTS)
                    .filter(group -> group.points() <= Math.min(limit, LONGEST_ROW)
                            || probing / (double) group.points() >= ENOUGH_ROWS)
                    .findFirst()
                    .filter(group -> (double) group.points() < probing)
                    .orElse(new Part(List.of(), List.of()));
            Part outer = new Part(
                    axes.stream()
                            .filter(axis -> !tabled.axes.contains(axis) && !inner.axes.contains(axis))
                            .toList(),
                    equation.stream()
                            .filter(summand -> !tabled.summands.contains(summand) && !inner.summands.contains(summand))
                            .toList());
            return Optional.of(new JoinSides(outer, inner, tabled, limit, later))
                    .filter(sides -> outer.points() < MOST_POINTS && sides.passes() < Hits.MOST_PASSES);
        });
    }

    private static double points(List<Axis> axes) {
        return axes.stream().mapToDouble(axis -> (double) axis.length()).reduce(1, (a, b) -> a * b);
    }

    /** The largest that is no larger than the side that probes it; of equals, the one of the latest indices. */
    private static Optional<Part> table(LoweredSearch search, List<Part> groups, double all, long limit) {
        Part best = null;
        double bestWorth = 1;
        for (Part part : unions(search, groups)) {
            double size = (double) part.points();
            // Each slice is built and probed anew, so a table that fits is better than a somewhat larger one.
            double worth = size <= (double) limit ? size : Math.max(1.5, (double) limit / 2);
            if (size * size <= all && size < MOST_POINTS && worth > 1 && worth >= bestWorth) {
                best = part;
                bestWorth = worth;
            }
        }
        return Optional.ofNullable(best);
    }

    /** The summands that use indices, gathered so that no two groups share one; ordered by their last index. */
    static List<Part> groups(LoweredSearch search, List<UnaryOperator<Expr>> equation) {
        List<Part> groups = new ArrayList<>();
        for (UnaryOperator<Expr> summand : equation) {
            Expr sample = summand.apply(search.test().graph().integer(Join.MODULI.getFirst()));
            Part own = new Part(
                    search.axes().stream()
                            .filter(axis -> sample.uses(axis.variable()))
                            .toList(),
                    List.of(summand));
            List<Part> touching = groups.stream()
                    .filter(group -> !Collections.disjoint(group.axes, own.axes))
                    .toList();
            if (!own.axes.isEmpty()) {
                groups.removeAll(touching);
                groups.add(union(
                        search, Stream.concat(touching.stream(), Stream.of(own)).toList()));
            }
        }
        groups.sort(Comparator.comparingInt(group -> search.axes().indexOf(group.axes.getLast())));
        return groups;
    }

    /** Of one group or more; none if there are too many to try. */
    static List<Part> unions(LoweredSearch search, List<Part> groups) {
        return LongStream.range(1, groups.size() > MOST_GROUPS ? 0 : 1L << groups.size())
                .mapToObj(choice -> union(
                        search,
                        BitSet.valueOf(new long[] {choice}).stream()
                                .mapToObj(groups::get)
                                .toList()))
                .toList();
    }

    static Part union(LoweredSearch search, List<Part> parts) {
        return new Part(
                search.axes().stream()
                        .filter(axis -> parts.stream().anyMatch(part -> part.axes.contains(axis)))
                        .toList(),
                parts.stream().flatMap(part -> part.summands.stream()).toList());
    }

    long slices(Part part) {
        if (part.equals(tabled)) {
            return Math.ceilDiv(part.points(), limit);
        }
        // Each probe of a larger table waits for memory.
        return Math.ceilDiv(
                part.points(), sliceLength(tabled) > LONGEST_ROW ? LONGEST_ROW / 8 : Math.min(limit, LONGEST_ROW));
    }

    /** The last slice may be shorter. */
    long sliceLength(Part part) {
        return Math.ceilDiv(part.points(), slices(part));
    }

    long passes() {
        return Layout.saturatedProduct(slices(inner), slices(tabled));
    }

    double mostProbes() {
        return (double) outer.points() * (double) inner.points() * (double) slices(tabled);
    }

    /** Those of the later joins, on the guess that each entry of the first table matches once. */
    double laterProbes() {
        return later.stream()
                .mapToDouble(join -> join.cost((double) tabled.points()))
                .sum();
    }

    private double cost() {
        return mostProbes() + laterProbes();
    }
}
