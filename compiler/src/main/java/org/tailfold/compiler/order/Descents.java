package org.tailfold.compiler.order;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;

/**
 * A pointwise stage that looks ranks up in a wavelet matrix.
 *
 * @param along the axis whose neighbouring points look in nearly the same places
 * @param row where each point looks, along the matrix's last axis of rows
 * @param starts for each variable that stands for an element in the stage, the state that its descent starts in: a
 *     range's first position, its end, a rank within it, and the element's bits so far
 */
public record Descents(WaveletMatrix matrix, Stage stage, Axis along, Expr row, Map<Expr, List<Expr>> starts) {
    /** The ones before a position, in one level of a row. */
    public Expr onesBefore(Expr ownRow, Expr bit, Expr position) {
        return Walk.replace(
                matrix.onesBefore(bit, position), Map.of(matrix.rows().getLast().index(), ownRow));
    }

    /** With every step in its expressions. */
    public Stage writtenOut() {
        Map<Expr, Expr> found = new HashMap<>();
        starts.forEach((element, start) -> {
            List<Expr> state = start;
            for (Expr bit : matrix.bits()) {
                state = matrix.step(state, bit, onesBefore(row, bit, state.get(0)), onesBefore(row, bit, state.get(1)));
            }
            found.put(element, state.getLast());
        });
        return stage.replacing(found);
    }
}
