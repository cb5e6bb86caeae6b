package org.tailfold.compiler.group;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Grouping;
import org.tailfold.compiler.stage.Node;
import org.tailfold.compiler.stage.Split;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StrideAnalysis;

/**
 * Plans a stage whose terms are grouped by a key. Each term goes into its group's entry of a table. No real
 * is added atomically, so the bits are the same on every run.
 *
 * @param affordable the tables that fit in memory
 */
public record Groups(Stage stage, Grouping grouping, long affordable) {
    private static final int FEWEST_TERMS_EACH = 32;
    private static final int MOST_PIECES = 64;

    /** Empty if one table would take too much memory. */
    public static Optional<Groups> of(Node.Group node, long bytes) {
        Stage stage = node.stage();
        long affordable = (long) Split.mostParts(stage, stage.accumulation().orElseThrow(), bytes);
        return affordable < 1 ? Optional.empty() : Optional.of(new Groups(stage, node.grouping(), affordable));
    }

    /** Those that a table must be cut into to fit, each of which may read all terms. Empty if they are too many. */
    public static Optional<Long> pieces(Node.Group node, long bytes) {
        double needed =
                1 / Split.mostParts(node.stage(), node.stage().accumulation().orElseThrow(), bytes);
        return needed > MOST_PIECES
                ? Optional.empty()
                : Optional.of(Long.highestOneBit(2 * (long) Math.ceil(needed) - 1));
    }

    /** Two stages with half the table each. */
    public static Optional<List<Stage>> halves(Node.Group node, long bytes) {
        Stage stage = node.stage();
        if (pieces(node, bytes).isEmpty()) {
            return Optional.empty();
        }
        Axis longest = Collections.max(stage.axes(), Comparator.comparingLong(Axis::length));
        int at = stage.axes().indexOf(longest);
        long half = longest.length() / 2;
        return Optional.of(List.of(stage.restricted(at, 0, half), stage.restricted(at, half, longest.length() - half)));
    }

    public Accumulation folds() {
        return stage.accumulation().orElseThrow();
    }

    public long terms() {
        return folds().count().value().bits();
    }

    public long bins() {
        return grouping.axis().length();
    }

    /** The points of the stage's other axes, each of which has its own tables. */
    public long sets() {
        return stage.points() / bins();
    }

    /** For each set. A table costs its bins to clear and to merge, so each should get some number of terms. */
    public long tables(long wanted, long fewestTermsEach) {
        long useful = terms() / Math.max(fewestTermsEach, FEWEST_TERMS_EACH);
        return Math.clamp(Math.min(useful, affordable), 1, wanted);
    }

    /** Another axis along which the terms are stored, so that each key has a vector. */
    public Optional<Axis> vectorAxis() {
        List<Axis> others = Axis.without(stage.axes(), grouping.axis());
        List<LoadNode> loads =
                Walk.loads(folds().inputs()).stream().map(LoadNode::of).toList();
        int contiguous = StrideAnalysis.contiguousAxis(loads, folds().index(), others);
        if (contiguous != StrideAnalysis.NONE) {
            return contiguous < 0 ? Optional.empty() : Optional.of(others.get(contiguous));
        }
        // Generated terms share their key's work, too.
        return others.stream()
                .filter(axis -> axis.length() > 1 && !grouping.bin().uses(axis.variable()))
                .max(Comparator.comparingLong(Axis::length));
    }

    public Schedule schedule(String reason) {
        return Schedule.of(
                "group by " + grouping.axis().name(), "A term's cost does not grow with the number of groups.", reason);
    }
}
