package org.tailfold.compiler.group;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Split;
import org.tailfold.compiler.stage.Stage;

/** Parts of the terms are added into tables of the reducers' states, which then merge in order. */
public interface StateTables extends HistogramStrategy {
    Groups groups();

    long tables();

    /** The stage's axes and the one that numbers the tables, in the order of storage. */
    List<Axis> storage(Axis part);

    Kernel kernel(Tables tables);

    /** A sentence for people. */
    String reason();

    @Override
    default List<Launch> launches(Function<Stage, List<Launch>> compiler) {
        Stage stage = groups().stage();
        Tables tables = Tables.of(this);
        Stage clear = new Stage(
                "table",
                tables.axes(),
                null,
                tables.set(tables.folds().emptyState()),
                stage.graph().integer(0));
        return Stream.of(
                        compiler.apply(clear),
                        List.of(Launch.of(stage, kernel(tables), groups().schedule(reason()))),
                        compiler.apply(Split.merging(stage, tables.folds(), tables.part(), tables.entry())))
                .flatMap(List::stream)
                .toList();
    }
}
