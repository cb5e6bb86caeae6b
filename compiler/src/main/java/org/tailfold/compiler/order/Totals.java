package org.tailfold.compiler.order;

import java.util.List;
import java.util.function.UnaryOperator;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.reduce.IntegerSum;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/** Running totals of counts. */
final class Totals {
    private Totals() {}

    /** The stage that stores the sum of so many leading counts at each point. The buffer's range holds every total. */
    static Stage into(Buffer buffer, List<Expr> subscripts, List<Axis> axes, Expr howMany, UnaryOperator<Expr> counts) {
        Graph graph = howMany.graph();
        Expr earlier = graph.index("earlier", howMany);
        Expr count = counts.apply(earlier);
        Expr total = graph.fold(
                        new IntegerSum(count.range(), buffer.range()),
                        earlier.asVariable(),
                        howMany,
                        graph.bool(true),
                        List.of(count))
                .getFirst();
        return new Stage(buffer.name(), axes, earlier, List.of(new Write(buffer, subscripts, total)), graph.integer(0));
    }
}
