package org.tailfold.compiler.lower;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.stage.Axis;

/**
 * A {@code find} over positions that count from 0.
 *
 * @param axes a count may use the indices before it, unless there are equations
 * @param row the index values of a point
 * @param fault a code that ends the run unless it is 0
 * @param rangeFaults for each axis, such a code for working out its range
 * @param equations for each that the test holds, summands whose residues must add up to 0 at a hit
 * @param starts for each axis, a position before which no point is in range; it may use the indices before it
 */
public record LoweredSearch(
        Lowered around,
        List<Axis> axes,
        List<Expr> row,
        Expr test,
        Expr fault,
        List<Expr> rangeFaults,
        List<List<UnaryOperator<Expr>>> equations,
        List<Expr> starts) {
    /** What is worked out at each point. */
    public List<Expr> roots() {
        return Stream.of(rangeFaults, List.of(fault), row, List.of(test))
                .flatMap(List::stream)
                .toList();
    }
}
