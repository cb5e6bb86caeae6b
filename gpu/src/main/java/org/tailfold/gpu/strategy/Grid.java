package org.tailfold.gpu.strategy;

import java.util.Locale;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.Strategy;
import org.tailfold.compiler.stage.Stage;

/** The numbers of a thread's group and of the thread in it. */
record Grid(Expr group, Expr thread) {
    static Grid of(Graph graph, long groups, int groupSize) {
        return new Grid(
                graph.variable("group", Type.INT, Interval.below(groups)),
                graph.variable("thread", Type.INT, Interval.below(groupSize)));
    }

    int groupSize() {
        return (int) thread.range().size();
    }

    Launch launch(Stage stage, Code code, String strategy, String... reasons) {
        String shape = String.format(
                Locale.ROOT, "Grid: %,d blocks of %d threads.", group.range().size(), groupSize());
        return Launch.of(
                stage,
                new Kernel(stage.name(), group, thread, code.statements()),
                new Strategy(
                        strategy,
                        Stream.concat(Stream.of(shape), Stream.of(reasons)).toList()));
    }
}
