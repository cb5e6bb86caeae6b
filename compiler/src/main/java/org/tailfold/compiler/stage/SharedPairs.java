package org.tailfold.compiler.stage;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Walk;

/**
 * Stages that reduce the same contractions of a row and a column, as the normaliser and the output of attention do. The
 * last is a {@link SharedFactor}. Each needs only what the earlier ones made of its own row.
 *
 * @param stages written in terms of the rows, the column and these folds
 * @param rows the last stage's axes along which the folds vary
 */
public record SharedPairs(List<Stage> stages, List<Axis> rows, Axis column, List<Expr> folds) {
    public static SharedPairs of(SharedFactor node) {
        List<Expr> folds = node.pairFolds();
        List<Axis> rows = node.stage().axes().stream()
                .filter(axis -> folds.stream().anyMatch(fold -> fold.uses(axis.variable())))
                .toList();
        return new SharedPairs(List.of(node.stage()), rows, node.folds().axis(), folds);
    }

    /** Empty unless there are several stages, and all of them share. */
    public static Optional<SharedPairs> of(List<Stage> stages) {
        if (stages.size() < 2
                || !stages.stream().allMatch(SharedPairs::hasInnerFolds)
                || !(Node.of(stages.getLast()) instanceof SharedFactor last)
                || last.fitsInRegisters()) {
            return Optional.empty();
        }
        SharedPairs pairs = of(last);
        for (Stage earlier : stages.subList(0, stages.size() - 1).reversed()) {
            Stage renamed = pairs.renamed(earlier);
            if (renamed == null) {
                return Optional.empty();
            }
            pairs = new SharedPairs(
                    Stream.concat(Stream.of(renamed), pairs.stages.stream()).toList(),
                    pairs.rows,
                    pairs.column,
                    pairs.folds);
        }
        return Optional.of(pairs);
    }

    private static boolean hasInnerFolds(Stage stage) {
        return stage.folds().stream().anyMatch(fold -> fold.operands().stream().anyMatch(Expr::hasFold));
    }

    private @Nullable Stage renamed(Stage earlier) {
        Accumulation own = earlier.accumulation().orElseThrow();
        Map<Expr, Expr> indices = rowsFor(earlier);
        if (indices == null || !own.count().isKnown() || own.axis().length() != column.length()) {
            return null;
        }
        Stage onRows = earlier.replacing(indices);
        Accumulation moved = onRows.accumulation().orElseThrow();
        Stage stage = onRows.replacing(moved.results(at -> moved.foldings()
                        .get(at)
                        .over(column.index(), column.count(), column.index())
                        .results()))
                .over(rows, column.index());
        Map<Expr, Expr> same = new HashMap<>();
        for (Expr inner : Walk.outermostFolds(stage.accumulation().orElseThrow().inputs())) {
            folds.stream().filter(fold -> areAlike(inner, fold)).forEach(fold -> same.put(inner, fold));
        }
        return same.isEmpty() ? null : stage.replacing(same);
    }

    /** The row that each of a stage's indices stands for, if the later stages read its results at their own row alone. */
    private @Nullable Map<Expr, Expr> rowsFor(Stage earlier) {
        List<Expr> own = Axis.indices(earlier.axes());
        List<Map<Expr, Expr>> readings = new ArrayList<>();
        for (Write write : earlier.writes()) {
            if (write.subscripts().size() != own.size() || !write.subscripts().containsAll(own)) {
                return null;
            }
            stages.stream()
                    .flatMap(stage -> stage.loads().stream())
                    .filter(load -> load.buffer().equals(write.buffer()))
                    .map(LoadNode::subscripts)
                    .forEach(subscripts -> readings.add(Walk.zip(write.subscripts(), subscripts)));
        }
        if (Set.copyOf(readings).size() != 1 || own.size() != rows.size()) {
            return null;
        }
        Map<Expr, Expr> indices = readings.getFirst();
        boolean areRows = rows.stream()
                .allMatch(row -> earlier.axes().stream()
                        .anyMatch(axis -> indices.get(axis.index()) == row.index()
                                && axis.count().isKnown()
                                && axis.length() == row.length()));
        return areRows ? indices : null;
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
