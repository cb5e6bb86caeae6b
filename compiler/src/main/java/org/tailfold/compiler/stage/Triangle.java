package org.tailfold.compiler.stage;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Linear;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;

/**
 * Folds whose range, or filter, has an end that moves evenly with an output, as in {@code j in 0..<i}. They are cut into
 * a staircase of rectangles. Within one, all outputs go through the same terms, so any schedule serves.
 *
 * @param stage with a known count, and the moving ends in its filters
 */
public record Triangle(Stage stage, Axis axis, Bounds bounds) {
    /** The staircase then has 52% of the square's terms. With twice as many, it would look like a running total. */
    private static final int STEPS = 32;

    private static final int FEWEST_STEPS = 4;

    /** The fewest rows in a step. Its first term is a multiple of this, so that loads stay aligned. */
    private static final int GRAIN = 64;

    private static final int FEWEST_ROWS = 16;
    private static final double FEWEST_OPERATIONS = 1 << 20;

    /** A staircase must spare more than this share of the terms. */
    private static final double LEAST_SAVING = 0.2;

    /** Empty if the stage is better left as it is. */
    static Optional<List<Stage>> steps(Stage stage, int shortestStep) {
        Accumulation folds = stage.accumulation().orElseThrow();
        double operations = (double) stage.points() * FoldNode.expected(folds.count()) * folds.stepCost();
        if (operations < FEWEST_OPERATIONS) {
            return Optional.empty();
        }
        Stage square = folds.count().isKnown() ? stage : squared(stage, folds).orElse(null);
        return square == null
                ? Optional.empty()
                : square.axes().stream()
                        .flatMap(axis -> of(square, axis).steps(shortestStep).stream())
                        .findFirst()
                        .or(() -> folds.count().isKnown() ? Optional.empty() : Optional.of(List.of(square)));
    }

    private static Triangle of(Stage stage, Axis axis) {
        Accumulation folds = stage.accumulation().orElseThrow();
        Set<Expr> shared = Conditions.conjuncts(folds.foldings().getFirst().filter());
        folds.foldings().forEach(fold -> shared.retainAll(Conditions.conjuncts(fold.filter())));
        return new Triangle(
                stage,
                axis,
                Bounds.of(Conditions.all(stage.graph(), shared), folds.index(), end -> follows(end, axis)));
    }

    private static boolean follows(Expr end, Axis axis) {
        return end.variables().equals(List.of(axis.variable())) && Sliding.isLinear(end);
    }

    /** With a filter in place of a count that moves. Not where outputs stop by themselves, or each read a stored row. */
    private static Optional<Stage> squared(Stage stage, Accumulation folds) {
        Expr count = Sliding.unclamped(folds.count());
        Axis axis = stage.axes().stream()
                .filter(each -> each.length() >= FEWEST_ROWS && follows(count, each))
                .findFirst()
                .orElse(null);
        if (axis == null || EarlyStop.suits(folds) || readsRows(stage, folds)) {
            return Optional.empty();
        }
        return Optional.of(stage.replacing(squared(folds, axis)));
    }

    /** The same for one fold, if the folds in its terms are then a contraction over its index and an outer one. */
    public static Optional<Expr> aroundContraction(Expr fold) {
        Accumulation folds = new Accumulation(List.of(fold));
        Expr count = Sliding.unclamped(folds.count());
        if (FoldNode.of(fold).staysLoop()
                || count.variables().size() != 1
                || folds.inputs().stream().noneMatch(Expr::hasFold)) {
            return Optional.empty();
        }
        Variable outer = count.variables().getFirst();
        Axis axis =
                new Axis(fold.graph().of(outer), count.constant(outer.range().size()));
        if (!follows(count, axis)
                || Sliding.of(FoldNode.of(fold), fold.variables()).isPresent()) {
            return Optional.empty();
        }
        Expr square = Walk.replace(fold, squared(folds, axis));
        List<Axis> sides = Walk.isFold(square) ? List.of(axis, new Accumulation(List.of(square)).axis()) : List.of();
        return Optional.of(square)
                .filter(_ -> Walk.outermostFolds(square.operands()).stream()
                        .anyMatch(inner -> Contraction.spansTwoOf(inner, sides)));
    }

    /** What replaces each fold. The index stays, since its range is the square's side. */
    private static Map<Expr, Expr> squared(Accumulation folds, Axis axis) {
        Expr index = folds.index();
        Expr count = Sliding.unclamped(folds.count());
        Expr side = index.graph()
                .argument(folds.variable().name() + "_count", count.range().high());
        long slope = Sliding.knownSlope(count, axis.variable()).orElseThrow();
        Expr fromEnd = index.plus(axis.index().times(slope));
        Map<Expr, Expr> moved = slope < 0 ? moved(folds, fromEnd) : Map.of();
        Expr admits = moved.isEmpty() ? index.less(count) : Conditions.isBelow(fromEnd, count);
        List<FoldNode> given = folds.withInputs(Walk.replace(folds.inputs(), moved));
        return folds.results(at -> {
            FoldNode fold = given.get(at);
            return new FoldNode(fold.reducer(), index, side, admits.and(fold.filter()), fold.terms()).results();
        });
    }

    private static boolean readsRows(Stage stage, Accumulation folds) {
        return Walk.loads(folds.inputs()).stream()
                .map(LoadNode::of)
                .anyMatch(load -> load.isContiguous(folds.variable())
                        && stage.axes().stream()
                                .allMatch(axis -> axis.length() == 1
                                        || Math.abs(load.stride(axis.variable()).orElse(0)) >= FEWEST_ROWS));
    }

    /**
     * For {@code j in i..<n}, whose terms use {@code i + j}: each linear integer, with that sum as the index. Empty unless
     * all stay within their ranges, on which the absence of checks may rest.
     */
    private static Map<Expr, Expr> moved(Accumulation folds, Expr position) {
        Map<Expr, Expr> moved = new HashMap<>();
        Walk.nodes(folds.inputs(), node -> {
            boolean isLinear = node.uses(folds.variable())
                    && node.type() == Type.INT
                    && Linear.slope(node, folds.variable()).isPresent();
            if (isLinear) {
                moved.put(node, Walk.replace(node, Map.of(folds.index(), position)));
            }
            return !isLinear && node.uses(folds.variable());
        });
        boolean isSafe = moved.entrySet().stream()
                .allMatch(entry ->
                        entry.getValue().range().isWithin(entry.getKey().range()));
        return isSafe ? moved : Map.of();
    }

    /** The steps are one more axis. Rows that fill no step lie at the thin end, and are a stage of their own. */
    private Optional<List<Stage>> steps(int shortestStep) {
        long length = axis.length();
        long height = Long.highestOneBit(Math.max(length / STEPS, Math.min(shortestStep, length / FEWEST_STEPS)));
        if (bounds.isEmpty() || height < GRAIN) {
            return Optional.empty();
        }
        Graph graph = stage.graph();
        long spare = length % height;
        boolean widens = terms(0, height) < terms(length - height, height);
        long top = widens ? spare : 0;
        Axis step = Axis.of(graph, "step", length / height);
        double mean = LongStream.range(0, step.length())
                .map(at -> terms(top + at * height, height))
                .average()
                .orElseThrow();
        if (mean > (1 - LEAST_SAVING) * (double) count().value().bits()) {
            return Optional.empty();
        }
        Axis row = Axis.of(graph, axis.name(), height);
        Expr first = step.index().times(row.count()).plus(graph.argument("top", top));
        List<Axis> axes = new ArrayList<>(stage.axes());
        axes.set(axes.indexOf(axis), row);
        axes.addFirst(step);
        Stage steps = rows(first, row, axes);
        if (spare == 0) {
            return Optional.of(List.of(steps));
        }
        Axis rest = Axis.of(graph, axis.name(), spare);
        return Optional.of(List.of(
                steps,
                rows(
                        graph.argument("top", widens ? 0 : length - spare),
                        rest,
                        stage.axes().stream()
                                .map(each -> each.equals(axis) ? rest : each)
                                .toList())));
    }

    private Expr count() {
        return stage.accumulation().orElseThrow().count();
    }

    /** Some neighbouring rows, with the terms that any of them needs. */
    private Stage rows(Expr top, Axis row, List<Axis> axes) {
        Accumulation folds = stage.accumulation().orElseThrow();
        Expr first = firstTerm(top, row.count());
        Expr count = terms(top, row.count());
        Expr index = stage.graph().index(folds.variable().name(), count);
        return stage.replacing(folds.results(at -> folds.foldings()
                        .get(at)
                        .over(index, count, first.plus(index))
                        .results()))
                .replacing(Map.of(axis.index(), top.plus(row.index())))
                .over(axes, index);
    }

    private long terms(long top, long rows) {
        return terms(count().constant(top), count().constant(rows)).value().bits();
    }

    private Expr terms(Expr top, Expr rows) {
        Expr end = bounds.ceilings().stream()
                .map(ceiling -> atEnd(ceiling, top, rows, 1))
                .reduce(count(), Expr::min);
        return end.minus(firstTerm(top, rows)).max(0);
    }

    private Expr firstTerm(Expr top, Expr rows) {
        return bounds.floors().stream()
                .map(floor -> atEnd(floor, top, rows, -1))
                .reduce(count().constant(0), Expr::max)
                .min(count().minus(1))
                .over(GRAIN)
                .times(GRAIN);
    }

    /** Its greatest value over some rows for a sign of 1, and its least for -1. */
    private Expr atEnd(Expr bound, Expr top, Expr rows, int sign) {
        boolean isLast = sign * Sliding.knownSlope(bound, axis.variable()).orElseThrow() > 0;
        return Walk.replace(bound, Map.of(axis.index(), isLast ? top.plus(rows).minus(1) : top));
    }
}
