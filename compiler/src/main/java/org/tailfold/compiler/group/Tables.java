package org.tailfold.compiler.group;

import java.util.List;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Grouping;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/**
 * The states of a grouped stage, for each of its points and each part of its terms.
 *
 * @param axes the stage's and the part, in the order of storage
 */
public record Tables(
        Stage stage, Accumulation folds, Grouping grouping, Axis part, List<Axis> axes, StructOfArrays columns) {
    static Tables of(StateTables filling) {
        Groups groups = filling.groups();
        Stage stage = groups.stage();
        Accumulation folds = groups.folds();
        Axis part = Axis.of(stage.graph(), "part", filling.tables());
        List<Axis> axes = filling.storage(part);
        List<Expr> samples = stage.graph().fresh(folds.stateSlots());
        return new Tables(
                stage,
                folds,
                groups.grouping(),
                part,
                axes,
                StructOfArrays.of("table", Buffer.Role.TEMPORARY, samples, Axis.shape(axes)));
    }

    /** One of the tables, in arrays that a kernel declares. */
    public Tables inScratch(List<Axis> own, List<Long> shape) {
        List<Expr> samples = stage.graph().fresh(folds.stateSlots());
        return new Tables(
                stage, folds, grouping, part, own, StructOfArrays.of("scratch", Buffer.Role.LOCAL, samples, shape));
    }

    /** The axes that tell one table from another. */
    public List<Axis> owners() {
        return Axis.without(axes, grouping.axis());
    }

    /** Defines the fold's index, and the group that its term can belong to. */
    public void define(Code code, Expr term) {
        code.define(folds.index(), term);
        code.define(grouping.axis().index(), grouping.bin());
    }

    /** The state of one term alone. */
    public List<Expr> term(List<Expr> inputs) {
        return folds.widen(folds.step(folds.emptyRun(), inputs));
    }

    /** The state at the axes' indices. */
    public List<Expr> entry() {
        return columns.at(Axis.indices(axes).toArray(Expr[]::new));
    }

    public List<Write> set(List<Expr> state) {
        return columns.set(state, Axis.indices(axes).toArray(Expr[]::new));
    }

    public double operationsPerTerm() {
        return folds.stepCost() + folds.stateSlots().size();
    }
}
