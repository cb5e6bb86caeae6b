package org.tailfold.compiler.runtime;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Node;
import org.tailfold.compiler.stage.Ranked;
import org.tailfold.compiler.stage.Split;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Stepping;

/**
 * A stage that is cut into numbered tasks by its amount of work. Each task writes a box of its own, and may run at any
 * time, anywhere, once the phases that it reads are done.
 */
public record Phase(Stage stage, Partition partition) {
    /** With fewer outputs in a task, its strategy would change for the worse. */
    private static final int FEWEST_POINTS = 512;

    /** Parts of the reduced index keep the runs of terms that the whole has. */
    private static final int GRAIN = 4096;

    /** About so many tasks; where they share the reduced index, a second phase merges their states. */
    public static List<Phase> of(Stage stage, long wanted, long storageBytes) {
        Accumulation folds = stage.accumulation().orElse(null);
        Partition outputs = cut(stage, wanted, FEWEST_POINTS).partition;
        long parts =
                folds == null || Node.of(stage) instanceof Node.Moving || Stepping.staysWhole(stage, folds.variable())
                        ? 1
                        : Math.min(wanted / outputs.count(), (long) Split.mostParts(stage, folds, storageBytes));
        if (folds == null || parts < 2) {
            return List.of(cut(stage, wanted, 1));
        }
        int grain = folds.expectedCount(stage.points()) >= (double) parts * GRAIN ? GRAIN : 1;
        Split split = Split.of(stage, folds, parts, grain);
        return List.of(new Phase(split.parts(), outputs.ofParts(split)), cut(split.merge(), 1, 1));
    }

    /** Each task of a grouping's axis, or of a sort's ranks, would read every term, so those axes stay whole. */
    private static Phase cut(Stage stage, long wanted, long fewestPoints) {
        List<Axis> ungrouped = switch (Node.of(stage)) {
            case Node.Group group ->
                Axis.without(group.stage().axes(), group.grouping().axis());
            case Ranked ranked -> ranked.rows();
            default -> stage.axes();
        };
        List<Axis> cuttable = ungrouped.stream()
                .filter(axis -> !Stepping.staysWhole(stage, axis.variable()))
                .toList();
        return new Phase(stage, Partition.of(Axis.shape(stage.axes()), new Partition.Objective() {
            @Override
            public double cost(Partition partition) {
                return partition.lengths().stream()
                        .mapToDouble(Long::doubleValue)
                        .reduce(1, (a, b) -> a * b);
            }

            @Override
            public boolean isMet(Partition partition, double points) {
                return partition.count() >= wanted || stage.points() / partition.count() < 2 * fewestPoints;
            }

            @Override
            public List<Integer> axes(Partition partition) {
                return IntStream.range(0, stage.axes().size())
                        .filter(axis -> cuttable.contains(stage.axes().get(axis)))
                        .boxed()
                        .max(Comparator.comparing(partition.lengths()::get))
                        .stream()
                        .toList();
            }
        }));
    }
}
