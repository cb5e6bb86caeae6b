package org.tailfold.compiler.stage;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Walk;

/**
 * Stages that reduce the same contractions of a row and a column, as the normaliser and the output of attention do, or a
 * value and its gradient. One at least is a {@link SharedFactor} that stores them. Each needs only what the earlier ones
 * made of its own row.
 *
 * @param stages written in terms of the rows, the column and these folds
 * @param rows the axes along which the folds vary
 * @param stored those of the folds that some stage cannot do without an array of
 */
public record SharedPairs(List<Stage> stages, List<Axis> rows, Axis column, List<Expr> folds, List<Expr> stored) {
    /** Each order of the rows is tried. */
    private static final int MOST_ROWS = 4;

    public static SharedPairs of(SharedFactor node) {
        return alone(node.stage(), node.pairFolds(), node.pairFolds());
    }

    /** Empty unless there are several stages, and all of them share. */
    public static Optional<SharedPairs> of(List<Stage> stages) {
        return aligned(stages)
                .filter(pairs -> stages.size() > 1 && pairs.stages.stream().allMatch(pairs::readsStored));
    }

    /** The same, if they may yet lack a stage that stores the pairs. */
    static Optional<SharedPairs> aligned(List<Stage> stages) {
        Optional<SharedPairs> all = alone(stages.getFirst());
        for (Stage later : stages.subList(1, stages.size())) {
            all = all.flatMap(pairs -> alone(later).flatMap(pairs::with));
        }
        return all;
    }

    private static Optional<SharedPairs> alone(Stage stage) {
        if (stage.folds().stream().noneMatch(fold -> fold.operands().stream().anyMatch(Expr::hasFold))) {
            return Optional.empty();
        }
        Accumulation outer = stage.accumulation().orElseThrow();
        if (!outer.count().isKnown()
                || stage.axes().stream().anyMatch(axis -> !axis.count().isKnown())) {
            return Optional.empty();
        }
        Node node = Node.of(stage);
        if (node instanceof SharedFactor shared && !shared.fitsInRegisters()) {
            return Optional.of(of(shared));
        }
        List<Expr> folds = Walk.outermostFolds(outer.inputs()).stream()
                .filter(fold -> fold.uses(outer.variable()) && FoldNode.of(fold).mayLead())
                .toList();
        boolean takesRowsApart =
                node instanceof Node.Reduce || node instanceof Contraction || node instanceof SharedFactor;
        return takesRowsApart && !folds.isEmpty() ? Optional.of(alone(stage, folds, List.of())) : Optional.empty();
    }

    private static SharedPairs alone(Stage stage, List<Expr> folds, List<Expr> stored) {
        List<Axis> rows = stage.axes().stream()
                .filter(axis -> folds.stream().anyMatch(fold -> fold.uses(axis.variable())))
                .toList();
        return new SharedPairs(
                List.of(stage), rows, stage.accumulation().orElseThrow().axis(), folds, stored);
    }

    private boolean readsStored(Stage stage) {
        return !Collections.disjoint(
                Walk.outermostFolds(stage.accumulation().orElseThrow().inputs()), stored);
    }

    private Optional<SharedPairs> with(SharedPairs later) {
        if (later.column.length() != column.length() || later.rows.size() != rows.size() || rows.size() > MOST_ROWS) {
            return Optional.empty();
        }
        return orders(later.rows)
                .filter(order -> Axis.shape(order).equals(Axis.shape(rows)))
                .flatMap(order -> with(later, order).stream())
                .findFirst();
    }

    private static Stream<List<Axis>> orders(List<Axis> axes) {
        return axes.isEmpty()
                ? Stream.of(axes)
                : axes.reversed().stream()
                        .flatMap(last ->
                                orders(Axis.without(axes, last)).map(rest -> StrideAnalysis.withLast(rest, last)));
    }

    /** With one more stage, whose rows stand for these in that order. */
    private Optional<SharedPairs> with(SharedPairs later, List<Axis> order) {
        Stage own = later.stages.getFirst();
        // Its other axes get new indices, since stages of one shape have the same ones.
        List<Axis> axes = own.axes().stream()
                .map(axis -> order.contains(axis)
                        ? rows.get(order.indexOf(axis))
                        : Axis.of(own.graph(), axis.name(), axis.length()))
                .toList();
        Map<Expr, Expr> indices = Walk.zip(Axis.indices(own.axes()), Axis.indices(axes));
        Stage renamed = own.renamed(axes, column);
        indices.put(later.column.index(), column.index());
        List<Expr> given = Walk.replace(later.folds, indices);
        List<Expr> all = new ArrayList<>(folds);
        Map<Expr, Expr> same = new HashMap<>();
        for (Expr inner : given) {
            all.stream()
                    .filter(fold -> areAlike(inner, fold))
                    .findFirst()
                    .ifPresentOrElse(fold -> same.put(inner, fold), () -> all.add(inner));
        }
        Stage stage = renamed.replacing(same);
        if (Collections.disjoint(same.values(), folds)
                || !stages.stream().allMatch(earlier -> readsOwnRow(stage, earlier))) {
            return Optional.empty();
        }
        Stream<Expr> needed = Walk.replace(later.stored, indices).stream().map(fold -> same.getOrDefault(fold, fold));
        return Optional.of(new SharedPairs(
                Stream.concat(stages.stream(), Stream.of(stage)).toList(),
                rows,
                column,
                all,
                Stream.concat(stored.stream(), needed).distinct().toList()));
    }

    private boolean readsOwnRow(Stage stage, Stage earlier) {
        return earlier.writes().stream()
                .allMatch(write -> stage.loads().stream()
                        .filter(load -> load.buffer().equals(write.buffer()))
                        .allMatch(load -> Axis.indices(rows).stream()
                                .allMatch(row -> write.subscripts().contains(row)
                                        && load.subscripts()
                                                        .get(write.subscripts().indexOf(row))
                                                == row)));
    }

    private static boolean areAlike(Expr fold, Expr other) {
        FoldNode own = FoldNode.of(fold);
        FoldNode model = FoldNode.of(other);
        return Contraction.haveOneCount(own, model)
                && own.over(model.index(), model.count(), model.index())
                                .results()
                                .get(FoldNode.resultOf(fold))
                        == other;
    }
}
