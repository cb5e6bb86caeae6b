package org.tailfold.compiler.plan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Node;
import org.tailfold.compiler.stage.Split;
import org.tailfold.compiler.stage.Stage;

/**
 * A stage that is cut into numbered tasks by its amount of work. Each task writes a box of its own, and may run at any
 * time, anywhere, once the earlier phases are done.
 *
 * @param lengths of a task, along each axis
 */
record Phase(Stage stage, List<Long> lengths) {
    /** With fewer outputs in a task, its strategy would change for the worse. */
    private static final int FEWEST_POINTS = 512;

    /** Parts of the reduced index keep the runs of terms that the whole has. */
    private static final int GRAIN = 4096;

    /** About so many tasks; where they share the reduced index, a second phase merges their states. */
    static List<Phase> of(Stage stage, long wanted, long storageBytes) {
        Accumulation folds = stage.accumulation().orElse(null);
        Phase ofOutputs = cut(stage, wanted, FEWEST_POINTS);
        long parts = folds == null || Node.of(stage) instanceof Node.Moving
                ? 1
                : Math.min(wanted / ofOutputs.tasks(), (long) Split.mostParts(stage, folds, storageBytes));
        if (folds == null || parts < 2) {
            return List.of(cut(stage, wanted, 1));
        }
        int grain = folds.expectedCount(stage.points()) >= (double) parts * GRAIN ? GRAIN : 1;
        Split split = Split.of(stage, folds, parts, grain);
        List<Long> lengths =
                Stream.concat(Stream.of(1L), ofOutputs.lengths.stream()).toList();
        return List.of(new Phase(split.parts(), lengths), cut(split.merge(), 1, 1));
    }

    /** Halves the longest axis, again and again. Each task of a grouping's axis would read every term. */
    private static Phase cut(Stage stage, long wanted, long fewestPoints) {
        Optional<Axis> grouped = Node.of(stage) instanceof Node.Group group
                ? Optional.of(group.grouping().axis())
                : Optional.empty();
        Phase phase = new Phase(stage, Axis.shape(stage.axes()));
        while (phase.tasks() < wanted && stage.points() / phase.tasks() >= 2 * fewestPoints) {
            List<Long> lengths = new ArrayList<>(phase.lengths);
            Optional<Integer> longest = IntStream.range(0, lengths.size())
                    .filter(axis -> lengths.get(axis) > 1
                            && !grouped.equals(Optional.of(stage.axes().get(axis))))
                    .boxed()
                    .max(Comparator.comparing(lengths::get));
            if (longest.isEmpty()) {
                break;
            }
            lengths.set(longest.get(), Math.ceilDiv(lengths.get(longest.get()), 2));
            phase = new Phase(stage, lengths);
        }
        return phase;
    }

    long tasks() {
        return IntStream.range(0, lengths.size()).mapToLong(this::tasksAlong).reduce(1, Math::multiplyExact);
    }

    private long tasksAlong(int axis) {
        return Math.ceilDiv(stage.axes().get(axis).length(), lengths.get(axis));
    }

    Stage task(long number) {
        Stage task = stage;
        long rest = number;
        for (int axis = lengths.size() - 1; axis >= 0; axis--) {
            if (tasksAlong(axis) > 1) {
                long first = rest % tasksAlong(axis) * lengths.get(axis);
                task = task.restricted(
                        axis,
                        first,
                        Math.min(lengths.get(axis), stage.axes().get(axis).length() - first));
            }
            rest /= tasksAlong(axis);
        }
        return task;
    }
}
