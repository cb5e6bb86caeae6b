package org.tailfold.compiler.group;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Grouping;
import org.tailfold.compiler.stage.Node;
import org.tailfold.compiler.stage.Split;
import org.tailfold.compiler.stage.Stage;

/**
 * Plans a stage whose terms are grouped by a key. The terms are cut into parts, each part is added into a table, and
 * the tables merge in order. No real is added atomically, so the bits are the same on every run.
 *
 * @param affordable the tables that fit in memory
 */
public record Groups(Stage stage, Grouping grouping, long affordable) {
    private static final int FEWEST_TERMS_EACH = 32;

    /** Empty if one table would take too much memory. */
    public static Optional<Groups> of(Node.Group node, long bytes) {
        Stage stage = node.stage();
        long affordable = (long) Split.mostParts(stage, stage.accumulation().orElseThrow(), bytes);
        return affordable < 1 ? Optional.empty() : Optional.of(new Groups(stage, node.grouping(), affordable));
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

    /** A table costs its bins to clear and to merge, so each should get at least as many terms. */
    public long tables(long wantedInAll) {
        return tables(wantedInAll, 1);
    }

    /** Where a term costs as much as so many bins do. */
    public long tables(long wantedInAll, int binsPerTerm) {
        long useful = terms() / Math.max(bins() / binsPerTerm, FEWEST_TERMS_EACH);
        return Math.clamp(Math.min(useful, affordable), 1, Math.ceilDiv(wantedInAll, sets()));
    }

    public List<Launch> launches(HistogramStrategy filling, Function<Stage, List<Launch>> compiler) {
        Tables tables = Tables.of(stage, grouping, filling);
        Stage clear = new Stage(
                "table",
                tables.axes(),
                null,
                tables.set(tables.folds().emptyState()),
                stage.graph().integer(0));
        Schedule schedule = Schedule.of(
                "group by " + grouping.axis().name(),
                "Each term is read once, whatever the number of groups.",
                filling.reason());
        return Stream.of(
                        compiler.apply(clear),
                        List.of(Launch.of(stage, filling.kernel(tables), schedule)),
                        compiler.apply(Split.merging(stage, tables.folds(), tables.part(), tables.entry())))
                .flatMap(List::stream)
                .toList();
    }
}
