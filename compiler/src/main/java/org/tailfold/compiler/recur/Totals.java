package org.tailfold.compiler.recur;

import java.util.List;
import java.util.stream.Stream;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.reduce.Headroom;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Split;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/** The folds over a recurrence's steps, if it has any, as a state for each part of the steps. */
final class Totals {
    private final Stage end;
    private final Accumulation folds;
    private final Axis part;
    private final StructOfArrays states;

    Totals(Stage end, long parts) {
        this.end = end.withFolds(Headroom::spared);
        this.folds = new Accumulation(this.end.folds());
        this.part = Axis.of(end.graph(), "part", parts);
        this.states = StructOfArrays.of(
                "partial",
                Buffer.Role.TEMPORARY,
                fresh(),
                Stream.concat(Axis.shape(end.axes()).stream(), Stream.of(parts)).toList());
    }

    List<Expr> fresh() {
        return end.graph().fresh(folds.stateSlots());
    }

    List<Expr> empty() {
        return end.graph().initial(folds.stateSlots());
    }

    List<Expr> declare(Code code) {
        return code.declare(folds.stateSlots(), empty());
    }

    /** With one more step's terms. */
    List<Expr> after(List<Expr> total) {
        return total.isEmpty() ? total : folds.flush(total, folds.step(folds.emptyRun(), folds.inputs()));
    }

    List<Write> set(Expr number, List<Expr> total) {
        return states.set(total, subscripts(number));
    }

    /** The last stage, with its folds over the parts' states. */
    Stage merging() {
        return folds.foldings().isEmpty()
                ? end.over(end.axes(), null)
                : Split.merging(end, folds, part, states.at(subscripts(part.index())));
    }

    private Expr[] subscripts(Expr number) {
        return Stream.concat(Axis.indices(end.axes()).stream(), Stream.of(number))
                .toArray(Expr[]::new);
    }
}
