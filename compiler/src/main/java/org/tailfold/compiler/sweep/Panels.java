package org.tailfold.compiler.sweep;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.guarded.Pipeline;
import org.tailfold.compiler.guarded.Sums;
import org.tailfold.compiler.reduce.Additions;
import org.tailfold.compiler.reduce.Extreme;
import org.tailfold.compiler.reduce.RealSum;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.StrideAnalysis;

/**
 * Chooses the panels of a sweep. The outputs are halved again and again, down to <em>cells</em>: by their number if the swept
 * value is sorted, and otherwise by that value. The halves of panel n are 2 n and 2 n + 1. A panel is taken if the terms are analytic around it, and not much larger there than at its
 * centre. The panels are tried a few levels at a time, and only where no wider one was taken.
 */
final class Panels {
    private static final int LEVELS_TOGETHER = 3;

    private static final int WIDTH_BITS = 8;

    /** An output's terms may be so many times smaller than those at the centre, and still meet the bound. */
    private static final int MARGIN = 64;

    /** For one sum, in the indices of the rows and of a panel: bounds over the terms in the panel's disc. */
    record Bounds(Expr total, Expr greatest, Expr error) {
        Bounds map(UnaryOperator<Expr> change) {
            return new Bounds(change.apply(total), change.apply(greatest), change.apply(error));
        }
    }

    /** Some levels, whose first panel has a number. */
    private record Tier(long first, Axis panel, List<Bounds> bounds, Expr isTaken) {
        Expr at(Expr value, Expr number) {
            return Walk.replace(value, Map.of(panel.index(), panel.clamped(number.minus(first))));
        }
    }

    private final Pipeline pipeline;
    private final Graph graph;
    private final int depth;
    private final Axis edge;
    private final Expr edges;
    private final Expr cell;
    private final List<Tier> tiers = new ArrayList<>();

    /** Stores the cells' edges for a value along an axis. */
    Panels(Pipeline pipeline, Axis along, Expr value, int depth) {
        this.pipeline = pipeline;
        this.graph = value.graph();
        this.depth = depth;
        Expr next = Walk.replace(
                value, Map.of(along.index(), along.clamped(along.index().plus(1))));
        BiFunction<Boolean, Expr, Expr> extreme = (isGreatest, term) -> pipeline.stored(
                "range",
                List.of(),
                graph.fold(
                                Extreme.of(isGreatest, term),
                                along.variable(),
                                along.count(),
                                term.isFinite(),
                                List.of(term))
                        .getFirst());
        Expr low = extreme.apply(false, value);
        Expr width = extreme.apply(true, value).minus(low);
        // A step to or from a NaN counts both ways.
        Expr isSorted = Stream.of(value.atMost(next), next.atMost(value))
                .map(isInOrder -> extreme.apply(false, isInOrder.to(Type.F64)).to(Type.BOOL))
                .reduce(Expr::or)
                .orElseThrow();
        this.edge = Axis.of(graph, "edge", cells() + 1);
        Expr first = along.clamped(
                edge.index().times(along.count()).plus(cells() - 1).over(cells()));
        Expr even = edge.index().to(Type.F64).over(cells()).fma(width, low);
        this.edges = pipeline.stored(
                "edges", List.of(edge), isSorted.select(Walk.replace(value, Map.of(along.index(), first)), even));
        Expr share = value.minus(low).over(width).times(cells());
        Expr byValue = share.constant(0)
                .less(share)
                .select(share.min(cells() - 1), share.constant(0))
                .to(Type.INT);
        this.cell = isSorted.select(along.index().times(cells()).over(along.count()), byValue)
                .max(0)
                .min(cells() - 1);
    }

    long cells() {
        return 1L << depth;
    }

    /** That of the axis's point. A value that is not finite has some cell. */
    Expr cell() {
        return cell;
    }

    /** A panel's centre and half its width, in so few bits that its nodes are exact. They are NaN where that cannot be. */
    record Span(Expr centre, Expr half) {}

    Span span(Expr number) {
        Expr level = number.to(Type.F32).bits().shiftRight(23).minus(127).max(0).min(depth);
        List<Expr> ends = Stream.of(number, number.plus(1))
                .map(each ->
                        each.apply(Op.SHIFT_LEFT, level.negate().plus(depth)).minus(cells()))
                .map(each -> Walk.replace(edges, Map.of(edge.index(), edge.clamped(each))))
                .toList();
        Expr low = ends.getFirst().min(ends.getLast());
        Expr high = ends.getFirst().max(ends.getLast());
        Expr grain = high.minus(low)
                .bits()
                .and(0x7ff0_0000_0000_0000L)
                .fromBits(Type.F64)
                .over(1 << WIDTH_BITS);
        Expr first = low.over(grain).apply(Op.FLOOR);
        Expr last = high.over(grain).apply(Op.CEIL);
        Expr isExact = first.abs()
                .max(last.abs())
                .less(1L << (51 - Nodes.BITS))
                .and(grain.constant(0x1p-900).less(grain));
        Expr half = isExact.select(grain.over(2), grain.constant(Double.NaN));
        return new Span(first.plus(last).times(half), last.minus(first).times(half));
    }

    void choose(SweptTerms terms, Axis reduced, List<Axis> rows, Type type, Nodes nodes, Expr tolerance) {
        for (int level = 0; level <= depth; level += LEVELS_TOGETHER) {
            long first = 1L << level;
            Axis panel = Axis.of(graph, "panel", (1L << Math.min(level + LEVELS_TOGETHER, depth + 1)) - first);
            Expr number = panel.index().plus(graph.argument("first", first));
            Expr isOpen = isCovered(number).not();
            Axis own = SweepFolds.onlyIf(pipeline.stored("open", List.of(panel), isOpen), reduced);
            Disc point = Discs.around(span(number).centre(), type, true);
            Expr radius = Additions.add(
                    point.radius(), span(number).half().times(Nodes.RADIUS).to(type));
            Disc disc = new Disc(
                    pipeline.stored("centre", List.of(panel), isOpen.select(point.centre(), radius.constant(0))),
                    pipeline.stored("radius", List.of(panel), isOpen.select(radius, radius.constant(0))),
                    point.error());
            List<Axis> axes = StrideAnalysis.withLast(rows, panel);
            List<Bounds> all = new ArrayList<>();
            Expr fails = graph.bool(false);
            for (Disc term : terms.over(disc)) {
                UnaryOperator<Expr> inOwn = value -> Walk.replace(value, Map.of(reduced.index(), own.index()));
                BiFunction<String, Expr, Expr> total = (name, size) -> pipeline.stored(
                        name,
                        axes,
                        Sums.fold(new RealSum(type), own, inOwn.apply(size).abs()));
                Expr greatest = Sums.fold(Extreme.of(true, term.reach()), own, inOwn.apply(term.reach()));
                Bounds bounds = new Bounds(
                        total.apply("bound", term.reach()),
                        pipeline.stored("peak", axes, greatest).to(Type.F64),
                        type == Type.F32 ? total.apply("rounding", term.error()) : tolerance.constant(0));
                Expr error = bounds.total.fma(
                        tolerance.constant(nodes.mostTruncation()),
                        bounds.error.times(tolerance.constant(4 * Sums.ROUNDOFF)));
                Expr allowed = total.apply("size", term.centre()).times(tolerance.over(MARGIN));
                fails = fails.or(error.atMost(allowed).and(error.isFinite()).not());
                all.add(bounds);
            }
            Expr isTaken = isOpen.and(SweepFolds.any(rows, fails).not());
            tiers.add(new Tier(first, panel, all, pipeline.stored("taken", List.of(panel), isTaken)));
        }
    }

    /** Whether an earlier tier took a panel around this one. */
    private Expr isCovered(Expr number) {
        Expr isCovered = graph.bool(false);
        for (int up = 1; up < (tiers.size() + 1) * LEVELS_TOGETHER; up++) {
            isCovered = isCovered.or(isTaken(number.shiftRight(up)));
        }
        return isCovered;
    }

    private Expr isTaken(Expr number) {
        return tiers.stream()
                .map(tier -> Conditions.isBelow(number.minus(tier.first), tier.panel.count())
                        .and(tier.at(tier.isTaken, number)))
                .reduce(graph.bool(false), Expr::or);
    }

    /** The number of the widest panel that was taken around a cell, or 0. */
    Expr around(Expr someCell) {
        Expr widest = graph.integer(0);
        for (int up = 0; up <= depth; up++) {
            Expr number = someCell.plus(cells()).shiftRight(up);
            widest = isTaken(number).select(number, widest);
        }
        return widest;
    }

    /** Of one sum, in a panel that was taken. */
    Bounds bounds(int sum, Expr number) {
        Bounds found = null;
        for (Tier tier : tiers) {
            Bounds own = tier.bounds.get(sum).map(value -> tier.at(value, number));
            Expr isEarlier = number.less(tier.first);
            found = found == null
                    ? own
                    : new Bounds(
                            isEarlier.select(found.total, own.total),
                            isEarlier.select(found.greatest, own.greatest),
                            isEarlier.select(found.error, own.error));
        }
        return Objects.requireNonNull(found);
    }
}
