package org.tailfold.compiler.slide;

import java.util.ArrayList;
import java.util.List;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Folding;
import org.tailfold.compiler.expr.Margins;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.plan.Strategy;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Sliding;
import org.tailfold.compiler.stage.Stage;

/**
 * A sliding stage as stretches of neighbouring outputs, which are independent of each other.
 *
 * @param threads the axes that number the stretches; {@code stretch} is one of them
 * @param core the state that all outputs of a stretch share
 * @param rightStart where the first stretch's right margin starts in the sequence
 * @param isBackwards whether the stretches run from the axis's end
 */
public record Stretches(
        Stage stage,
        Sliding sliding,
        Axis axis,
        List<Axis> threads,
        Axis stretch,
        int size,
        List<Expr> core,
        Expr rightStart,
        boolean isBackwards) {
    public Strategy strategy() {
        return sliding.isWindow()
                ? Strategy.of(
                        "sliding window along " + axis.name(),
                        "A thread takes " + size
                                + " neighbouring windows. They share a core, and each adds its own few terms on both sides.",
                        "An output costs about 4 terms, whatever the window's length. Nothing is subtracted, so a NaN or a spike that has left leaves no trace.")
                : Strategy.of(
                        "running total along " + axis.name(),
                        "A thread takes " + size
                                + " neighbouring outputs, and starts from the total of all before them. An output costs about 2 terms.");
    }

    /** Two ways to do a stretch: the usual one, and one that any core and the axis's end allow. */
    public record Ways(Expr isUsual, Sides usual, Sides plain) {}

    /** Whether a stretch's outputs are neighbours in memory. */
    public boolean writesAlong() {
        return stage.writes().stream().anyMatch(write -> write.place().isContiguous(axis.variable()));
    }

    /** The axis's index for the output with this number. */
    public Expr indexOf(Expr output) {
        return isBackwards ? axis.count().minus(1).minus(output) : output;
    }

    /** Works the core out. The stretch's indices must be defined. */
    public Ways begin(Code code) {
        Accumulation folds = stage.accumulation().orElseThrow();
        List<List<Expr>> cores = folds.states(code.let("core", core));
        Expr first = stretch.index().times(size);
        List<Margins> cheap = new ArrayList<>();
        List<Margins> plain = new ArrayList<>();
        for (Folding fold : folds.foldings()) {
            cheap.add(fold.reducer().margins(cores.get(plain.size())));
            plain.add(new Margins.Plain(fold.reducer(), cores.get(plain.size())));
        }
        Expr applies = Conditions.all(
                code.graph(), cheap.stream().map(Margins::applies).toList());
        Expr isUsual = code.let("usual", applies.and(first.plus(size).less(axis.count())));
        return new Ways(
                isUsual, new Sides(this, folds, cheap, first, false), new Sides(this, folds, plain, first, true));
    }
}
