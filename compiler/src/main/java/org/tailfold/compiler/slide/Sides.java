package org.tailfold.compiler.slide;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Margins;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Stage;

/**
 * The margins of one stretch, for all its folds as one. Output n of the stretch has the left terms from n to the
 * stretch's end, and the first n right terms. A running total has no left terms.
 *
 * @param inputsAt the folds' inputs for a position of the sequence
 * @param first the number of the stretch's first output
 * @param mayEnd whether the axis may end inside the stretch; if not, it goes on past it
 */
public record Sides(
        Stretches stretches,
        Accumulation folds,
        Function<Expr, List<Expr>> inputsAt,
        List<Margins> margins,
        Expr first,
        boolean mayEnd) {
    public boolean hasLeft() {
        return stretches.sliding().isWindow();
    }

    public Expr outputs() {
        int size = stretches.size();
        return mayEnd ? stretches.axis().count().minus(first).min(size) : first.constant(size);
    }

    public List<Reducer.Slot> slots() {
        return margins.stream().flatMap(each -> each.slots().stream()).toList();
    }

    public List<Expr> empty() {
        return first.graph().initial(slots());
    }

    /** The right margin before its first term. */
    public List<Expr> core() {
        return margins.stream().flatMap(each -> each.core().stream()).toList();
    }

    Expr applies() {
        return Conditions.all(
                first.graph(), margins.stream().map(Margins::applies).toList());
    }

    /** The folds' inputs for a left term. */
    public List<Expr> left(Expr number) {
        return inputsAt.apply(first.plus(number));
    }

    /** The same for a right term. The last output of the axis has none after it. */
    public List<Expr> right(Expr number) {
        return inputsAt.apply(first.plus(number).plus(stretches.rightStart()));
    }

    public List<Expr> step(List<Expr> margin, List<Expr> inputs) {
        List<FoldNode> given = folds.withInputs(inputs);
        return IntStream.range(0, margins.size())
                .mapToObj(at -> Accumulation.select(
                        given.get(at).filter(),
                        margins.get(at).step(part(margin, at), given.get(at).terms()),
                        part(margin, at)))
                .flatMap(List::stream)
                .toList();
    }

    /** The stage's writes for one output. */
    public Stage ending(Expr number, List<Expr> left, List<Expr> right) {

        return stretches
                .stage()
                .replacing(folds.results(at -> margins.get(at).finish(part(left, at), part(right, at))))
                .replacing(Map.of(stretches.axis().index(), stretches.indexOf(first.plus(number))));
    }

    private List<Expr> part(List<Expr> all, int fold) {
        int start = margins.subList(0, fold).stream()
                .mapToInt(each -> each.slots().size())
                .sum();
        return all.subList(start, start + margins.get(fold).slots().size());
    }
}
