package org.tailfold.compiler.order;

import java.util.List;
import java.util.function.UnaryOperator;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.reduce.IntegerSum;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/** A running total of counts, and the stage that stores it. */
record Total(Buffer buffer, Stage stage) {
    /** At each point, of the counts at all earlier positions along one of the axes. No total exceeds {@code most}. */
    static Total before(String name, List<Axis> axes, Axis along, UnaryOperator<Expr> counts, long most) {
        Graph graph = along.index().graph();
        Interval range = new Interval(0, most);
        Expr earlier = graph.index("earlier", along.index());
        Expr count = counts.apply(earlier);
        Expr total = graph.fold(
                        new IntegerSum(count.range(), range),
                        earlier.asVariable(),
                        along.index(),
                        graph.bool(true),
                        List.of(count))
                .getFirst();
        Buffer buffer = Buffer.holding(name, Buffer.Role.TEMPORARY, Type.INT, range, Axis.shape(axes));
        return new Total(
                buffer,
                new Stage(
                        name, axes, earlier, List.of(new Write(buffer, Axis.indices(axes), total)), graph.integer(0)));
    }
}
