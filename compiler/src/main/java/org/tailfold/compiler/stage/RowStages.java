package org.tailfold.compiler.stage;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Walk;

/**
 * Stages that go through the same rows, as those of a softmax or a layer norm do. Each reduces a row, maps it, or works
 * on its results, and needs only what the earlier ones made of that row.
 *
 * @param axes those that number the rows
 * @param stages written in terms of those axes and of the column. A map has the column among its axes
 * @param reread the loads of a row's elements that several stages do
 */
public record RowStages(List<Axis> axes, Axis column, List<Stage> stages, List<Expr> reread) {
    /** How many of the first stages are worth doing together; at least 1. */
    static int longest(List<Stage> stages) {
        int longest = 1;
        int saved = 0;
        for (int count = 2; count <= stages.size(); count++) {
            RowStages rows = of(stages.subList(0, count)).orElse(null);
            if (rows == null) {
                break;
            }
            if (rows.savedLoads() > saved) {
                longest = count;
                saved = rows.savedLoads();
            }
        }
        return longest;
    }

    /** Empty unless the first stage is a reduction, and all go through its rows. */
    public static Optional<RowStages> of(List<Stage> stages) {
        Stage first = stages.getFirst();
        Expr count = first.accumulation().map(Accumulation::count).orElse(null);
        if (count == null || !count.isKnown() || first.axes().isEmpty()) {
            return Optional.empty();
        }
        Axis column = first.accumulation().orElseThrow().axis();
        RowStages rows = new RowStages(first.axes(), column, List.of(), List.of());
        for (Stage stage : stages) {
            Stage renamed = Node.of(stage) instanceof Ranked ? null : rows.renamed(stage);
            if (renamed == null || !rows.canPrecede(renamed)) {
                return Optional.empty();
            }
            rows = rows.with(renamed);
        }
        return Optional.of(rows);
    }

    public boolean isMap(Stage stage) {
        return stage.axes().contains(column);
    }

    /** What a stage works out for each column. */
    public List<Expr> ofColumn(Stage stage) {
        return isMap(stage)
                ? stage.roots()
                : stage.accumulation()
                        .map(folds -> folds.inputsAt(column.index()))
                        .orElse(List.of());
    }

    /** Whether one of the stages reads an array. */
    public boolean reads(Buffer buffer) {
        return stages.stream().anyMatch(stage -> stage.reads().contains(buffer));
    }

    /** The elements of each column that one stage writes and a later one reads. */
    public List<Expr> passedOn() {
        return stages.stream()
                .filter(this::isMap)
                .flatMap(stage -> stage.writes().stream())
                .filter(write -> reads(write.buffer()))
                .map(RowStages::loadOf)
                .toList();
    }

    public static Expr loadOf(Write write) {
        return write.value().graph().load(write.buffer(), write.subscripts());
    }

    private int savedLoads() {
        Set<Expr> kept = new HashSet<>(reread);
        kept.addAll(passedOn());
        return (int) stages.stream()
                .flatMap(stage -> Walk.loads(ofColumn(stage)).stream())
                .filter(kept::contains)
                .count();
    }

    private @Nullable Stage renamed(Stage stage) {
        List<Axis> own = new ArrayList<>(stage.axes());
        List<Axis> wanted = new ArrayList<>(axes);
        Accumulation folds = stage.accumulation().orElse(null);
        if (folds == null && own.size() > axes.size()) {
            wanted.add(column);
        }
        boolean fits = Axis.shape(own).equals(Axis.shape(wanted))
                && (folds == null ? isContiguous(stage, wanted) : reducesRows(stage, folds));
        return fits
                ? stage.replacing(Walk.zip(Axis.indices(own), Axis.indices(wanted)))
                        .over(wanted, stage.reduced())
                : null;
    }

    private boolean isContiguous(Stage stage, List<Axis> wanted) {
        return stage.roots().stream().noneMatch(Expr::hasFold)
                && (!wanted.contains(column)
                        || stage.writes().stream()
                                .allMatch(write -> write.place()
                                        .isContiguous(stage.axes().getLast().variable())));
    }

    private boolean reducesRows(Stage stage, Accumulation folds) {
        return folds.count().isKnown()
                && folds.axis().length() == column.length()
                && folds.inputs().stream().noneMatch(Expr::hasFold)
                && StrideAnalysis.contiguousAxis(stage.loads(), folds.index(), stage.axes()) == StrideAnalysis.REDUCED
                && Node.of(stage) instanceof Node.Reduce;
    }

    /** It may read what these stages write only in its own row and column, and may overwrite nothing of theirs. */
    private boolean canPrecede(Stage next) {
        List<Write> writes = writes();
        List<Expr> roots = new ArrayList<>(ofColumn(next));
        if (!isMap(next)) {
            roots.addAll(next.accumulation()
                    .map(folds -> next.replacing(folds.results(next.graph().fresh(folds.stateSlots()))))
                    .orElse(next)
                    .roots());
        }
        return next.writes().stream().noneMatch(write -> reads(write.buffer()) || isWritten(write.buffer()))
                && Walk.loads(roots).stream()
                        .filter(load -> isWritten(LoadNode.of(load).buffer()))
                        .allMatch(load -> writes.stream().anyMatch(write -> loadOf(write) == load));
    }

    private RowStages with(Stage next) {
        Set<Expr> earlier = new HashSet<>();
        stages.forEach(stage -> earlier.addAll(Walk.loads(ofColumn(stage))));
        Stream<Expr> again = Walk.loads(ofColumn(next)).stream()
                .filter(load -> earlier.contains(load)
                        && load.uses(column.variable())
                        && axes.stream().anyMatch(axis -> load.uses(axis.variable()))
                        && Walk.buffers(List.of(load)).stream().noneMatch(this::isWritten));
        return new RowStages(
                axes,
                column,
                Stream.concat(stages.stream(), Stream.of(next)).toList(),
                Stream.concat(reread.stream(), again).distinct().toList());
    }

    private List<Write> writes() {
        return stages.stream().flatMap(stage -> stage.writes().stream()).toList();
    }

    private boolean isWritten(Buffer buffer) {
        return writes().stream().anyMatch(write -> write.buffer() == buffer);
    }
}
